/* One model for every kind of profile. It knows addresses, not symbols.
 * Addresses are link-time addresses within a module, so runs add up whatever their layout was. */
#ifndef GMON_PROFILE_H
#define GMON_PROFILE_H

#include "gmon/base/error.h"
#include "gmon/format/arena_format.h"
#include "gmon/format/gmon_format.h"
#include "gmon/model/names.h"

#define GMON_NONE UINT32_MAX

/* Values of a module field besides the indexes of `modules`. */
#define GMON_EXECUTABLE 0                    /* always present; all that a plain file describes */
#define GMON_MODULE_UNKNOWN (UINT32_MAX - 1) /* a run-time address in no module, as of JIT code */
/* No code: the address is an enum arcprof_mark, or 0 for a caller that the format does not store */
#define GMON_MODULE_MARK UINT32_MAX

struct gmon_module {
    char *path;       /* NULL if not recorded */
    char *build_id;   /* lower-case hex; NULL if not recorded */
    uint32_t names;   /* enum gmon_names_flag; 0 if no names are stored for it */
    uint16_t machine; /* the ELF e_machine, stored with the names; 0 if unknown */
};

/* See struct arcprof_deepest_stack_block. All zero if nothing was measured. */
struct gmon_deepest_stack {
    uint32_t bytes, size;
    uint64_t path;
};

/* One thread, or a pool of threads of one process that have the same start function and name. */
struct gmon_thread {
    uint32_t program; /* the module that its process ran */
    uint32_t process; /* 0 for the first process of a run; forked ones count up */
    uint32_t pid;     /* 0 if it stands for several processes */
    uint32_t tid;     /* the kernel's id; 0 if it stands for several threads, or if not recorded */
    uint32_t number;  /* its ordinal in its process, from 1; 0 for a pool, or if not recorded */
    uint32_t rank;    /* the MPI rank plus 1; 0 if it has none, or stands for several */
    uint32_t rate;    /* weight per second of its frames; never 0 */
    uint32_t start_module;
    uint64_t start;
    uint64_t threads, cpu_ns, samples;
    /* See struct arcprof_thread_block for these three. */
    uint64_t in_step_samples, busy_start_samples, wait_samples;
    struct gmon_deepest_stack deepest;
    uint8_t kind; /* in firmware, one of ARCPROF_THREAD_KINDS; otherwise 0 */
    bool is_main;
    bool sandboxed; /* see ARCPROF_THREAD_SANDBOXED */
    char name[17];
};

/* Arcs keep the order in which they were first seen, because gprof's layout depends on it. The same
 * arc may appear more than once. With a thread, `caller` is an exact return address; without one,
 * the writer may have rounded it down. */
struct gmon_arc {
    uint64_t caller, callee, count;
    uint32_t caller_module, callee_module;
    uint32_t thread;        /* GMON_NONE if not recorded */
    bool may_be_incomplete; /* see ARCPROF_ARCS_INCOMPLETE */
};

/* A node of the tree of sampled stacks. Its address is inside the sampled or calling
 * instruction. */
struct gmon_frame {
    uint64_t address;
    uint64_t weight; /* of the samples whose stack ends here */
    uint32_t module;
    uint32_t parent; /* a lower index, of the same thread; GMON_NONE for an outermost frame */
    uint32_t thread;
};

struct gmon_bin {
    uint64_t index, count;
};

/* Samples of the executable without stacks. Bin i starts at
 *     low + granule * ceil(i * numerator / denominator)
 * which covers even bins (1, width, 1), profil() (2, 65536, scale) and plain ratios.
 * Histograms may overlap, and differ in rate and width. */
struct gmon_histogram {
    uint64_t low, high, bin_count;
    uint64_t numerator, denominator;
    uint32_t granule;
    uint32_t rate; /* samples per unit; never 0 */
    char unit[GMON_UNIT_SIZE + 1], abbreviation;
    GArray *bins; /* struct gmon_bin: those that are not zero, ascending */
};

struct gmon_basic_block {
    uint64_t address, count;
};

/* The id and space of a THREAD block, and the profile's thread for it. */
struct gmon_thread_id {
    uint32_t id, space, thread;
};

/* A region that firmware timed; see struct arcprof_timing_block. */
struct gmon_timing {
    char name[33];
    uint32_t hz, longest, floor; /* `hz` is never 0 */
    uint64_t count, total;       /* nor is `count` */
    GArray *bins;                /* struct gmon_bin: the buckets in use, ascending */
};

/* What is known of the runs themselves; 0 where nothing is. */
struct gmon_run {
    uint64_t lost_calls, lost_samples, stack_bytes, start_ns, elapsed_ns, paused_ns, bin_variance;
    uint64_t output_characters, output_ns, buffer_needed; /* see struct arcprof_run_block */
    uint64_t delayed_samples, watched_ns;                 /* likewise */
    uint16_t sampling;                                    /* any of ARCPROF_RUN_SAMPLING_FLAGS */
    bool recorded;                                        /* one of our runtimes wrote it */
    /* Each of these is the flag ARCPROF_RUN_ of the same name. */
    bool unfinished, timer_fallback, drained, spilled, events_refused;
};

/* The standard records of the file that was read, carriers included, as `-i` counts them. */
struct gmon_source {
    const char *format; /* a static name, such as "gmon.out" or "live file" */
    uint32_t version;
    uint64_t histogram_records, arc_records, basic_block_records;
};

