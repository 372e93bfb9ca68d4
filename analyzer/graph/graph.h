/* The finished call graph, which every report reads and none changes.
 *
 * A row stands for a listed function of the graph's tables, and has the same index. Times are in
 * periods of the metric. An index is GMON_NONE where there is nothing to refer to. */
#ifndef ANALYZER_GRAPH_GRAPH_H
#define ANALYZER_GRAPH_GRAPH_H

#include "analyzer/graph/options.h"
#include "analyzer/graph/phases/times.h"

struct graph_row {
    uint64_t calls, recursive_calls;
    double self, children;             /* for the flat profile */
    double graph_self, graph_children; /* for the call graph and the exports: after -n and -N */
    /* Ranges of `arcs_in` and `arcs_out`, in the order first seen. */
    uint32_t first_in, in_count, first_out, out_count;
    uint32_t cycle;
    bool shown;     /* by the graph filter */
    uint8_t passes; /* bit n is set if it passes the filter n of enum graph_filter */
};

/* If the graph is measured, only counted arcs make cycles, and a member's time includes that of the
 * members which it calls. */
struct graph_cycle {
    uint32_t first_member, member_count; /* a range of `members` */
    bool shown;
    uint64_t calls, recursive_calls;
    double graph_self, graph_children;
};

struct graph {
    struct resolved_profile *profile;
    struct selection *selection;
    const struct graph_options *options;
    struct profile_tables tables; /* the selection's, or under --by its groups */

    struct metric metric;
    bool measured; /* callers' times come from stacks, not from call counts */
    double flat_total, graph_total;

    struct graph_row *rows;
    struct arc *arcs;
    struct time_split *arc_times; /* see graph_arc_time() */
    struct graph_cycle *cycles;   /* cycle c is printed as c + 1 */
    uint32_t row_count, arc_count, cycle_count;
    uint32_t *arcs_in, *arcs_out, *members;
    uint32_t *by_address; /* the rows, by module and address */

    /* By call of the tables: its arc, or GMON_NONE if it has no caller or is filtered out. */
    uint32_t *call_arcs;
    /* By frame of `stacks`: the arc from its parent, or GMON_NONE if that is of the same row. */
    uint32_t *frame_arcs;
    /* The graph's times are the sum of two parts: those on the sampled stacks, and those that are
     * estimated for samples without stacks. The estimate has no arrays if there are no such
     * samples.
     */
    struct stack_tree stacks;
    struct call_times estimate;
    double *stackless_self; /* by row: what the estimate starts from */

    /* By arc of the source profile: -k dropped it. NULL if there is no arc filter. */
    bool *dropped_records;
    GPtrArray *unmatched; /* char *: the including symspecs that match no function */
};

static inline struct function *graph_function(const struct graph *graph, uint32_t row)
{
    return &graph->tables.functions[row];
}

/* The readable name. It lives as long as the graph. */
static inline const char *graph_row_name(const struct graph *graph, uint32_t row)
{
    struct function *function = graph_function(graph, row);
    return function->readable_name ? function->readable_name
                                   : function_name(graph->profile, function);
}

static inline struct source_position graph_row_position(const struct graph *graph, uint32_t row)
{
    return function_position(graph->profile, graph_function(graph, row));
}

static inline const struct module *graph_row_module(const struct graph *graph, uint32_t row)
{
    return resolved_module(graph->profile, graph_function(graph, row)->module);
}

/* The callee's time that the caller is charged for. If it is measured, this is the time for which
 * the arc was on the stack, however many times, so the arcs of a cycle overlap. */
static inline struct time_split graph_arc_time(const struct graph *graph, const struct arc *arc)
{
    return graph->arc_times[arc - graph->arcs];
}

static inline double graph_arc_total(const struct graph *graph, const struct arc *arc)
{
    return time_total(graph_arc_time(graph, arc));
}

static inline bool graph_row_passes(const struct graph_row *row, enum graph_filter filter)
{
    return row->passes >> filter & 1;
}

static inline double graph_row_total(const struct graph_row *row)
{
    return row->graph_self + row->graph_children;
}

static inline uint64_t graph_row_all_calls(const struct graph_row *row)
{
    return gmon_saturating_add(row->calls, row->recursive_calls);
}

/* True if the row passes the graph filter and has time, calls or arcs. Under -z it needs none. */
static inline bool graph_row_is_exported(const struct graph *graph, uint32_t index)
{
    const struct graph_row *row = &graph->rows[index];
    return row->shown && (graph->options->selection.unused || graph_row_total(row) > 0 ||
                          graph_row_all_calls(row) || row->in_count || row->out_count);
}

/* A sample of the tables with the value that the filters leave of it. Those of a row add up to its
 * graph_self. */
struct sample graph_counted_sample(const struct graph *graph, uint32_t index);

/* A bin can cover several source lines. This cuts off and returns the part of `rest` that lies on
 * its first. Nothing is left once the address of `rest` reaches its end. */
struct sample graph_sample_take_line(const struct graph *graph, struct sample *rest);

#endif
