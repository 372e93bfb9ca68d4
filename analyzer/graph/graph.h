/* The finished call graph, which every report reads and none changes.
 * Times are in samples of 1/rate units. Indexes are GMON_NONE where there is nothing to name. */
#ifndef ANALYZER_GRAPH_GRAPH_H
#define ANALYZER_GRAPH_GRAPH_H

#include "analyzer/graph/options.h"
#include "analyzer/symbols/program.h"

enum row_kind {
    ROW_FUNCTION,
    ROW_LINE,    /* under -l, a stretch of a function after its first */
    ROW_INLINED, /* under --inlines */
    ROW_UNKNOWN, /* a module's code without a symbol */
    ROW_MARK,    /* <profiler>, <unsampled>, or callers that the profile does not name */
    ROW_GROUP,   /* under --by, a thread, process or module, in place of all its functions */
};

struct graph_row {
    const char *raw_name; /* for sorting and symspecs */
    uint64_t address;
    uint32_t module, symbol;
    enum row_kind kind;
    uint32_t cycle;
    uint32_t index; /* the [n] of reports, from 1 */
    bool is_static;
    bool shown;     /* passes the graph filter */
    uint8_t passes; /* bit n: passes the filter n of enum graph_filter */
    uint64_t calls, recursive_calls;
    double self, children;             /* for the flat profile */
    double graph_self, graph_children; /* for the call graph: after the time filter */
    /* Ranges of `arcs_in` and `arcs_out`, in the order first seen. */
    uint32_t first_in, in_count, first_out, out_count;
};

struct graph_arc {
    uint32_t caller, callee;
    uint64_t count;
    bool counted;      /* false if only stacks show it, or if it leads into inlined code */
    bool within_cycle; /* joins two members of one cycle */
    /* The callee's time that this caller is charged for. If measured, the time for which the arc
     * was on the stack, however many times; so the arcs of a cycle overlap. */
    double self, children;
};

/* If the graph is measured, only counted arcs make cycles, and a member's time includes that of the
 * members it calls. */
struct graph_cycle {
    uint32_t first_member, member_count; /* a range of `members` */
    uint32_t index;
    bool shown;
    uint64_t calls, recursive_calls;
    double graph_self, graph_children;
};

/* A node of the tree of sampled stacks, in rows. A parent comes before its children.
 * There are frames only if the graph is `measured`; those of a row add up to its graph_self. */
struct graph_frame {
    uint32_t parent, row;
    uint32_t thread;  /* of the profile */
    uint64_t address; /* in the row's module: where it was running or calling */
    double self;
};

/* Self time by address. The spots of a row add up to its self time. */
struct graph_spot {
    uint32_t row;
    uint64_t address, end;
    double self;
};

/* Calls by address. The sites of an arc add up to its count. */
struct graph_site {
    uint32_t arc, thread;
    uint64_t address; /* inside the calling instruction, in the caller's module */
    uint64_t count;
};

/* The executions of a basic block of the executable. One per address, ascending. */
struct graph_block {
    uint32_t row;
    uint64_t address, count;
};

struct graph {
    const struct gmon_profile *profile;
    struct program *program;
    const struct graph_options *options;

    uint32_t rate;
    const char *unit;
    char abbreviation;
    uint64_t bin_bytes;
    bool has_samples, has_arcs; /* the profile has records of that kind, even if all zero */
    bool measured;              /* callers' times come from stacks, not from call counts */
    double flat_total, graph_total;
    double hook_stub_samples; /* which the profile does not mark as the profiler's */
    uint32_t process_count;   /* in the profile; 0 if it records no threads */

    struct graph_row *rows;
    struct graph_arc *arcs;
    struct graph_cycle *cycles; /* cycle c is printed as c + 1 */
    struct graph_frame *frames;
    struct graph_spot *spots;
    struct graph_site *sites;
    struct graph_block *blocks;
    uint32_t row_count, arc_count, cycle_count, frame_count, spot_count, site_count, block_count;
    uint32_t *arcs_in, *arcs_out, *members;
    /* Rows come in no order. These list them by module and address, and by raw name and that. */
    uint32_t *by_address, *by_name;
    /* Rows and cycles by their index. Cycle c is listed as row_count + c. */
    uint32_t *by_index;

    /* For each arc of the profile, whether the arc filter dropped it. NULL with no such filter. */
    bool *dropped_calls;

    struct graph_private *private;
};

/* Borrows its first three arguments for the life of the graph. */
struct graph *graph_build(const struct gmon_profile *profile, struct program *program,
                          const struct graph_options *options, GPtrArray *notices, GError **error);
void graph_free(struct graph *graph);

static inline bool graph_row_passes(const struct graph_row *row, enum graph_filter filter)
{
    return row->passes >> filter & 1;
}

/* Worked out on first use, and kept for the life of the graph. */
const char *graph_row_name(const struct graph *graph, uint32_t row); /* readable */
struct source_position graph_row_position(const struct graph *graph, uint32_t row);
const char *graph_thread_name(const struct graph *graph, uint32_t thread);

#endif
