/* The arena: all that a runtime records, as a header and a run of typed blocks. Freestanding.
 *
 * The same blocks, less their empty entries, make up the carrier stream of a gmon.out, so one
 * decoder reads a live file, a RAM dump and a finished profile. Integers are in the target's byte
 * order. Each field sits at a multiple of its size, so these structs have one layout on every ABI.
 *
 * An arena is valid after every store: a block's size is stored first and its type last, and an
 * entry's key is stored last. A reader skips zero words and blocks of a type it does not know. A
 * block may end early; the missing fields are zero. Blocks name each other by id, never by place,
 * and come in any order. */
#ifndef GMON_ARENA_FORMAT_H
#define GMON_ARENA_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

#define ARCPROF_FORMAT_VERSION 2
#define ARCPROF_ARENA_MAGIC "\177ARCPROF"

struct arcprof_arena_header {
    char magic[8]; /* stored last */
    uint8_t version;
    uint8_t word_size;
    uint8_t big_endian;
    uint8_t reserved;
    uint32_t size; /* with this header; 0 in a live file, whose blocks go on to its end */
};

/* Files store these numbers, so none may change. A new type takes the next free number, and a row
 * in gmon/blocks/block_types.c. */
enum arcprof_block_type {
    ARCPROF_BLOCK_PRIVATE = 0, /* not yet published, or of use to the runtime alone */
    ARCPROF_BLOCK_RUN = 1,
    ARCPROF_BLOCK_MODULE = 2,
    ARCPROF_BLOCK_THREAD = 3,
    ARCPROF_BLOCK_ARCS = 4,
    ARCPROF_BLOCK_FRAMES = 5,
    ARCPROF_BLOCK_BINS = 6,
    ARCPROF_BLOCK_HISTOGRAM = 7,
    ARCPROF_BLOCK_BASIC_BLOCKS = 8,
    ARCPROF_BLOCK_CHECKSUM = 9, /* closes a carrier stream */
    /* The stored names, which only the analyzer writes. */
    ARCPROF_BLOCK_STRINGS = 10,
    ARCPROF_BLOCK_NAMED_MODULE = 11,
    ARCPROF_BLOCK_FUNCTIONS = 12,
    ARCPROF_BLOCK_LINES = 13,
    ARCPROF_BLOCK_INLINED_CALLS = 14,
    ARCPROF_BLOCK_TAIL_CALLS = 15,
    ARCPROF_BLOCK_CODE_RANGES = 16,
    ARCPROF_BLOCK_LOG = 17,
    ARCPROF_BLOCK_TIMING = 18,
    ARCPROF_BLOCK_TASK_TREE = 19, /* see task_tree_format.h */
    ARCPROF_BLOCK_DEEPEST_STACK = 20,
};

enum arcprof_block_flag {
    /* Addresses are link-time ones, and the module fields beside them are filled: they count
     * MODULE blocks from 0 in stream order. Without it addresses are run-time ones. */
    ARCPROF_RESOLVED = 1,
    ARCPROF_MODULE_EXECUTABLE = 2,
    ARCPROF_RUN_UNFINISHED = 2,     /* still running, or ended without its exit handlers */
    ARCPROF_RUN_TIMER_FALLBACK = 4, /* the rate asked for needed perf events, which were refused */
    ARCPROF_RUN_DRAINED = 8,        /* some arcs went to a transport and are not in this arena */
    ARCPROF_RUN_FOREIGN = 16,       /* converted from the file of another profiler */
    ARCPROF_RUN_SPILLED = 32,       /* the live file could not grow, and lacks what came after */
    /* The recorder could not sample from outside, because the kernel refused it perf events. */
    ARCPROF_RUN_EVENTS_REFUSED = 4096,
    ARCPROF_THREAD_MAIN = 2, /* the first thread of its process */
    /* The process installed a seccomp filter, under which the runtime went quiet. Later time was
     * not sampled; calls were still counted. */
    ARCPROF_THREAD_SANDBOXED = 4,

    /* A thread of firmware has one of these. With ARCPROF_THREAD_MAIN, it is what ran before any
     * task. */
    ARCPROF_THREAD_TASK = 8,
    ARCPROF_THREAD_IDLE = 16,
    ARCPROF_THREAD_INTERRUPT = 32,
    ARCPROF_THREAD_KINDS = 56,

