/* --line-times: the source of the hottest functions, with the time of each line or
 * instruction. */
#include "analyzer/base/base_name.h"
#include "analyzer/base/sort.h"
#include "analyzer/graph/build.h"
#include "analyzer/graph/views/instruction_costs.h"
#include "analyzer/graph/views/line_costs.h"
#include "analyzer/report/encoding/escape.h"
#include "analyzer/report/encoding/text_writer.h"
#include "analyzer/report/gprof/numbering.h"
#include "analyzer/report/report.h"
#include "analyzer/report/source_file.h"

#include <inttypes.h>

enum { CONTEXT_LINES = 2, TIME_COLUMNS = 17, COUNT_WIDTH = 12, NUMBER_WIDTH = 7 };
/* A sample often falls just after the instruction that was slow, so more are shown before it. */
enum {
    INSTRUCTIONS_BEFORE = 6,
    INSTRUCTIONS_AFTER = 3,
    ADDRESS_WIDTH = 10,
    INSTRUCTION_WIDTH = 44
};

struct listed_function {
    uint32_t row, number; /* gprof's index number breaks ties */
    const struct line_cost *first, *end;
};

struct listing {
    const struct graph *graph;
    const struct report_options *options;
    struct text_writer *out;
    GHashTable *sources; /* from source_cache_new() */
    struct instruction_costs *instruction_costs;
};

static const struct source_file *source_of(struct listing *listing, uint32_t row, const char *path)
{
    const struct module *module = graph_row_module(listing->graph, row);
    const struct source_file *source =
        source_cache_open(listing->sources, module, path, listing->options->source_directories);
    /* Nobody expects to have the sources of the system's libraries. */
    if (!source && !module_is_system_library(module))
        source_file_notice_missing(listing->options->notices, path);
    return source;
}

static double percent(const struct graph *graph, double samples)
{
    return graph->flat_total > 0 ? 100 * samples / graph->flat_total : 0;
}

static void print_count(struct text_writer *out, uint64_t count)
{
    text_char(out, ' ');
    if (count)
        text_uint(out, count, COUNT_WIDTH - 1);
    else
        text_spaces(out, COUNT_WIDTH - 1);
}

static void print_time(const struct listing *listing, double time)
{
    if (time > 0) {
        text_fixed(listing->out, percent(listing->graph, time), 7, 2);
        text_fixed(listing->out, time / listing->graph->metric.rate, TIME_COLUMNS - 7, 3);
    } else {
        text_spaces(listing->out, TIME_COLUMNS);
    }
}

static void print_figures(const struct listing *listing, const struct line_cost *cost)
{
    print_time(listing, cost->self);
    print_count(listing->out, cost->executions);
    print_count(listing->out, cost->calls_made);
}

static void print_line(const struct listing *listing, const struct source_file *source,
                       uint32_t number, const struct line_cost *cost)
{
    print_figures(listing, cost);
    text_uint(listing->out, number, NUMBER_WIDTH);
    size_t length = 0;
    const char *text = source ? source_file_line(source, number, &length) : "";
    text_spaces(listing->out, length ? 2 : 0);
    text_bytes(listing->out, text, length);
    text_char(listing->out, '\n');
}

static void print_context(const struct listing *listing, const struct source_file *source,
                          uint64_t from, uint64_t to)
{
    for (uint64_t number = from; source && number < to && number <= source->line_count; number++)
        print_line(listing, source, (uint32_t)number, &(struct line_cost){0});
}

/* Prints the costs that are in the same file as `cost`, and returns the next one. */
static const struct line_cost *print_file(struct listing *listing, const struct line_cost *cost,
                                          const struct line_cost *end)
{
    const char *path = cost->position.file;
    const struct source_file *source = source_of(listing, cost->row, path);
    text_printf(listing->out, " %% time %9.9s  executions  calls made   line  ",
                listing->graph->metric.unit);
    text_escaped(listing->out, listing->options->full_paths ? path : base_name(path));
    text_char(listing->out, '\n');
    uint64_t unprinted = 0; /* the line after the last one printed */
    for (; cost < end && cost->position.file == path; cost++) {
        uint32_t line = cost->position.line;
        uint64_t from = line > CONTEXT_LINES ? line - CONTEXT_LINES : 1;
        if (unprinted && from > unprinted + CONTEXT_LINES + 1) {
            print_context(listing, source, unprinted, unprinted + CONTEXT_LINES);
            text_spaces(listing->out, TIME_COLUMNS + 2 * COUNT_WIDTH + NUMBER_WIDTH - 3);
            text_string(listing->out, "...\n");
        } else if (unprinted) {
            from = unprinted;
        }
        print_context(listing, source, from, line);
        print_line(listing, source, line, cost);
        unprinted = (uint64_t)line + 1;
    }
    print_context(listing, source, unprinted, unprinted + CONTEXT_LINES);
    return cost;
}

