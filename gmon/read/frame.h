/* One frame of gmon/format/frame_format.h: its checksum and its numbers. */
#ifndef GMON_READ_FRAME_H
#define GMON_READ_FRAME_H

#include "gmon/format/frame_format.h"

#include <glib.h>
#include <stdbool.h>

/* The largest arena that a dump may describe, in words of 32 bits. Firmware's is under 8 MiB. */
#define GMON_FRAME_MAX_WORDS (UINT32_C(1) << 22)

/* The kind, and the value of each digit after the checksum. */
struct frame_digits {
    uint8_t kind, size, values[GMON_FRAME_MAX_LINE];
};

struct log_frame {
    enum gmon_frame_kind kind;
    uint64_t calls_before, calls; /* of a CALLS frame: before it, and in it */
    uint32_t dump, number;        /* of any other; a CALLS frame has two halves of a count here */
    uint32_t offset, entry_words; /* of HEADS and ENTRIES */
    size_t count;
    uint64_t numbers[GMON_FRAME_MAX_LINE]; /* those after the fields above */
};

/* The number of digits that `text` starts with. */
size_t frame_digit_run(const char *text);

/* Fills `frame` and `digits` from the `size` characters of `text`, which start with a checksum.
 * Returns false if the checksum is wrong, if the numbers do not suit a frame of this kind, or if
 * they lie beyond the largest arena. */
bool frame_parse(struct log_frame *frame, struct frame_digits *digits, char kind, const char *text,
                 size_t size);

/* Frames that were parsed are kept as digits, which take less memory than their line did. */
void frame_store(GByteArray *store, const struct frame_digits *digits);
/* Decodes the stored frame at `*position` and steps over it. Returns false at `end`. */
bool frame_load(struct log_frame *frame, const GByteArray *store, guint *position, guint end);

#endif
