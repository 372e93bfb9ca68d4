/* A resolved profile: the samples and calls of one metric, attributed to functions.
 *
 * The rules for clones, tail calls and the profiler's own code are applied here, once. What comes
 * after reads this profile, and learns anything more of the code through struct module. */
#ifndef ANALYZER_RESOLVE_PROFILE_H
#define ANALYZER_RESOLVE_PROFILE_H

#include "analyzer/resolve/metric.h"
#include "analyzer/resolve/module/module.h"
#include "analyzer/resolve/tables.h"

/* The details that a report needs. All zero gives the defaults. */
struct resolve_options {
    const char *metric;  /* NULL for the profile's main one */
    bool by_line;        /* -l */
    bool inlines;        /* --inlines */
    bool clones_apart;   /* --clones */
    bool static_calls;   /* -c */
    bool idle_functions; /* adds the executable's functions that the profile never touched */
    bool no_callers;     /* leaves out stacks and callers, which saves reading debug information */
    bool no_call_sites;  /* the same for counted calls alone, if stacks give all callers' times */
    bool raw_names;      /* --no-demangle */
    const char *demangle_style;
};

struct thread {
    const struct gmon_thread *recorded;
    const char *label;        /* for people, such as `worker "io" (4 threads)` */
    const char *unique_label; /* the label, with a number if other threads share it */
    const char *function;     /* the start function's readable name, or "main"; NULL if unknown */
    const char *process_name; /* such as "app (pid 123)" */
    const char *deepest_path; /* in firmware, such as "main > parse > memcpy"; or NULL */
    uint32_t process;         /* numbers the distinct processes, from 0 */
    /* Seconds, whatever the metric. A thread that is off the CPU is either blocked or ready. */
    double running, blocked, ready;
};

/* How much was sampled, and how well. Values are in periods of the metric. */
struct sample_survey {
    double total;
    uint64_t bin_hits;     /* the counts of all bins, as recorded */
    double in_shared_bins; /* in bins that are wider than glibc's and hold several functions */
    uint64_t widest_shared_bin;
};

/* What is wrong with firmware's samples. A function is GMON_NONE if there is none to name. */
struct sampling_bias {
    uint64_t delayed;        /* samples that had to wait until interrupts were unmasked */
    uint32_t most_delayed;   /* the function that got the most of them */
    uint32_t called_in_step; /* a function that runs in step with the samples */
};

struct resolved_profile {
    const struct gmon_profile *source;
    struct program *program;
    struct resolve_options options;
    GPtrArray *notices;

    struct metric metric;
    uint64_t bin_bytes;          /* the width of the first bin; 1 if threads were sampled */
    bool has_samples, has_calls; /* the profile has records of that kind, even if all are zero */
    bool has_stacks;             /* some sample has a caller */

    struct module *modules; /* use resolved_module() or resolved_module_name() */
    struct thread *threads; /* one for each of the source's */
    uint32_t module_count, thread_count, process_count;
    uint32_t named_module; /* the executable that the user named, or else GMON_EXECUTABLE */
    struct profile_tables tables;
    struct sample_survey survey;
    struct sampling_bias bias;
    /* The struct gmon_tail_call steps that were restored, with repeats, for pack.c to store. */
    GArray *tail_calls;
    GStringChunk *strings;
};

/* The module that an index of a function or frame names. It is opened on first use. For a mark or
 * for code in no module, it is a missing module. */
const struct module *resolved_module(const struct resolved_profile *profile, uint32_t index);
/* The module's short name. This opens nothing. */
const char *resolved_module_name(const struct resolved_profile *profile, uint32_t index);

/* The readable form of the mangled name of code at an address, as the options ask for it. */
const char *resolved_readable_name(const struct resolved_profile *profile, uint32_t module,
                                   const char *raw_name, uint64_t address);

/* The readable name of the function that holds `address`, or NULL if it has none. */
const char *resolved_name_at(const struct resolved_profile *profile, uint32_t module_index,
                             uint64_t address);

/* Each keeps its answer in `function`, so that only the first call takes time. */
const char *function_name(const struct resolved_profile *profile, struct function *function);
struct source_position function_position(const struct resolved_profile *profile,
                                         struct function *function);

/* The thread's unique label, or "<unrecorded>" for GMON_NONE. */
const char *resolved_thread_label(const struct resolved_profile *profile, uint32_t thread);

/* Formats a string that lives as long as the profile. */
const char *resolved_keep_string(const struct resolved_profile *profile, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

#endif
