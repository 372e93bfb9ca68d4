/* Turns sorted samples into histogram records. Freestanding. */
#include "gmon/format/writer.h"

enum {
    /* Bins are widened to keep a single histogram within this many of them. */
    USUAL_BINS = 1 << 19,
    /* Past this many empty bins, a record of its own is smaller than the zeros. */
    MAX_GAP = 32,
};

/* Steps through the bins that hold samples. `index` and `count` describe the last one reached. */
struct bin_walk {
    const struct arcprof_sample *next, *end;
    uint64_t origin;
    unsigned shift;
    uint64_t index, count;
};

static struct bin_walk start_walk(const struct arcprof_sample *samples, size_t count,
                                  uint64_t origin, unsigned shift)
{
    return (struct bin_walk){samples, count ? samples + count : samples, origin, shift, 0, 0};
}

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
        uint64_t room = UINT64_MAX - walk->count, count = walk->next++->count;
        walk->count += count < room ? count : room;
    }
    return true;
}

static uint64_t largest_count(struct bin_walk walk)
{
    uint64_t largest = 0;
    while (next_bin(&walk))
        largest = walk.count > largest ? walk.count : largest;
    return largest;
}

uint64_t arcprof_largest_bin(const struct arcprof_sample *samples, size_t count, unsigned shift)
{
    return largest_count(start_walk(samples, count, 0, shift));
}

uint64_t arcprof_last_bin(const struct arcprof_sample *samples, size_t count, unsigned shift)
{
    return count ? (samples[count - 1].address >> shift) - (samples[0].address >> shift) : 0;
}

static void write_empty_bins(struct arcprof_writer *writer, uint64_t count)
{
    enum { AT_ONCE = 256 };
    static const uint16_t zeros[AT_ONCE];
    while (count > 0) {
        size_t part = count < AT_ONCE ? (size_t)count : AT_ONCE;
        writer->sink(writer->context, zeros, part * sizeof zeros[0]);
        count -= part;
    }
}

/* Writes one record, which holds as much as it can of each count beyond `base`. */
static void write_record(struct arcprof_writer *writer, const struct arcprof_bin_layout *layout,
                         struct bin_walk walk, uint64_t base)
{
    arcprof_write_histogram_head(writer, layout->low, layout->high, layout->bin_count, layout->rate,
                                 layout->unit ? layout->unit : ARCPROF_SECONDS);
    uint64_t written = 0;
    while (next_bin(&walk)) {
        uint64_t left = walk.count > base ? walk.count - base : 0;
        write_empty_bins(writer, walk.index - written);
        arcprof_write_uint(writer, left < UINT16_MAX ? left : UINT16_MAX, 2);
        written = walk.index + 1;
    }
    write_empty_bins(writer, layout->bin_count - written);
}

/* The overflow goes first, so that a reader that keeps only the last record sees every bin. */
void arcprof_write_histogram(struct arcprof_writer *writer, const struct arcprof_bin_layout *layout,
                             const struct arcprof_sample *samples, size_t count)
{
    struct bin_walk walk = start_walk(samples, count, layout->origin, layout->shift);
    uint64_t largest = largest_count(walk);
    largest = largest < ARCPROF_MAX_BIN_COUNT ? largest : ARCPROF_MAX_BIN_COUNT;
    for (uint64_t base = UINT16_MAX; base < largest; base += UINT16_MAX)
        write_record(writer, layout, walk, base);
    write_record(writer, layout, walk, 0);
}

bool arcprof_choose_single_width(const struct arcprof_sample *samples, size_t count,
                                 unsigned *shift)
{
    bool found = false;
    for (unsigned wider = *shift, first = *shift; wider == first || wider <= GMON_MAX_BIN_SHIFT;
         wider++) {
        uint64_t last_bin = arcprof_last_bin(samples, count, wider);
        if (last_bin >= ARCPROF_MAX_SINGLE_BINS)
            continue;
        if (arcprof_largest_bin(samples, count, wider) > UINT16_MAX)
            break;
        found = true;
        *shift = wider;
        if (last_bin < USUAL_BINS)
            break;
    }
    return found;
}

/* True if the records that one range needs for its large counts take little room together. */
static bool repeats_are_cheap(const struct arcprof_sample *samples, size_t count, unsigned shift)
{
    uint64_t repeats = (arcprof_largest_bin(samples, count, shift) >> 16) + 1;
    return arcprof_last_bin(samples, count, shift) < USUAL_BINS / repeats;
}

/* Steps over bins that are near each other. A bin whose count needs repeated records is a cluster
 * by itself, so that its neighbours are not repeated with it. */
static void walk_cluster(struct bin_walk *walk)
{
    next_bin(walk);
    struct bin_walk ahead = *walk;
    while (walk->count <= UINT16_MAX && next_bin(&ahead) && ahead.count <= UINT16_MAX &&
           ahead.index - walk->index <= MAX_GAP)
        *walk = ahead;
}

/* Writes a histogram from the bin of the first sample to that of the last. */
static void write_range(struct arcprof_writer *writer, struct arcprof_bin_layout layout,
                        const struct arcprof_sample *samples, size_t count)
{
    uint64_t top = writer->target.word_size == 8 ? UINT64_MAX : UINT32_MAX;
    uint64_t first = count ? samples[0].address >> layout.shift : 0;
    uint64_t last = first + arcprof_last_bin(samples, count, layout.shift);
    layout.low = layout.origin = first << layout.shift;
    layout.high = last < top >> layout.shift ? (last + 1) << layout.shift : top;
    layout.bin_count = (uint32_t)(last - first + 1);
    arcprof_write_histogram(writer, &layout, samples, count);
}

void arcprof_write_samples(struct arcprof_writer *writer, const struct arcprof_sample *samples,
                           size_t count, unsigned shift, uint32_t rate, const char *unit)
{
    bool one_range = arcprof_choose_single_width(samples, count, &shift) ||
                     repeats_are_cheap(samples, count, shift);
    struct arcprof_bin_layout layout = {.rate = rate, .shift = shift, .unit = unit};
    if (one_range) {
        write_range(writer, layout, samples, count);
        return;
    }
    for (struct bin_walk walk = start_walk(samples, count, 0, shift); walk.next != walk.end;) {
        const struct arcprof_sample *first = walk.next;
        walk_cluster(&walk);
        write_range(writer, layout, first, (size_t)(walk.next - first));
    }
}