    /* How firmware was sampled. The analyzer takes all but the first from a TASK_TREE block. */
    ARCPROF_RUN_DITHERED = 64,       /* the time between samples varied at random */
    ARCPROF_RUN_TABLE_MISSING = 128, /* the unwind table was not filled in */
    ARCPROF_RUN_TABLE_STALE = 256,   /* it was made for other code */
    ARCPROF_RUN_TREE_FULL = 512,
    ARCPROF_RUN_UNBOUNDED = 1024,     /* some samples were on stacks of unknown bounds */
    ARCPROF_RUN_TICKS_COUNTED = 2048, /* so lockstep with the scheduler would have shown */
    ARCPROF_RUN_SAMPLING_FLAGS = 4032,

    /* Some calls of these arcs' callees may be missing, or be counted for the wrong caller. */
    ARCPROF_ARCS_INCOMPLETE = 2,
};

struct arcprof_block {
    uint32_t size; /* with this header; a multiple of 4 */
    uint16_t type;
    uint16_t flags;
};

/* Several RUN blocks add up, but for stack_bytes and buffer_needed (the largest) and start_ns (the
 * earliest). */
struct arcprof_run_block {
    struct arcprof_block block;
    uint64_t lost_calls;
    uint32_t lost_samples;
    uint32_t stack_bytes; /* from a stack's top down to the lowest stack pointer sampled */
    /* What pooling samples in a full firmware table has added to the variance of the counts, in
     * samples squared. */
    uint64_t bin_variance;
    uint64_t start_ns; /* since 1970; 0 if unknown */
    uint64_t elapsed_ns;
    /* Since version 2: the CPU time that the program left out, by pausing or resetting. */
    uint64_t paused_ns;
    /* Since version 2: what the analyzer made of a LOG block. The characters that firmware printed,
     * the time that samples saw this take, and the size of buffer that has room for every arc. */
    uint64_t output_characters, output_ns, buffer_needed;
    /* Since version 2: firmware's samples that masked interrupts delayed. It takes the code to tell
     * which they are, so this is stored along with the names. */
    uint64_t delayed_samples;
    /* Since version 2: the part of `elapsed_ns` in which the recorder watched the threads wait. */
    uint64_t watched_ns;
};

/* A loaded executable or library. A run-time address is looked up among the modules of its
 * thread's `space`, then among those of space 0, which every process of the run has. Forked
 * processes that load different libraries at one address use different spaces. In an arena with
 * no range at all (firmware), every address belongs to the executable. */
struct arcprof_module_block {
    struct arcprof_block block;
    uint16_t build_id_size;
    uint16_t path_size;
    uint32_t space;
    uint64_t start, end; /* run-time addresses */
    uint64_t bias;       /* run-time address minus link-time address */
    /* The build id follows, then the path without a NUL. */
};

/* The threads, one after another, that used one set of tables. */
struct arcprof_thread_block {
    struct arcprof_block block;
    uint32_t id; /* from 1; a table of thread 0 belongs to no thread and to space 0 */
    uint32_t space;
    uint32_t process; /* 0 for the first process of the run; forked ones count up */
    uint32_t pid;     /* 0 if several processes used these tables */
    uint64_t start;   /* inside the start function; 0 if unknown or a main thread */
    uint64_t threads;
    uint64_t cpu_ns;
    uint64_t samples;                      /* interrupts taken; one may carry a weight above 1 */
    uint32_t rate;                         /* weight per second of this thread's frames */
    uint32_t start_module, program_module; /* if ARCPROF_RESOLVED */
    uint32_t tid;  /* the kernel's id of the thread; 0 for a pool, and in version 1 */
    char name[16]; /* NUL-padded */
    /* Version 1 ends here. In its live files the runtime's private data follows. */
    uint32_t number; /* the thread's ordinal in its process, from 1; 0 for a pool of threads */
    uint32_t rank;   /* the MPI rank of its process plus 1; 0 if it has none */
    /* Two parts of `samples` that may be biased. Both were taken at the kernel's tick because perf
     * events were unavailable: while the thread's wake-ups kept step with the tick, and in the
     * first milliseconds of a short thread or process on a busy machine. */
    uint64_t in_step_samples, busy_start_samples;
    uint64_t wait_samples; /* if ARCPROF_RESOLVED: how often the recorder found it blocked */
};

