#include "analyzer/cli/graph_options.h"
#include "analyzer/cli/read_options.h"
#include "analyzer/cli/report_request.h"

static const char introduction[] =
    "Usage: arcprof [report] [OPTIONS] [EXECUTABLE [PROFILE...]]\n"
    "Shows where a program spent its time and what called what. Takes gprof's options.\n"
    "The defaults are a.out and its latest run: gmon.out, or a live file.\n"
    "\n"
    "Examples:\n"
    "  gcc -pg -g app.c -larcprof -o app && ./app && arcprof app\n"
    "  arcprof -b -p app run.*            a flat profile of several runs\n"
    "  arcprof -b -qparse app             the call graph under parse\n"
    "  arcprof --line-times app           the hottest functions, line by line\n"
    "  arcprof -o app.html app            a flame graph for the browser\n"
    "  arcprof firmware.elf console.log   firmware, from a log or a RAM dump\n"
    "\n"
    "Other commands, each with a --help:\n"
    "  record  diff  merge  rewrite  overlap  prof  dump\n"
    "\n"
    "Reports (by default -p and -q). S is NAME, FILE, FILE:NAME or FILE:LINE, attached:\n"
    "  -p[S], -P[S]         flat profile: of S alone; without S (bare -P: none)\n"
    "  -q[S], -Q[S]         call graph and index, likewise\n"
    "  -C[S], -Z[S]         call counts, likewise\n"
    "  -A[S], -J[S]         source with call counts, likewise\n"
    "  --line-times         source with time on each line, hottest functions first\n"
    "  -r, -R MAP           a link order for functions, or for the files of 'nm -A'\n"
    "  -i                   count each profile's records\n"
    "  -s                   add the profiles up in gmon.sum\n"
    "\n"
    "Output:\n"
    "  -o, --output=FILE    its extension chooses the format\n";

static const char details[] =
    "  -b                   no explanations\n"
    "  -z                   unused functions too\n"
    "  -T, -w WIDTH         the traditional BSD layout; the width of the index\n"
    "  -L, --inline-file-names   full paths; file and line after each name\n"
    "  -I DIRS              for -A: where sources are (also GPROF_PATH)\n"
    "  -m N, -t N           for -A: mark counts under N; list the top N lines\n"
    "  -x, -y               for -A: count on every line; write FILE-ann files\n"
    "\n"
    "Selection and symbols:\n" GRAPH_OPTIONS_HELP
    "  -S FILE              symbols from an nm listing\n"
    "\n"
    "Input ('-' is standard input; @FILE reads more arguments):\n" READ_OPTIONS_HELP "\n"
    "  -h, --help; -v, --version. --help=options lists the long names of all options.\n";

void report_print_help(void)
{
    fputs(introduction, stdout);
    for (const struct report_format *format = report_formats; format->name; format++)
        printf("  --format=%-11s %s\n", format->name, format->summary);
    fputs(details, stdout);
}
