/* Turns sorted samples into histogram records. Freestanding. */
#include "gmon/format/writer.h"

enum {
    MAX_SINGLE_HISTOGRAM = 1 << 20,
    /* Past this many empty bins, a record of its own is smaller than the zeros. */
    MAX_GAP = 32,
};

struct bin_walk {
    const struct arcprof_sample *next, *end;
    uint64_t origin;
    unsigned shift;
    uint64_t index, count;
};

static uint64_t bin_of_next(const struct bin_walk *walk)
{
    return (walk->next->address - walk->origin) >> walk->shift;
}

static bool next_bin(struct bin_walk *walk)
{
    if (walk->next == walk->end)
        return false;
    walk->index = bin_of_next(walk);
    for (walk->count = 0; walk->next != walk->end && bin_of_next(walk) == walk->index;) {
        uint64_t room = ARCPROF_MAX_BIN_COUNT - walk->count, count = walk->next++->count;
        walk->count += count < room ? count : room;
    }
    return true;
}

static void write_empty_bins(struct arcprof_writer *writer, uint64_t count)
{
    static const uint16_t zeros[32];
    while (count > 0) {
        size_t part = count < 32 ? (size_t)count : 32;
        writer->sink(writer->context, zeros, part * sizeof zeros[0]);
        count -= part;
    }
}

void arcprof_write_histogram(struct arcprof_writer *writer, const struct arcprof_bin_layout *layout,
                             const struct arcprof_sample *samples, size_t count)
{
    bool more = true;
    for (uint64_t spent = 0; more; spent += UINT16_MAX) {
        arcprof_write_histogram_head(writer, layout->low, layout->high, layout->bin_count,
                                     layout->rate, layout->unit);
        struct bin_walk walk = {
            samples, count ? samples + count : samples, layout->origin, layout->shift, 0, 0};
        uint64_t written = 0;
        more = false;
        while (next_bin(&walk)) {
            uint64_t left = walk.count > spent ? walk.count - spent : 0;
            write_empty_bins(writer, walk.index - written);
            arcprof_write_uint(writer, left < UINT16_MAX ? left : UINT16_MAX, 2);
            written = walk.index + 1;
            more |= left > UINT16_MAX;
        }
        write_empty_bins(writer, layout->bin_count - written);
    }
}

static bool fits_one_histogram(struct bin_walk walk)
{
    uint64_t first = bin_of_next(&walk), largest = 0;
    while (next_bin(&walk))
        largest = walk.count > largest ? walk.count : largest;
    uint64_t last = walk.index - first, repeats = (largest >> 16) + 1;
    return last < MAX_SINGLE_HISTOGRAM && (last + 1) * 2 * repeats <= MAX_SINGLE_HISTOGRAM;
}

/* A bin that needs repeats stands alone, so that its neighbours are not repeated with it. */
static void walk_cluster(struct bin_walk *walk)
{
    next_bin(walk);
    struct bin_walk ahead = *walk;
    while (walk->count <= UINT16_MAX && next_bin(&ahead) && ahead.count <= UINT16_MAX &&
           ahead.index - walk->index <= MAX_GAP)
        *walk = ahead;
}

void arcprof_write_samples(struct arcprof_writer *writer, const struct arcprof_sample *samples,
                           size_t count, unsigned shift, uint32_t rate, const char *unit)
{
    struct arcprof_bin_layout layout = {0, (uint64_t)1 << shift, 0, 1, rate, shift, unit};
    if (count == 0) {
        arcprof_write_histogram(writer, &layout, samples, 0);
        return;
    }
    struct bin_walk walk = {samples, samples + count, 0, shift, 0, 0};
    bool single = fits_one_histogram(walk);
    while (walk.next != walk.end) {
        const struct arcprof_sample *first = walk.next;
        uint64_t first_bin = bin_of_next(&walk);
        do
            walk_cluster(&walk);
        while (single && walk.next != walk.end);
        uint64_t top = writer->target.word_size == 8 ? UINT64_MAX : UINT32_MAX;
        layout.low = layout.origin = first_bin << shift;
        layout.high = walk.index < top >> shift ? (walk.index + 1) << shift : top;
        layout.bin_count = (uint32_t)(walk.index - first_bin + 1);
        arcprof_write_histogram(writer, &layout, first, (size_t)(walk.next - first));
    }
}
