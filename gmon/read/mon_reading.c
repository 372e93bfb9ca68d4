#include "gmon/read/mon_reading.h"

#include "gmon/format/mon_format.h"
#include "gmon/model/histogram.h"

#include <inttypes.h>

/* No program has this many functions, so a header that claims more is not a mon.out's. */
#define MAX_CALL_RECORDS (1u << 24)
/* How far a range that ends at `etext` may pass the code, once it is rounded up. */
#define END_ROUNDING 64

struct header {
    uint64_t low, high, call_count;
    uint64_t bin_count, scale, stack_bytes; /* stored by Coherent alone */
};

static size_t count_size(const struct mon_reading *reading)
{
    return MAX(reading->target.word_size, 4);
}

static bool reject(struct mon_reading *reading, const struct gmon_cursor *cursor, const char *why)
{
    reading->fit = MON_NO_FIT;
    gmon_fail(&reading->problem, GMON_ERROR_INPUT, "%s: %s; it is damaged or no mon.out",
              cursor->path, why);
    return false;
}

static bool read_unix_header(struct mon_reading *reading, struct gmon_cursor *cursor,
                             struct header *header)
{
    size_t word = reading->target.word_size;
    const uint8_t *bytes = gmon_cursor_take(cursor, 3, word, "the header", &reading->problem);
    if (!bytes)
        return false;
    header->low = gmon_load_uint(bytes, word, cursor->big_endian);
    header->high = gmon_load_uint(bytes + word, word, cursor->big_endian);
    header->call_count = gmon_load_uint(bytes + 2 * word, word, cursor->big_endian);
    if (header->low >= header->high)
        return reject(reading, cursor, "the range of addresses is empty");
    if (header->call_count > MAX_CALL_RECORDS)
        return reject(reading, cursor, "the header claims over 16 million call records");
    return true;
}

/* Three u16, then three aligned words: the first address, the lowest and highest stack pointer. */
static bool read_coherent_header(struct mon_reading *reading, struct gmon_cursor *cursor,
                                 struct header *header)
{
    size_t word = reading->target.word_size, words_at = word == 2 ? 6 : 8;
    const uint8_t *bytes =
        gmon_cursor_take(cursor, 1, words_at + 3 * word, "the header", &reading->problem);
    if (!bytes)
        return false;
    header->bin_count = gmon_load_uint(bytes, 2, false);
    header->scale = gmon_load_uint(bytes + 2, 2, false);
    header->call_count = gmon_load_uint(bytes + 4, 2, false);
    header->low = gmon_load_uint(bytes + words_at, word, false);
    uint64_t low_sp = gmon_load_uint(bytes + words_at + word, word, false);
    uint64_t high_sp = gmon_load_uint(bytes + words_at + 2 * word, word, false);
    header->stack_bytes = high_sp > low_sp ? high_sp - low_sp : 0;
    /* The field has 16 bits, so Coherent stores 0x8000 and 0x10000 as 0x7fff and 0xffff. */
    if ((header->scale & 0xfff) == 0xfff)
        header->scale++;
    return header->scale != 0 || reject(reading, cursor, "the scale in the header is 0");
}

static bool read_calls(struct mon_reading *reading, struct gmon_cursor *cursor, uint64_t count)
{
    size_t word = reading->target.word_size, size = word + count_size(reading);
    const uint8_t *record = cursor->data + cursor->pos;
    size_t present = MIN(count, gmon_cursor_left(cursor) / size);
    for (size_t i = 0; i < present; i++, record += size) {
        struct gmon_arc arc = {
            .callee = gmon_load_uint(record, word, cursor->big_endian),
            .count = gmon_load_uint(record + word, size - word, cursor->big_endian),
            .caller_module = GMON_MODULE_MARK,
            .thread = GMON_NONE,
        };
        if (reading->variant == MON_V7) /* a PDP-11 stores the high half first */
            arc.count = (arc.count & 0xffff) << 16 | arc.count >> 16;
        if (arc.callee != 0 || arc.count != 0)
            g_array_append_val(reading->profile->arcs, arc);
    }
    reading->profile->source.arc_records = reading->profile->arcs->len;
    return gmon_cursor_take(cursor, count, size, "the table of calls", &reading->problem) != NULL;
}

/* What each system's monitor() passed to profil(). V7 and System V stop at two bytes a bin. */
static uint64_t unix_scale(enum mon_variant variant, uint64_t bin_count, uint64_t code_bytes)
{
    if (variant == MON_V9 && code_bytes > 0)
        return gmon_mon_scale(bin_count, code_bytes);
    uint64_t words = code_bytes / 2 + (variant == MON_SYSV ? code_bytes % 2 : 0);
    if (bin_count >= words)
        return GMON_MON_FULL_SCALE;
    uint64_t scale = bin_count * GMON_MON_FULL_SCALE / words;
    return variant == MON_V7 ? scale & ~(uint64_t)1 : scale;
}

