/* Finds the dumps in a console log. Each kind of dump has a scanner, and each line is offered to
 * the scanners in turn: in lower case, without escape sequences or control characters, and ending
 * in a NUL. */
#ifndef GMON_READ_LOG_SCAN_H
#define GMON_READ_LOG_SCAN_H

#include "gmon/read/bsd_header.h"
#include "gmon/read/formats.h"
#include "gmon/read/frame.h"

struct log_dump {
    const char *format; /* a static name */
    size_t first_line, last_line;
    GByteArray *bytes;
    /* The first `drained_size` bytes of `drained`, if it is set, belong at `drained_at`. */
    GByteArray *drained;
    guint drained_size, drained_at;
    char *fault;     /* "line N: what is wrong"; NULL if the dump is whole */
    bool may_be_cut; /* Nothing in the log shows that the dump ended here. */

    /* With frames, `bytes` and `drained` are stores of frames (see frame.h), and a dump with a
     * fault may still be of use. `run` counts the runs in the log, and `number` a run's dumps. */
    bool has_frames;
    uint32_t run, number;
};

struct version_1_channel {
    uint32_t lines, check;
    size_t garbled_line; /* the first since the channel's last good line; 0 if none */
};

/* The start of a frame that failed its checksum. Its rest may follow on later lines. */
struct broken_frame {
    unsigned lines_to_wait; /* 0 once it has been mended or given up */
    char kind;              /* 0 if the line broke before its kind */
    /* The line from the checksum on, which may end in another task's text. */
    char start[GMON_FRAME_MAX_LINE + 1];
    /* The digits of `start`, and then the last word of each line since. */
    char unwrapped[GMON_FRAME_MAX_LINE + 1];
};

struct log_scan {
    GPtrArray *dumps; /* struct log_dump, in any order */
    size_t line;      /* from 1 */

    /* A scanner's `dump` is the one that it is in the middle of, or NULL. */
    struct version_1_scanner {
        struct log_dump *dump, *drained;
        struct version_1_channel dump_channel, drained_channel;
    } version_1;
    struct frames_scanner {
        struct log_dump *dump;
        uint32_t run, dump_number;
        uint64_t next_frame;
        GByteArray *calls;                     /* the run's CALLS frames; NULL if it has none */
        uint64_t last_calls_before, calls_end; /* the calls before and after the last of those */
        size_t last_dump_line, last_calls_line;
        struct frame_digits last; /* the last frame that was taken */
        struct broken_frame broken;
        unsigned unmended; /* broken frames that were not mended, less those that were */
    } frames;
    struct nuttx_scanner {
        struct log_dump *dump;
        uint64_t block; /* the offset from which rows count */
        bool has_blocks, named_gmon;
        bool followed; /* Some other line has followed the dump's last one. */
    } nuttx;
    struct nuclei_scanner {
        struct log_dump *dump;
        size_t prefix_size, prefix_letters; /* of what stands before the dump's first digits */
    } nuclei;
};

struct log_scanner {
    /* Returns true if the line is surely of this scanner's kind, so that no other need see it. */
    bool (*line)(struct log_scan *scan, const char *text);
    void (*finish)(struct log_scan *scan); /* at the end of the log; frees what it kept */
    bool (*ends_dump)(const char *text);   /* true for a line that completes a dump */
};

extern const struct log_scanner log_frames, log_version_1, log_nuttx, log_nuclei;

/* Whether NuttX's hexdump could have printed this line. */
bool log_is_nuttx_row(const char *text);

/* A dump that starts at the current line. log_dump_open() also hands it to `scan`. */
struct log_dump *log_dump_new(const struct log_scan *scan, const char *format);
void log_dump_free(struct log_dump *dump);
struct log_dump *log_dump_open(struct log_scan *scan, const char *format);

/* Records a fault, unless the dump has one already. */
void log_dump_fail(struct log_dump *dump, size_t line, const char *format, ...) G_GNUC_PRINTF(3, 4);

static inline size_t log_hex_run(const char *text)
{
    size_t digits = 0;
    while (g_ascii_isxdigit(text[digits]))
        digits++;
    return digits;
}

/* Returns the value of up to 16 lower-case hex digits, which the caller has checked. */
static inline uint64_t log_hex_value(const char *text, size_t digits)
{
    uint64_t value = 0;
    for (size_t i = 0; i < digits; i++)
        value = value << 4 | (unsigned)(text[i] <= '9' ? text[i] - '0' : text[i] - 'a' + 10);
    return value;
}

/* Loads the dump's 4.4BSD header. Returns false if it has none, or too few bytes so far. */
bool log_dump_bsd_header(const struct log_dump *dump, struct bsd_header *header);
/* Fails the dump unless it is a 4.4BSD gmon.out that ends after a whole record. */
void log_dump_check_bsd(struct log_dump *dump);

#endif
