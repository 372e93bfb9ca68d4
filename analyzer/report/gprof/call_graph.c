/* The call graph: an entry for each function and cycle, with callers above and callees below. */
#include "analyzer/base/sort.h"
#include "analyzer/report/gprof/row_iterator.h"
#include "analyzer/report/gprof/tables.h"

#define INDENT 12

enum arc_class { ARC_TO_ITSELF, ARC_WITHIN_CYCLE, ARC_OTHER };

/* What the line of a function or of a cycle shows. */
struct figures {
    double self, children;
    uint64_t calls, recursive_calls;
};

/* -T widens this column, and so moves all after it. */
static int children_width(const struct printer *printer)
{
    return printer->options->traditional ? 11 : 7;
}

static void print_times(const struct printer *printer, double self, double children)
{
    print_seconds(printer, self, 7);
    print_seconds(printer, children, children_width(printer));
}

static void print_counts(const struct printer *printer, uint64_t calls, char joint, uint64_t second)
{
    text_char(printer->out, ' ');
    text_uint(printer->out, calls, 7);
    if (joint) {
        text_char(printer->out, joint);
        text_uint(printer->out, second, -7);
    } else {
        text_spaces(printer->out, 8);
    }
}

static void print_figures(const struct printer *printer, struct figures figures, bool always_count)
{
    print_times(printer, figures.self, figures.children);
    if (always_count || figures.calls || figures.recursive_calls)
        print_counts(printer, figures.calls, figures.recursive_calls ? '+' : 0,
                     figures.recursive_calls);
    else
        text_spaces(printer->out, 16);
}

static struct figures figures_of_row(const struct graph_row *row)
{
    return (struct figures){row->graph_self, row->graph_children, row->calls, row->recursive_calls};
}

static enum arc_class class_of(const struct graph *graph, const struct arc *arc)
{
    if (arc->caller == arc->callee)
        return ARC_TO_ITSELF;
    uint32_t cycle = graph->rows[arc->callee].cycle;
    return cycle != GMON_NONE && cycle == graph->rows[arc->caller].cycle ? ARC_WITHIN_CYCLE
                                                                         : ARC_OTHER;
}

/* Only stacks can tell the time along an arc within a cycle. */
static bool has_times(const struct graph *graph, enum arc_class class)
{
    return class == ARC_OTHER || (class == ARC_WITHIN_CYCLE && graph->measured);
}

static void print_arc(const struct printer *printer, const struct arc *arc, uint32_t named)
{
    const struct graph *graph = printer->graph;
    const struct graph_row *callee = &graph->rows[arc->callee];
    enum arc_class class = class_of(graph, arc);
    text_spaces(printer->out, INDENT);
    if (has_times(graph, class))
        print_times(printer, graph_arc_time(graph, arc).self, graph_arc_time(graph, arc).children);
    else
        text_spaces(printer->out, 9 + children_width(printer));
    if (arc->counted)
        print_counts(printer, arc->count, class == ARC_OTHER ? '/' : 0,
                     callee->cycle == GMON_NONE ? callee->calls
                                                : graph->cycles[callee->cycle].calls);
    else
        text_spaces(printer->out, 16);
    text_spaces(printer->out, 5);
    print_reference(printer, named, arc->counted, named == arc->callee);
    text_char(printer->out, '\n');
}

struct arc_order {
    const struct graph *graph;
    int direction;
};

static int compare_arcs(const void *left, const void *right, void *context)
{
    const struct arc_order *order = context;
    const struct graph *graph = order->graph;
    const struct arc *a = &graph->arcs[*(const uint32_t *)left];
    const struct arc *b = &graph->arcs[*(const uint32_t *)right];
    enum arc_class a_class = class_of(graph, a), b_class = class_of(graph, b);
    int result = 0;
    if (!has_times(graph, a_class) || !has_times(graph, b_class))
        result = COMPARE(a_class, b_class);
    if (result == 0)
        result = COMPARE(graph_arc_total(graph, a), graph_arc_total(graph, b));
    return order->direction * (result ? result : COMPARE(a->count, b->count));
}

/* The heaviest arcs stand nearest to the function's own line. */
static void print_arcs(const struct printer *printer, const uint32_t *arcs, uint32_t count,
                       bool callers)
{
    const struct graph *graph = printer->graph;
    g_autofree uint32_t *sorted = g_memdup2(arcs, count * sizeof *arcs);
    struct arc_order order = {graph, callers ? 1 : -1};
    if (count > 1)
        g_qsort_with_data(sorted, (gint)count, sizeof *sorted, compare_arcs, &order);
    for (uint32_t i = 0; i < count; i++) {
        const struct arc *arc = &graph->arcs[sorted[i]];
        print_arc(printer, arc, callers ? arc->caller : arc->callee);
    }
}

static void start_own_line(const struct printer *printer, uint32_t index, struct figures figures)
{
    double total = printer->graph->graph_total > 0 ? printer->graph->graph_total : 1;
    print_tag(printer, index, true);
    text_spaces(printer->out, MAX(6 - tag_length(index), 0) + 1);
    text_fixed(printer->out, 100 * (figures.self + figures.children) / total, 5, 1);
    print_figures(printer, figures, false);
    text_char(printer->out, ' ');
}