static bool read_bins(struct mon_reading *reading, struct gmon_cursor *cursor,
                      const struct header *header, uint32_t rate)
{
    bool coherent = mon_is_coherent(reading->variant);
    struct gmon_histogram shape = gmon_histogram_shape(0, 0, 0, rate ? rate : GMON_MON_RATE);
    shape.low = header->low;
    shape.granule = coherent ? 1 : 2;
    shape.numerator = 2 * GMON_MON_FULL_SCALE / shape.granule;
    /* An odd last byte counts as a bin, so that the file is reported as cut short. */
    shape.bin_count = (gmon_cursor_left(cursor) + 1) / GMON_MON_BIN_SIZE;
    /* Coherent's count has 16 bits, and wraps in a large program. */
    if (coherent && (uint16_t)shape.bin_count != header->bin_count)
        shape.bin_count = header->bin_count;
    if (shape.bin_count == 0)
        return true;
    shape.denominator =
        coherent ? header->scale
                 : unix_scale(reading->variant, shape.bin_count, header->high - header->low);
    if (shape.denominator == 0)
        return reject(reading, cursor, "there are too few bins for the range of addresses");
    shape.high = gmon_histogram_edge(&shape, shape.bin_count);

    struct gmon_histogram *histogram = gmon_histogram_append(reading->profile, &shape);
    reading->profile->source.histogram_records = 1;
    if (gmon_histogram_read(histogram, cursor, GMON_MON_BIN_SIZE, &reading->problem))
        return true;
    /* In these layouts the width of a bin follows from their number, so a cut file's are
     * useless. */
    if (!coherent)
        g_array_set_size(histogram->bins, 0);
    return false;
}

struct range {
    uint64_t start, end;
};

static bool overlap(struct range a, struct range b)
{
    return a.start < b.end && b.start < a.end;
}

static bool most_ticks_are_in(const struct gmon_profile *profile, struct range range)
{
    if (profile->histograms->len == 0)
        return true;
    const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, 0);
    uint64_t inside = 0, outside = 0;
    for (guint i = 0; i < histogram->bins->len; i++) {
        const struct gmon_bin *bin = GMON_BIN(histogram, i);
        struct range bytes = {gmon_histogram_edge(histogram, bin->index),
                              gmon_histogram_edge(histogram, bin->index + 1)};
        *(overlap(bytes, range) ? &inside : &outside) += bin->count;
    }
    return inside >= outside;
}

static bool calls_are_in(const struct gmon_profile *profile, struct range one, struct range other)
{
    for (guint i = 0; i < profile->arcs->len; i++) {
        struct range callee = {GMON_ARC(profile, i)->callee, GMON_ARC(profile, i)->callee + 1};
        if (!overlap(callee, one) && !overlap(callee, other))
            return false;
    }
    return true;
}

/* True if the addresses could be those of the executable. The `stated` range may cover part of the
 * code or more than the code, and calls may be counted outside it. */
static bool suits_code(const struct mon_reading *reading, struct range stated,
                       const struct gmon_read_options *options)
{
    struct range code = {options->code_start, options->code_end};
    /* Almost any six bytes make a V7 header, so unless it was asked for it gets a stricter test. */
    bool strict = reading->variant == MON_V7 && !options->mon_variant;
    if (code.end == 0 && !strict)
        return true;
    if (code.end == 0)
        code = stated;
    if (strict && stated.end > code.end + END_ROUNDING)
        return false;
    return (stated.start >= stated.end || overlap(stated, code)) &&
           most_ticks_are_in(reading->profile, code) &&
           calls_are_in(reading->profile, stated, code);
}

void mon_reading_try(struct mon_reading *reading, const struct gmon_input *input)
{
    const struct gmon_read_options *options = input->options;
    struct gmon_cursor cursor = input->cursor;
    cursor.big_endian = reading->target.big_endian;
    reading->profile = gmon_profile_new();
    reading->fit = MON_CUT;

    struct header header = {0};
    if (!(mon_is_coherent(reading->variant) ? read_coherent_header
                                            : read_unix_header)(reading, &cursor, &header))
        return;
    reading->profile->run.stack_bytes = header.stack_bytes;
    bool whole = read_calls(reading, &cursor, header.call_count) &&
                 read_bins(reading, &cursor, &header, options->rate);
    if (reading->fit == MON_NO_FIT)
        return;

    struct range stated = {header.low, header.high};
    if (mon_is_coherent(reading->variant) && reading->profile->histograms->len > 0)
        stated.end = GMON_HISTOGRAM(reading->profile, 0)->high;
    reading->has_calls_in_range =
        reading->profile->arcs->len > 0 && calls_are_in(reading->profile, stated, stated);
    if (!suits_code(reading, stated, options)) {
        reading->fit = whole && options->code_end ? MON_OTHER_PROGRAM : MON_NO_FIT;
        g_clear_error(&reading->problem);
        gmon_fail(&reading->problem, GMON_ERROR_INPUT,
                  "%s: its addresses, from 0x%" PRIx64 " on, are not those of the executable's "
                  "code; name the program that wrote it",
                  cursor.path, header.low);
    } else if (whole) {
        reading->trailing_bytes = gmon_cursor_left(&cursor);
        reading->fit = reading->trailing_bytes ? MON_TRAILING_BYTES : MON_EXACT;
    }
}

void mon_reading_clear(struct mon_reading *reading)
{
    g_clear_pointer(&reading->profile, gmon_profile_free);
    g_clear_error(&reading->problem);
}
