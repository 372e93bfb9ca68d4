/* The tables of a resolved profile: functions, and the samples and calls that refer to them.
 * An index is GMON_NONE where there is nothing to refer to. */
#ifndef ANALYZER_RESOLVE_TABLES_H
#define ANALYZER_RESOLVE_TABLES_H

#include "analyzer/base/arrays.h"
#include "analyzer/symbols/symbol.h"
#include "gmon/model/profile.h"

enum function_kind {
    FUNCTION_SYMBOL,  /* a symbol, with its clones unless they are kept apart */
    FUNCTION_LINE,    /* under -l, a stretch of a function after its first */
    FUNCTION_INLINED, /* under --inlines */
    FUNCTION_UNKNOWN, /* the code of a module that has no symbol */
    FUNCTION_MARK,    /* no code: its address is an enum arcprof_mark, or 0 for unrecorded code */
    FUNCTION_GROUP,   /* under --by, all the functions of a thread, process or module */
};

/* What time and calls are attributed to. */
struct function {
    const char *raw_name; /* mangled */
    uint64_t address;
    uint32_t module, symbol;
    uint8_t kind; /* enum function_kind */
    bool is_static;
    bool is_hidden_by_gprof; /* it is the C library's profiling code */
    bool may_be_incomplete;  /* some of its calls may be missing, or have the wrong caller */

    /* Use function_name() and function_position(), which fill these in on first use. */
    bool has_position;
    const char *readable_name;
    struct source_position position;
};

/* In text, this follows the name of a function whose count may be incomplete. The programs that
 * parse gprof's tables allow nothing beside a number, but any text in a name. */
#define INCOMPLETE_MARK " <incomplete>"

/* True if the arc records no call, and only marks its callee. It adds no function to the tables. */
static inline bool arc_is_only_mark(const struct gmon_arc *arc)
{
    return arc->may_be_incomplete && arc->count == 0 && arc->caller_module == GMON_MODULE_MARK;
}

/* True if gprof would know the function, from the executable's symbols or lines, whether or not it
 * ran. */
static inline bool function_is_in_symbol_table(const struct function *function)
{
    return function->module == GMON_EXECUTABLE &&
           (function->kind == FUNCTION_SYMBOL || function->kind == FUNCTION_LINE);
}

/* A node of the tree of sampled stacks. A parent comes before its children. */
struct frame {
    uint32_t parent, function, thread;
    uint64_t address; /* in the function's module: where it was running or calling */
};

/* The samples of one stack, or the part of a histogram's bin that lies in one function. */
struct sample {
    uint32_t function;
    uint32_t frame;  /* its innermost frame; GMON_NONE if it has no stack */
    uint32_t thread; /* GMON_NONE for a bin */
    uint8_t mark;    /* the enum arcprof_mark that it is in or under, other than a wait; or 0 */
    uint8_t wait;    /* the enum arcprof_mark of a wait, or 0 for time on a CPU */
    uint64_t address, end; /* in the function's module */
    double value;          /* in periods of the metric */
    /* gprof adds up whole bins, which rounds otherwise than adding their parts. This is the value
     * of the whole bin in its first part and 0 in the others. Elsewhere it equals `value`. */
    double whole_value;
};

/* The calls from one place to one function. */
struct call {
    uint32_t caller, callee; /* the caller is GMON_NONE if it is unknown */
    uint32_t thread;
    uint32_t record;  /* among the profile's arcs; GMON_NONE for a call that -c found in the code */
    uint64_t address; /* inside the calling instruction, in the caller's module */
    uint64_t count;
};

/* Without stacks, an inlined function belongs to one host, which is charged for all its time. */
struct inlining {
    uint32_t host, inlined;
};

/* The executions of a basic block of the executable. */
struct basic_block {
    uint32_t function;
    uint64_t address, count;
};

struct profile_tables {
    /* The first `listed_count` functions are those that a report lists. The others are idle:
     * nothing refers to them, but a filter may name them, and gprof gives them index numbers. */
    struct function *functions;
    uint32_t function_count, listed_count;

    struct frame *frames;
    struct sample *samples;
    struct call *calls;
    struct inlining *inlinings; /* a host's own inlining comes before those into it */
    struct basic_block *blocks; /* one for each address, ascending */
    uint32_t frame_count, sample_count, call_count, inlining_count, block_count;
};

/* Frees the arrays. */
void profile_tables_clear(struct profile_tables *tables);

#endif