/* The sample that used the most of the stack of a task or an interrupt. */
struct arcprof_deepest_stack_block {
    struct arcprof_block block;
    uint32_t thread;      /* an id */
    uint32_t bytes, size; /* in use, and in all */
    uint32_t reserved;
    /* Names the sample's frame, however frames are numbered: from 0, each frame of its stack,
     * outermost first, makes it (path ^ address) * ARCPROF_PATH_MULTIPLIER + 1. */
    uint64_t path;
};
#define ARCPROF_PATH_MULTIPLIER UINT64_C(0x9E3779B97F4A7C15)

/* The head of every block of entries. The entries fill the rest of the block. */
struct arcprof_table_block {
    struct arcprof_block block;
    uint8_t address_size, count_size, entry_size;
    uint8_t shift;     /* BINS: a bin covers 2^shift bytes */
    uint32_t owner;    /* ARCS, FRAMES: a thread's id. BINS: samples per second */
    uint32_t first;    /* FRAMES: the number of the first entry among its thread's frames */
    uint32_t capacity; /* the runtime's own: readers ignore it and the two fields below */
    uint32_t used, limit;
};

/* An ARCS entry is the return address into the caller, an address inside the callee, a count,
 * and if ARCPROF_RESOLVED a u32 module for each address. It is empty while the callee is 0.
 * Entries for one arc add up.
 *
 * A BINS entry is any address in the bin, then a count. It is empty while the count is 0. The
 * bin starts at that address with its low `shift` bits cleared. Entries for one bin add up.
 *
 * A BASIC_BLOCKS entry is an address in the executable, then a count. */

/* A FRAMES entry: one node of a thread's tree of sampled stacks. Frames are numbered from 1. */
struct arcprof_frame {
    /* Inside the instruction: the sampled PC, a return address less 1, or a mark. Stored last;
     * 0 while the entry is empty. */
    uint64_t address;
    uint64_t weight; /* of the samples whose stack ends here */
    uint32_t parent; /* a lower number; 0 for an outermost frame */
    uint32_t module; /* if ARCPROF_RESOLVED */
};

/* Addresses of frames that stand for no code. Each is an outermost frame, except that a cut may lie
 * in the middle of one of firmware's stacks, and a wait is the innermost frame of its stack. */
enum arcprof_mark {
    ARCPROF_MARK_CUT = 1, /* parent of a stack whose outer frames are missing */
    /* CPU time that no sample saw, for no particular cause: the starts and ends of threads, and
     * threads shorter than a tick. */
    ARCPROF_MARK_UNSAMPLED = 2,
    ARCPROF_MARK_PROFILER = 3, /* the hook and the rest of the runtime */

    /* CPU time that no sample saw, for a known cause. */
    ARCPROF_MARK_IN_STEP = 4,        /* the thread ran between the ticks, or in step with them */
    ARCPROF_MARK_SIGNAL_BLOCKED = 5, /* the program blocked or took the sampling signal */
    ARCPROF_MARK_KERNEL = 6,         /* kernel time, where sampling it would interrupt waits */
    ARCPROF_MARK_SANDBOXED = 7,      /* the process installed a seccomp filter */
    ARCPROF_MARK_LIMITS = 8,         /* RLIMIT_AS or RLIMIT_SIGPENDING left no room */
    ARCPROF_MARK_STATIC = 9,         /* the program is statically linked */
    ARCPROF_MARK_SET_ID = 10,        /* the program is set-user-id or set-group-id */
    ARCPROF_MARK_OTHER_MACHINE = 11, /* the program is for another instruction set */
    ARCPROF_MARK_NO_LIBC = 12,       /* it does not use the C library, as Go without cgo */
    ARCPROF_MARK_ENVIRONMENT = 13,   /* it was started with a cleared environment */
    ARCPROF_MARK_OTHER_ROOT = 14,    /* it was started in a chroot or container without our files */

    /* The other security state of TrustZone. Files hold the PCs of trustzone_format.h instead. */
    ARCPROF_MARK_SECURE = 15,
    ARCPROF_MARK_NON_SECURE = 16,

    /* CPU time that no sample saw, in a process that was to be sampled from outside. */
    ARCPROF_MARK_KERNEL_REFUSED = 17, /* kernel time, which this user may not sample */
    ARCPROF_MARK_EVENTS_REFUSED = 18, /* this user may open no perf event on the process */