static void print_source_beside(struct listing *listing, uint32_t row,
                                struct source_position position)
{
    text_escaped(listing->out,
                 listing->options->full_paths ? position.file : base_name(position.file));
    text_char(listing->out, ':');
    text_uint(listing->out, position.line, 0);
    const struct source_file *source = source_of(listing, row, position.file);
    g_autofree char *text = source ? source_file_trimmed_line(source, position.line) : g_strdup("");
    text_spaces(listing->out, *text ? 2 : 0);
    text_escaped(listing->out, text);
}

/* Prints the instruction's source line unless it is `last`, which it then becomes. */
static void print_instruction(struct listing *listing, uint32_t row,
                              const struct instruction *instruction, double time,
                              struct source_position *last)
{
    print_time(listing, time);
    text_printf(listing->out, " %*" PRIx64 "  ", ADDRESS_WIDTH, instruction->address);
    text_escaped(listing->out, instruction->text);
    struct source_position position =
        module_position(graph_row_module(listing->graph, row), instruction->address);
    if (position.file && (position.file != last->file || position.line != last->line)) {
        text_spaces(listing->out,
                    MAX(INSTRUCTION_WIDTH - (int64_t)strlen(instruction->text), 0) + 2);
        print_source_beside(listing, row, position);
    }
    *last = position;
    text_char(listing->out, '\n');
}

static bool is_near_time(const double *times, guint count, guint index)
{
    for (guint i = index - MIN(index, INSTRUCTIONS_AFTER);
         i < count && i <= index + INSTRUCTIONS_BEFORE; i++)
        if (times[i] > 0)
            return true;
    return false;
}

/* `title` comes first, unless the code cannot be decoded. Then this returns false. */
static bool print_piece(struct listing *listing, const struct sampled_code *piece,
                        const char *title)
{
    const struct module *module = graph_row_module(listing->graph, piece->row);
    g_autoptr(GArray) instructions =
        module_disassemble(module, piece->symbol, listing->options->may_run_objdump);
    if (instructions->len == 0) {
        if (listing->options->instructions)
            gmon_notice(
                listing->options->notices, "the instructions of %s are not shown: %s", module->name,
                module->origin == MODULE_FROM_BINARY ? "set OBJDUMP to an objdump for its machine"
                                                     : "they need the binary itself");
        return false;
    }
    g_autofree double *times = instruction_times(listing->graph, piece, instructions);
    text_printf(listing->out, "%s %% time %9.9s %*s  instruction\n", title,
                listing->graph->metric.unit, ADDRESS_WIDTH, "address");
    struct source_position last = {0};
    for (guint i = 0, unprinted = 0; i < instructions->len; i++) {
        if (!is_near_time(times, instructions->len, i))
            continue;
        if (i > unprinted) {
            text_spaces(listing->out, TIME_COLUMNS + ADDRESS_WIDTH - 2);
            text_string(listing->out, "...\n");
            last = (struct source_position){0};
        }
        print_instruction(listing, piece->row, &g_array_index(instructions, struct instruction, i),
                          times[i], &last);
        unprinted = i + 1;
    }
    return true;
}

/* Returns false if it printed none. */
static bool print_instructions(struct listing *listing, uint32_t row, const char *title)
{
    const struct instruction_costs *costs = listing->instruction_costs;
    bool printed = false;
    for (uint32_t i = costs->first_piece[row]; i < costs->first_piece[row + 1]; i++)
        printed |= print_piece(listing, &g_array_index(costs->pieces, struct sampled_code, i),
                               printed ? "" : title);
    return printed;
}

