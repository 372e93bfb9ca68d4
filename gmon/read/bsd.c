/* The two BSD layouts, and the dialects of MinGW and the PSP. */
#include "gmon/model/histogram.h"
#include "gmon/read/bsd_header.h"
#include "gmon/read/formats.h"
#include "gmon/read/records.h"

static bool is_possible(const struct bsd_header *header)
{
    return header->low <= header->high && header->bins_end >= header->size;
}

/* The oldest layout has no marker. A header counts as one if its sizes fit the file, and most of
 * the first arcs call into its range. */
static bool fits_file(const struct gmon_cursor *cursor, const struct bsd_header *header)
{
    size_t word = header->target.word_size, bin_bytes = header->bins_end - header->size;
    if (!is_possible(header) || header->bins_end > cursor->size || bin_bytes == 0 ||
        bin_bytes % 2 != 0 || bin_bytes / 2 > header->high - header->low)
        return false;
    size_t arcs = (cursor->size - header->bins_end) / bsd_arc_size(header), checked = MIN(arcs, 64),
           inside = 0;
    for (size_t i = 0; i < checked; i++) {
        uint64_t callee = gmon_load_uint(cursor->data + header->bins_end + (3 * i + 1) * word, word,
                                         header->target.big_endian);
        inside += callee != 0 && header->low <= callee && callee < header->high;
    }
    return arcs > 0 ? 2 * inside > checked : header->bins_end == cursor->size;
}

static bool is_expected(const struct gmon_input *input, struct gmon_target target)
{
    struct gmon_target expected = input->options->target;
    return expected.word_size == 0 || (MAX(expected.word_size, 4) == target.word_size &&
                                       expected.big_endian == target.big_endian);
}

static bool find_unmarked(const struct gmon_input *input, struct bsd_header *header)
{
    for (size_t i = 0; i < G_N_ELEMENTS(bsd_targets); i++)
        if (bsd_header_load(&input->cursor, bsd_targets[i], false, header) &&
            is_expected(input, bsd_targets[i]) && fits_file(&input->cursor, header))
            return true;
    return false;
}

bool gmon_is_bsd44(const struct gmon_input *input)
{
    struct bsd_header header;
    return bsd_header_find_marked(&input->cursor, &header);
}

bool gmon_is_old_bsd(const struct gmon_input *input)
{
    struct bsd_header header;
    return find_unmarked(input, &header);
}

/* Loads a header of the oldest layout for the executable's target, without checking it against the
 * rest of the file. */
static bool assume_header(const struct gmon_input *input, struct bsd_header *header)
{
    struct gmon_target target = input->options->target;
    target.word_size = MAX(target.word_size, 4);
    return input->options->target.word_size != 0 &&
           bsd_header_load(&input->cursor, target, false, header);
}

bool gmon_starts_like_old_bsd(const struct gmon_input *input)
{
    struct bsd_header header;
    const struct gmon_read_options *options = input->options;
    return assume_header(input, &header) && is_possible(&header) &&
           header.low < options->code_end && header.high > options->code_start &&
           (header.high - header.low) / 4 <= options->code_end - options->code_start + 0x10000 &&
           (header.bins_end - header.size) / 2 <= header.high - header.low;
}

/* The PSP's 32-bit bins take the same bytes as twice as many 16-bit bins would. They are recognized
 * by their upper halves, which are nearly all 0. If all of them are 0, both interpretations give
 * the same result. */
static bool has_32_bit_bins(const struct gmon_cursor *cursor, const struct bsd_header *header)
{
    static const uint8_t zeros[GMON_BSD_SPARE_SIZE];
    size_t bytes = header->bins_end - header->size;
    if (header->target.word_size != 4 || header->target.big_endian || header->rate != 1000 ||
        header->bins_end > cursor->size || bytes % 4 != 0 ||
        bytes - (header->high - header->low) > 4 ||
        memcmp(cursor->data + header->size - sizeof zeros, zeros, sizeof zeros) != 0)
        return false;
    uint64_t lower = 0, upper = 0;
    for (size_t at = header->size; at < header->bins_end; at += 4) {
        lower += gmon_load_uint(cursor->data + at, 2, false);
        upper += gmon_load_uint(cursor->data + at + 2, 2, false);
    }
    return upper > 0 && upper * 256 < lower;
}

static bool read_bins(struct gmon_profile *profile, struct gmon_input *input,
                      const struct bsd_header *header, GError **error)
{
    size_t bin_size = has_32_bit_bins(&input->cursor, header) ? 4 : 2;
    if (bin_size == 4)
        gmon_notice(
            input->notices,
            "%s has the 32-bit bins of the PSP and PS2, where a sample is the last function "
            "entered",
            input->cursor.path);
    uint32_t rate = header->rate ? header->rate : input->options->rate;
    struct gmon_histogram shape = gmon_histogram_shape(header->low, header->high,
                                                       (header->bins_end - header->size) / bin_size,
                                                       rate ? rate : GMON_BSD_RATE);
    if (!gmon_cursor_seek(&input->cursor, header->size, "the bins", error))
        return false;
    profile->source.histogram_records = 1;
    return gmon_histogram_read(gmon_histogram_append(profile, &shape), &input->cursor, bin_size,
                               error) &&
           gmon_cursor_seek(&input->cursor, header->bins_end, "the arcs", error);
}

static bool read_arcs(struct gmon_profile *profile, struct gmon_input *input, GError **error)
{
    struct gmon_cursor *cursor = &input->cursor;
    size_t word = profile->target.word_size;
    enum gmon_executable_kind kind = input->options->executable;
    /* On Win64 a count is 32 bits and 4 bytes of junk. */
    bool may_be_win64 = word == 8 && !cursor->big_endian &&
                        (kind == GMON_EXECUTABLE_PE || kind == GMON_EXECUTABLE_UNKNOWN);
    for (size_t padding = gmon_padding_start(cursor); cursor->pos < padding;) {
        const uint8_t *fields = gmon_cursor_take(cursor, 3, word, "an arc record", error);
        if (!fields)
            return false;
        struct gmon_arc arc = {
            .caller = gmon_load_uint(fields, word, cursor->big_endian),
            .callee = gmon_load_uint(fields + word, word, cursor->big_endian),
            .count = gmon_load_uint(fields + 2 * word, word, cursor->big_endian),
            .thread = GMON_NONE,
        };
        if (may_be_win64 && arc.count > UINT32_MAX) {
            arc.count &= UINT32_MAX;
            if (kind == GMON_EXECUTABLE_UNKNOWN)
                gmon_notice(input->notices, "%s: taking counts as 32 bits and padding, as on Win64",
                            cursor->path);
        }
        g_array_append_val(profile->arcs, arc);
        profile->source.arc_records++;
    }
    gmon_notice_padding(cursor, input->notices);
    return true;
}

bool gmon_read_bsd(struct gmon_profile *profile, struct gmon_input *input, GError **error)
{
    struct bsd_header header;
    if (!bsd_header_find_marked(&input->cursor, &header) && !find_unmarked(input, &header) &&
        !assume_header(input, &header))
        return gmon_cursor_fail(&input->cursor, 0, GMON_ERROR_FORMAT, error,
                                "no BSD header fits the size of the file");
    if (!is_possible(&header))
        return gmon_cursor_fail(&input->cursor, 0, GMON_ERROR_INPUT, error,
                                "the BSD header has an impossible range or size");
    profile->target = header.target;
    profile->source.format = header.marked ? "4.4BSD gmon.out" : "BSD gmon.out";
    input->cursor.big_endian = header.target.big_endian;
    return read_bins(profile, input, &header, error) && read_arcs(profile, input, error);
}