struct gmon_profile {
    struct gmon_target target;
    struct gmon_source source;
    struct gmon_run run;
    bool partial;         /* a file was cut short */
    GArray *modules;      /* struct gmon_module */
    GArray *threads;      /* struct gmon_thread */
    GArray *arcs;         /* struct gmon_arc */
    GArray *frames;       /* struct gmon_frame */
    GArray *histograms;   /* struct gmon_histogram, in the order first seen */
    GArray *basic_blocks; /* struct gmon_basic_block; an address may appear more than once */
    GArray *timings;      /* struct gmon_timing */
    struct gmon_names names;
    /* struct gmon_thread_id for each THREAD block of the file that was read, sorted by id. */
    GArray *thread_ids;
};

/* An empty profile, with a nameless executable. */
struct gmon_profile *gmon_profile_new(void);
void gmon_profile_free(struct gmon_profile *profile);
typedef struct gmon_profile GmonProfile; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GmonProfile, gmon_profile_free)

/* Makes the profile as it was when new, but keeps its memory, for reading many files in turn. */
void gmon_profile_reset(struct gmon_profile *profile);

#define GMON_MODULE(profile, i) (&g_array_index((profile)->modules, struct gmon_module, i))
#define GMON_THREAD(profile, i) (&g_array_index((profile)->threads, struct gmon_thread, i))
#define GMON_ARC(profile, i) (&g_array_index((profile)->arcs, struct gmon_arc, i))
#define GMON_FRAME(profile, i) (&g_array_index((profile)->frames, struct gmon_frame, i))
#define GMON_HISTOGRAM(profile, i) (&g_array_index((profile)->histograms, struct gmon_histogram, i))
#define GMON_BASIC_BLOCK(profile, i)                                                               \
    (&g_array_index((profile)->basic_blocks, struct gmon_basic_block, i))
#define GMON_TIMING(profile, i) (&g_array_index((profile)->timings, struct gmon_timing, i))
#define GMON_BIN(histogram, i) (&g_array_index((histogram)->bins, struct gmon_bin, i))

/* What tells a module from the others: its build id, or else its path, or else "". */
static inline const char *gmon_module_identity(const struct gmon_module *module)
{
    return module->build_id ? module->build_id : module->path ? module->path : "";
}

/* True if the frame's weight is time off the CPU. */
static inline bool gmon_frame_is_wait(const struct gmon_frame *frame)
{
    return frame->module == GMON_MODULE_MARK && arcprof_mark_is_wait(frame->address);
}

/* For a row_index of a profile's arcs: true if the arc at `row` has the addresses of `arc`. */
static inline bool gmon_arc_has_addresses_of(const void *profile, uint32_t row, const void *arc)
{
    const struct gmon_arc *a = GMON_ARC((const struct gmon_profile *)profile, row), *b = arc;
    return a->caller == b->caller && a->callee == b->callee;
}

static inline uint64_t gmon_saturating_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static inline uint64_t gmon_saturating_multiply(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

/* Returns a build id as a new string of lower-case hex digits, or NULL if `size` is 0. */
char *gmon_build_id_text(const uint8_t *bytes, size_t size);

/* Returns NULL if no THREAD block had this id. */
const struct gmon_thread_id *gmon_profile_thread_id(const struct gmon_profile *profile,
                                                    uint32_t id);
int gmon_thread_ids_compare(const void *left, const void *right);

/* True if names are stored for any module. */
bool gmon_profile_has_names(const struct gmon_profile *profile);

/* Removes the names that are stored for a module, and clears its flags. */
void gmon_profile_drop_names(struct gmon_profile *profile, uint32_t module);

/* Returns the highest rate of any histogram or thread, or `otherwise` if the profile has
 * neither. */
uint32_t gmon_profile_highest_rate(const struct gmon_profile *profile, uint32_t otherwise);

/* True if the firmware runtime wrote the profile. */
bool gmon_profile_is_firmware(const struct gmon_profile *profile);

/* True if two periodic events, which happened this often in the same time, kept step: one count is
 * a small multiple of the other, to within a period at either end. */
bool gmon_counts_keep_step(uint64_t a, uint64_t b);

/* Returns the `path` of struct gmon_deepest_stack for `frame`, given that of its parent. */
static inline uint64_t gmon_extend_path(uint64_t path, const struct gmon_frame *frame)
{
    return (path ^ frame->address) * ARCPROF_PATH_MULTIPLIER + 1;
}

static inline void gmon_keep_deeper(struct gmon_deepest_stack *kept,
                                    struct gmon_deepest_stack other)
{
    if (other.bytes > kept->bytes || (other.bytes == kept->bytes && other.path >= kept->path))
        *kept = other;
}

/* The fields of struct gmon_run that add up over runs and over time, by an index below
 * GMON_RUN_TOTALS. */
enum { GMON_RUN_TOTALS = 9 };
uint64_t *gmon_run_total(struct gmon_run *run, size_t index);

/* Adds the facts of one run to those of others. */
void gmon_run_add(struct gmon_run *sum, const struct gmon_run *run);

/* Moves the arcs, bins and basic blocks of a plain file that holds run-time addresses. */
void gmon_profile_rebase(struct gmon_profile *profile, uint64_t offset);

#endif
