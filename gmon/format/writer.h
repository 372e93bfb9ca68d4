/* Writes gmon.out records to a sink, for both runtimes and the analyzer. Freestanding.
 * Nothing here fails: a sink remembers its own errors. */
#ifndef GMON_WRITER_H
#define GMON_WRITER_H

#include "gmon/format/arena_format.h"
#include "gmon/format/gmon_format.h"

#include <stddef.h>

/* Firmware writes only for its own processor. To save flash, its values are single words and its
 * target is a constant, so it leaves the writer's `target` unset. */
#ifdef __linux__
typedef uint64_t arcprof_value;
#define ARCPROF_WRITER_TARGET(writer) ((writer)->target)
#else
typedef uintptr_t arcprof_value;
#define ARCPROF_WRITER_TARGET(writer)                                                              \
    ((struct gmon_target){sizeof(uintptr_t), __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__})
#endif

#define ARCPROF_MAX_ARC_RECORD (1 + 2 * sizeof(arcprof_value) + 4)

/* Set the first three fields and zero the rest. The sink gets one record or less at a time. */
struct arcprof_writer {
    void (*sink)(void *context, const void *bytes, size_t size);
    void *context;
    struct gmon_target target;
    uint8_t carrier_size, carrier[ARCPROF_MAX_ARC_RECORD]; /* the record that is being filled */
    uint16_t adler_low, adler_high;
};

/* A value too large for its field is split over repeated records, which readers add up, but over
 * no more than this many. The largest values that fit follow. */
#define ARCPROF_MAX_REPEATS 65536
#define ARCPROF_MAX_ARC_COUNT ((uint64_t)INT32_MAX * ARCPROF_MAX_REPEATS)
#define ARCPROF_MAX_BIN_COUNT ((uint64_t)UINT16_MAX * ARCPROF_MAX_REPEATS)

/* Stores the low `size` bytes of `value` and returns the position after them. */
uint8_t *arcprof_store_uint(uint8_t *out, arcprof_value value, size_t size, bool big_endian);

void arcprof_write_uint(struct arcprof_writer *writer, arcprof_value value, size_t size);
void arcprof_write_header(struct arcprof_writer *writer);
void arcprof_write_arc(struct arcprof_writer *writer, arcprof_value caller, arcprof_value callee,
                       arcprof_value count);

#define ARCPROF_SECONDS "seconds\0\0\0\0\0\0\0\0s"

/* `unit` is the unit's name and abbreviation as they stand in the record, as in ARCPROF_SECONDS.
 * The caller then writes `bin_count` integers of 2 bytes. */
void arcprof_write_histogram_head(struct arcprof_writer *writer, arcprof_value low,
                                  arcprof_value high, uint32_t bin_count, uint32_t rate,
                                  const char *unit);

/* A file has at most one carrier stream. Standard records may be written while it is open: open it
 * before the arcs and close it last, and a reader can tell a file that was cut between records. */
void arcprof_stream_begin(struct arcprof_writer *writer, unsigned flags);
void arcprof_stream_bytes(struct arcprof_writer *writer, const void *bytes, size_t size);
void arcprof_stream_uint(struct arcprof_writer *writer, arcprof_value value, size_t size);
void arcprof_stream_end(struct arcprof_writer *writer);

struct arcprof_sample {
    uint64_t address, count;
};

/* A histogram record, and how samples fall into it: in bin (address - origin) >> shift. */
struct arcprof_bin_layout {
    uint64_t low, high, origin;
    uint32_t bin_count, rate;
    unsigned shift;
    const char *unit; /* NULL for seconds */
};

/* The functions below take samples that are sorted by address. */

/* Writes one histogram. Its record is repeated if a count does not fit in 16 bits. */
void arcprof_write_histogram(struct arcprof_writer *writer, const struct arcprof_bin_layout *layout,
                             const struct arcprof_sample *samples, size_t count);

/* With bins of 2^shift bytes: the largest count, and the index of the last sample's bin when that
 * of the first is 0. */
uint64_t arcprof_largest_bin(const struct arcprof_sample *samples, size_t count, unsigned shift);
uint64_t arcprof_last_bin(const struct arcprof_sample *samples, size_t count, unsigned shift);

/* The most bins that a histogram is given so as to be the only one. They take 16 MiB. */
#define ARCPROF_MAX_SINGLE_BINS (1 << 23)

/* True if a single record can hold all of the samples, with bins of 2^shift bytes or widened as far
 * as GMON_MAX_BIN_SHIFT. It then sets `shift` to the width that suits it. */
bool arcprof_choose_single_width(const struct arcprof_sample *samples, size_t count,
                                 unsigned *shift);

/* Writes the samples as a single record over the sampled range if that is possible, because Eclipse
 * keeps only a file's last histogram. Otherwise the bins have 2^shift bytes, and there are several
 * records. With no samples it writes one empty bin, since gprof prints no flat profile without a
 * histogram. */
void arcprof_write_samples(struct arcprof_writer *writer, const struct arcprof_sample *samples,
                           size_t count, unsigned shift, uint32_t rate, const char *unit);

#endif