static void end_entry(const struct printer *printer)
{
    const char *gap = printer->options->traditional ? "\n" : "";
    text_string(printer->out, gap);
    text_string(printer->out, "-----------------------------------------------\n");
    text_string(printer->out, gap);
}

static bool is_worth_printing(const struct printer *printer, struct figures figures)
{
    return figures.calls || figures.recursive_calls || figures.self != 0 || figures.children != 0 ||
           printer->graph->options->selection.unused;
}

/* Under -l gprof has entries for functions alone. */
static bool omits_lines_and_cycles(const struct graph *graph)
{
    return graph->profile->options.by_line && !graph->measured;
}

/* True for a stretch of a function, or a label such as etext that holds no code. */
static bool is_no_function(const struct graph *graph, uint32_t row)
{
    const struct function *function = graph_function(graph, row);
    if (function->kind != FUNCTION_SYMBOL)
        return function->kind == FUNCTION_LINE;
    return symbol_is_bare_label(&graph_row_module(graph, row)->symbols[function->symbol]);
}

static void print_row_entry(const struct printer *printer, uint32_t index)
{
    const struct graph *graph = printer->graph;
    const struct graph_row *row = &graph->rows[index];
    if (!row->shown || !is_worth_printing(printer, figures_of_row(row)) ||
        (omits_lines_and_cycles(graph) && is_no_function(graph, index)))
        return;
    if (row->in_count == 0) {
        text_spaces(printer->out, 42 + children_width(printer));
        text_string(printer->out, "<spontaneous>\n");
    }
    print_arcs(printer, graph->arcs_in + row->first_in, row->in_count, true);
    start_own_line(printer, printer->numbering->numbers[index], figures_of_row(row));
    print_reference(printer, index, true, true);
    text_char(printer->out, '\n');
    print_arcs(printer, graph->arcs_out + row->first_out, row->out_count, false);
    end_entry(printer);
}

static uint64_t all_calls_key(const void *rows, uint32_t index)
{
    const struct graph_row *row = (const struct graph_row *)rows + index;
    return ~graph_row_all_calls(row);
}

static uint64_t time_key(const void *rows, uint32_t index)
{
    const struct graph_row *row = (const struct graph_row *)rows + index;
    return descending(row->graph_self + row->graph_children);
}

static void print_cycle_entry(const struct printer *printer, uint32_t number)
{
    const struct graph *graph = printer->graph;
    const struct graph_cycle *cycle = &graph->cycles[number];
    struct figures figures = {cycle->graph_self, cycle->graph_children, cycle->calls,
                              cycle->recursive_calls};
    if (!cycle->shown || !is_worth_printing(printer, figures) || omits_lines_and_cycles(graph))
        return;
    uint32_t index = printer->numbering->numbers[graph->row_count + number];
    start_own_line(printer, index, figures);
    text_printf(printer->out, "<cycle %u as a whole> [%u]\n", number + 1, index);

    g_autofree uint32_t *members =
        g_memdup2(graph->members + cycle->first_member, cycle->member_count * sizeof *members);
    sort_by_key(members, cycle->member_count, all_calls_key, graph->rows);
    sort_by_key(members, cycle->member_count, time_key, graph->rows);
    struct row_iterator iterator = {
        .graph = graph, .entries = members, .count = cycle->member_count};
    for (uint32_t member; row_iterator_next(&iterator, &member);) {
        text_spaces(printer->out, INDENT);
        print_figures(printer, figures_of_row(&graph->rows[member]), true);
        text_spaces(printer->out, 5);
        print_reference(printer, member, true, true);
        text_char(printer->out, '\n');
    }
    end_entry(printer);
}

static void print_heading(const struct printer *printer)
{
    struct text_writer *out = printer->out;
    if (!printer->options->traditional)
        text_string(out, printer->options->brief ? "\t\t\tCall graph\n\n"
                                                 : "\t\t     Call graph (explanation follows)\n\n");
    print_granularity(printer, printer->graph->graph_total, "seconds");
    if (printer->graph->graph_total <= 0)
        text_string(out, " no time propagated\n\n");
    if (printer->options->traditional)
        text_string(out, "                                  called/total       parents \n"
                         "index  %time    self descendants  called+self    name    \tindex\n"
                         "                                  called/total       children\n\n");
    else
        text_string(out, "index % time    self  children    called     name\n");
}

void print_call_graph(const struct printer *printer)
{
    const struct graph *graph = printer->graph;
    struct row_iterator iterator = {.graph = graph,
                                    .entries = printer->numbering->by_number,
                                    .count = (size_t)graph->row_count + graph->cycle_count,
                                    .with_arcs = true};
    print_heading(printer);
    for (uint32_t entry; row_iterator_next(&iterator, &entry);) {
        if (entry < graph->row_count)
            print_row_entry(printer, entry);
        else
            print_cycle_entry(printer, entry - graph->row_count);
    }
}