/* Returns true if the text of any line with time was found. */
static bool print_lines(struct listing *listing, const struct listed_function *function)
{
    const struct line_cost *cost = function->first;
    const struct line_cost *without_line = cost->position.file ? NULL : cost++;
    bool has_text = false;
    for (const struct line_cost *line = cost; line < function->end; line++)
        has_text |= line->self > 0 && source_of(listing, line->row, line->position.file);
    while (cost < function->end)
        cost = print_file(listing, cost, function->end);
    if (without_line) {
        print_figures(listing, without_line);
        text_string(listing->out, "         (no line information)\n");
    }
    return has_text;
}

static void print_function(struct listing *listing, const struct listed_function *function)
{
    const struct graph *graph = listing->graph;
    const struct graph_row *row = &graph->rows[function->row];
    text_string(listing->out, "*** ");
    text_escaped(listing->out, graph_row_name(graph, function->row));
    text_printf(listing->out, ": %.2f%% of the time, %.3f %s", percent(graph, row->self),
                row->self / graph->metric.rate, graph->metric.unit);
    if (row->calls)
        text_printf(listing->out, ", %" PRIu64 " call%s", row->calls, row->calls == 1 ? "" : "s");
    text_char(listing->out, '\n');

    if (listing->options->instructions) {
        if (!print_instructions(listing, function->row, ""))
            print_lines(listing, function);
    } else if (!print_lines(listing, function)) {
        print_instructions(listing, function->row, "\n*** (the same, by instruction)\n");
    }
    text_char(listing->out, '\n');
}

static int compare_heat(const void *left, const void *right, void *context)
{
    const struct graph *graph = context;
    const struct listed_function *first = left, *second = right;
    const struct graph_row *a = &graph->rows[first->row], *b = &graph->rows[second->row];
    if (a->self != b->self)
        return COMPARE(b->self, a->self);
    return a->calls != b->calls ? COMPARE(b->calls, a->calls)
                                : COMPARE(first->number, second->number);
}

static GArray *hottest_first(const struct graph *graph, GArray *costs)
{
    g_auto(Numbering) numbering = numbering_new(graph);
    GArray *functions = g_array_new(false, false, sizeof(struct listed_function));
    const struct line_cost *cost = &g_array_index(costs, struct line_cost, 0);
    for (const struct line_cost *end = cost + costs->len; cost < end;) {
        struct listed_function function = {
            .row = cost->row, .number = numbering.numbers[cost->row], .first = cost};
        while (cost < end && cost->row == function.row)
            cost++;
        function.end = cost;
        if (graph_row_passes(&graph->rows[function.row], FILTER_ANNOTATE))
            g_array_append_val(functions, function);
    }
    g_array_sort_with_data(functions, compare_heat, (void *)graph);
    return functions;
}

static void write_functions(const struct graph *graph, const struct report_options *options,
                            FILE *out)
{
    g_autoptr(GArray) costs = graph_line_costs(graph);
    g_autoptr(GArray) functions = hottest_first(graph, costs);
    g_autoptr(GHashTable) sources = source_cache_new();
    g_autoptr(TextWriter) writer = text_writer_new(out);
    g_autoptr(InstructionCosts) instruction_costs = instruction_costs_new(graph);
    struct listing listing = {graph, options, writer, sources, instruction_costs};
    if (options->follows_output)
        text_string(writer, "\f\n");
    for (guint i = 0; i < functions->len; i++)
        print_function(&listing, &g_array_index(functions, struct listed_function, i));
    if (functions->len > 0 && g_hash_table_size(sources) == 0)
        gmon_notice(options->notices,
                    "no source lines are known: they need debug information, as from -g");
}

bool report_write_line_times(const struct graph *graph, const struct report_options *options,
                             FILE *out, GError **error)
{
    if (!graph->profile->options.by_line) {
        write_functions(graph, options, out);
        return true;
    }
    /* The rows of -l would take each function apart. */
    struct graph_options by_function = *graph->options;
    by_function.resolve.by_line = false;
    g_autoptr(Graph) functions = graph_rebuild(graph, &by_function, error);
    if (!functions)
        return false;
    write_functions(functions, options, out);
    return true;
}
