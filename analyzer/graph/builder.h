/* The steps of graph_build(), which shows their order, and the state that they share. */
#ifndef ANALYZER_GRAPH_BUILDER_H
#define ANALYZER_GRAPH_BUILDER_H

#include "analyzer/graph/graph.h"
#include "gmon/base/row_index.h"

/* What is worked out for a row only when someone asks. */
struct row_details {
    const char *name;
    struct source_position position;
    bool located;
};

struct thread_label {
    const char *name;     /* for people, such as "worker (4 threads)" */
    const char *function; /* the start function's readable name, or "main"; NULL if unknown */
    uint32_t process;     /* numbers the distinct processes, from 0 */
};

struct graph_private {
    GArray *details; /* struct row_details, beside the rows */
    struct thread_label *threads;
    GStringChunk *strings;
};

/* The rows made so far for one module. */
struct module_rows {
    struct image *image; /* NULL if it cannot be read */
    bool opened;
    bool is_own_code; /* a program, or a library built with -pg */
    uint32_t unknown, group;
    uint32_t *of_symbol;
    GArray **lines_of_symbol; /* under -l; see line_rows.c */
};

struct arc_ends {
    uint32_t caller, callee;
};

struct builder {
    struct graph *graph;
    const struct gmon_profile *profile;
    const struct graph_options *options;
    GPtrArray *notices;

    bool *thread_selected, *module_selected; /* NULL selects all */

    /* The graph takes these over at the end. */
    GArray *rows, *arcs, *cycles, *frames, *spots, *sites, *blocks;

    /* Rows from here on are idle: the profile never touched them, but symspecs may name them and
     * gprof numbers them. They are dropped at the end. */
    uint32_t live_rows;
    struct module_rows *modules; /* the profile's, then one for code in no module */
    uint32_t mark_rows[ARCPROF_MARK_LIMIT];
    uint32_t *group_rows; /* by thread or process; the last is for data without a thread */
    struct row_index inlined_index, arc_index;
    GArray *inlined;      /* what tells inlined rows apart; see inlined_rows.c */
    GArray *inline_chain; /* scratch */

    GArray *site_ends;       /* struct arc_ends, beside the sites until they get their arcs */
    GArray *site_records;    /* uint32_t, likewise: the profile's arcs. Only under an arc filter. */
    uint32_t recorded_sites; /* those after them were found by -c, and no filter drops them */
    /* double, beside the spots that have no stack, which come first: the samples of the bin that a
     * spot opens, or 0 if it shares the bin of the spot before. */
    GArray *bin_samples;

    uint8_t *included, *excluded; /* by row; bit n is for the list of filter n */
    uint8_t has_includes;         /* bit n: the include list of filter n names something */
    GArray *arc_rules;            /* see filters.c */

    uint32_t *frame_arcs; /* by frame: the arc from its parent, unless that is of the same row */
    uint32_t *bottom_up;  /* the live rows; a callee precedes the callers outside its cycle */
};

#define ROW(builder, i) (&g_array_index((builder)->rows, struct graph_row, i))
#define ARC(builder, i) (&g_array_index((builder)->arcs, struct graph_arc, i))
#define CYCLE(builder, i) (&g_array_index((builder)->cycles, struct graph_cycle, i))
#define FRAME(builder, i) (&g_array_index((builder)->frames, struct graph_frame, i))
#define SPOT(builder, i) (&g_array_index((builder)->spots, struct graph_spot, i))
#define SITE(builder, i) (&g_array_index((builder)->sites, struct graph_site, i))
#define DETAILS(graph, i) (&g_array_index((graph)->private->details, struct row_details, i))

static inline void prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile(""); /* or GCC drops the calls of a function that only prefetches */
}

/* `count` indexes, all GMON_NONE. */
static inline uint32_t *new_indexes(size_t count)
{
    return memset(g_new(uint32_t, count + 1), 0xff, count * sizeof(uint32_t));
}

static inline double frame_samples(const struct builder *builder, const struct gmon_frame *frame)
{
    uint32_t rate = GMON_THREAD(builder->profile, frame->thread)->rate;
    return (double)frame->weight * ((double)builder->graph->rate / rate);
}

/* names.c */
void label_threads(struct graph *graph);
const char *keep_string(const struct graph *graph, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *process_name(const struct graph *graph, uint32_t thread);

/* selection.c: --thread, --process and --module. */
bool select_threads_and_modules(struct builder *builder, GError **error);
bool is_selected(const struct builder *builder, uint32_t thread, uint32_t module);

/* samples.c: time that has no stack, and basic blocks. */
void collect_histograms(struct builder *builder);
void collect_stackless_frames(struct builder *builder);
void collect_basic_blocks(struct builder *builder);
void credit_stackless_spots(struct builder *builder);

/* calls.c */
void collect_calls(struct builder *builder);
void collect_static_calls(struct builder *builder);

/* stacks.c */
bool has_stacks(const struct gmon_profile *profile);
void collect_stacks(struct builder *builder);

/* filters.c: sets `passes` in every row. */
void apply_filters(struct builder *builder);
bool arc_passes(const struct builder *builder, uint32_t caller, uint32_t callee);
void clear_filters(struct builder *builder);

static inline bool in_list(const uint8_t *lists, uint32_t row, enum graph_filter filter)
{
    return lists[row] >> filter & 1;
}

/* Excluded by name, and not included as well. */
static inline bool is_left_out(const struct builder *builder, uint32_t row,
                               enum graph_filter filter)
{
    return in_list(builder->excluded, row, filter) && !in_list(builder->included, row, filter);
}

/* arcs.c */
uint32_t arc_between(struct builder *builder, uint32_t caller, uint32_t callee);
void join_sites_into_arcs(struct builder *builder);
void link_arcs(struct builder *builder);

/* Whether time flows along the arc where stacks do not show the way. Only these make cycles. */
static inline bool arc_propagates(const struct builder *builder, const struct graph_arc *arc)
{
    return arc->counted || !builder->graph->measured;
}

/* cycles.c, propagate.c */
void find_cycles(struct builder *builder);
void propagate_time(struct builder *builder);

/* stack_filter.c */
void filter_stacks(struct builder *builder);
/* Shows what the shown rows reach, along uncounted arcs too. */
void show_reached_rows(struct builder *builder);

/* measure.c: adds the time of the stacks to that which propagate_time() estimated. */
void measure_time(struct builder *builder);

/* numbering.c */
int compare_addresses(const struct graph_row *a, const struct graph_row *b);
void sort_rows_by_address(const struct builder *builder, uint32_t *rows, uint32_t count);
void order_rows(struct builder *builder);
void number_rows(struct builder *builder);

#endif
