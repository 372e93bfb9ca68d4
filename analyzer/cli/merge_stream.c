/* arcprof merge-stream: adds the counters that a program without files sent as one stream. */
#include "analyzer/cli/cli.h"
#include "analyzer/cli/counts.h"
#include "gmon/base/file.h"

static const char help[] =
    "Usage: arcprof merge-stream [OPTIONS] [FILE]\n"
    "Read a stream from __gcov_filename_to_gcfn() and __gcov_info_to_gcda(), from FILE or\n"
    "standard input, and add each part to the .gcda file that it names, creating it if needed.\n"
    "\n"
    "  -w, --weight=W1,W2   factors for the existing files and for the stream\n"
    "  -v, --verbose        name each file as it is read\n"
    "  -h, --help           print this help\n";

static const struct option long_options[] = {
    {"weight", required_argument, NULL, 'w'},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static bool merge_stream(const struct counts_job *job, const char *path, const char *weight_list,
                         GError **error)
{
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    g_autofree struct gmon_fraction *weights =
        counts_parse_weights(weight_list, (const char *[]){"the existing files", name}, 2, error);
    g_auto(GmonFile) file = {0};
    if (!weights || !gmon_file_load(&file, path, NULL, error))
        return false;
    struct gmon_cursor stream = {.path = name, .data = file.data, .size = file.size};
    if (stream.size == 0)
        return gmon_fail(error, GMON_ERROR_INPUT, "%s: is empty; the program sent no counters",
                         name);
    g_autoptr(GcdaTree) tree = counts_new_tree(job);
    return gcda_tree_add_stream(tree, &stream, weights[0].numerator, weights[1].numerator, error) &&
           gcda_tree_save(tree, NULL, (struct gmon_fraction){1, weights[0].denominator}, error);
}

int command_merge_stream(int argc, char **argv)
{
    g_autoptr(GPtrArray) notices = gmon_notices_new();
    struct counts_job job = {.notices = notices};
    const char *weight_list = NULL;
    for (int option; (option = getopt_long(argc, argv, "w:vh", long_options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return CLI_DONE;
        }
        if (option == '?')
            return cli_bad_usage("merge-stream", NULL);
        if (option == 'w')
            weight_list = optarg;
        else
            job.verbose = true;
    }
    if (argc - optind > 1)
        return cli_bad_usage("merge-stream", "name one stream, or join several with cat");
    GError *error = NULL;
    merge_stream(&job, optind < argc ? argv[optind] : "-", weight_list, &error);
    return counts_finish(&job, error);
}