    /* Time that a thread spent off the CPU. The weight of every other frame is CPU time. */
    ARCPROF_MARK_WAIT_LOCK = 19, /* a futex, a semaphore or a file lock */
    ARCPROF_MARK_WAIT_SLEEP = 20,
    ARCPROF_MARK_WAIT_READ = 21,  /* for data or a connection to arrive */
    ARCPROF_MARK_WAIT_WRITE = 22, /* for data or a connection to be taken */
    ARCPROF_MARK_WAIT_POLL = 23,
    ARCPROF_MARK_WAIT_CHILD = 24,
    ARCPROF_MARK_WAIT_DISK = 25, /* a page fault, or flushing a file */
    ARCPROF_MARK_WAIT_SIGNAL = 26,
    ARCPROF_MARK_WAIT_STOPPED = 27, /* by a signal or a debugger */
    ARCPROF_MARK_WAIT_OTHER = 28,
    /* These have no stack. */
    ARCPROF_MARK_WAIT_HIDDEN = 29,   /* the process is another user's, or is not dumpable */
    ARCPROF_MARK_WAIT_UNTRACED = 30, /* a security module, such as Yama, hides its stacks */
    ARCPROF_MARK_WAIT_CPU = 31,      /* the thread was ready to run, but had no CPU */
    ARCPROF_MARK_LIMIT
};

/* True if `mark` stands for CPU time that no sample saw, whether or not the cause is known. */
static inline bool arcprof_mark_is_unsampled(uint64_t mark)
{
    return mark == ARCPROF_MARK_UNSAMPLED ||
           (mark >= ARCPROF_MARK_IN_STEP && mark <= ARCPROF_MARK_OTHER_ROOT) ||
           mark == ARCPROF_MARK_KERNEL_REFUSED || mark == ARCPROF_MARK_EVENTS_REFUSED;
}

static inline bool arcprof_mark_is_wait(uint64_t mark)
{
    return mark >= ARCPROF_MARK_WAIT_LOCK && mark <= ARCPROF_MARK_WAIT_CPU;
}

/* A histogram of the executable with any bin edges (see struct gmon_histogram). Pairs of u64
 * follow: a bin's number and its count. */
struct arcprof_histogram_block {
    struct arcprof_block block;
    uint64_t low, high, bin_count;
    uint64_t numerator, denominator;
    uint32_t granule, rate;
    char unit[15], abbreviation;
};

/* The state of firmware's output on a console. The bits that gmon_lost_arc_bit() counts fill the
 * rest of the block, and one is set for each arc that lost a call. */
struct arcprof_log_block {
    struct arcprof_block block;
    uint64_t drained_calls; /* that have left the table of arcs for the console */
    uint32_t characters;    /* printed */
    uint32_t samples;       /* that found the firmware printing */
    uint32_t buffer_size;
    uint32_t dumps; /* begun */
};

/* The runs of one timed region, in cycles. Entries of 4 bytes follow, or of 8 if ARCPROF_RESOLVED.
 * Each has a bucket in its low ARCPROF_TIMING_BUCKET_BITS bits, and above them a number of runs
 * that fell into it. Entries for one bucket add up. */
struct arcprof_timing_block {
    struct arcprof_block block;
    char name[32]; /* NUL-padded */
    uint32_t hz;   /* cycles in a second */
    uint32_t key;  /* the runtime's own */
    uint64_t count, total;
    uint32_t longest;
    uint32_t floor; /* the buckets below this one may lack runs */
};

#define ARCPROF_TIMING_BUCKET_BITS 8

/* Each power of two from 8 on is split into 8 buckets. */
static inline uint32_t arcprof_timing_bucket(uint32_t cycles)
{
    uint32_t bucket = 0;
    for (; cycles >= 16; cycles >>= 1)
        bucket += 8;
    return bucket + cycles;
}

/* `count` strings follow, each with a NUL at its end. Strings are numbered from 1, in stream order
 * through all STRINGS blocks. The entries of the tables of stored names refer to them by number;
 * gmon/model/names.c lists the columns of those entries. */
struct arcprof_strings_block {
    struct arcprof_block block;
    uint32_t count;
};

/* Says which names are stored for a module. */
struct arcprof_named_module_block {
    struct arcprof_block block;
    uint32_t module;
    uint32_t names;   /* enum gmon_names_flag */
    uint32_t machine; /* the ELF e_machine; 0 if unknown */
};

#endif
