#include "runtime/firmware/transports/gmon_out.h"

#include "runtime/firmware/port.h"

/* Writes a histogram record of `bin_count` bins of 2^shift bytes from `low`, and repeats it while
 * a count is too large for its 16 bits. */
static void write_histogram(struct arcprof_writer *writer, uintptr_t low, uintptr_t bin_count,
                            unsigned shift)
{
    const struct arcprof_bin_table *table = arcprof_state.bins;
    uintptr_t width = (uintptr_t)1 << shift, high = low + (bin_count << shift), written = 0;
    bool more;
    do {
        more = false;
        arcprof_write_histogram_head(writer, low, high - (high == 0), (uint32_t)bin_count,
                                     table->head.owner, ARCPROF_SECONDS);
        for (uintptr_t start = low; start != high; start += width) {
            uintptr_t count = arcprof_bins_sum(table, start, width);
            count = count > written ? count - written : 0;
            if (count > UINT16_MAX) {
                count = UINT16_MAX;
                more = true;
            }
            arcprof_write_uint(writer, count, 2);
        }
        written += UINT16_MAX;
    } while (more);
}

/* Eclipse keeps only the last histogram record, so there is one if the samples are near enough
 * and the counts fit. Otherwise each bin has a record of its own, which needs no sorting. Returns
 * the number of bins that the carrier stream must hold, which is 0 if the records are exact. */
static uint32_t write_standard_samples(struct arcprof_writer *writer)
{
    const struct arcprof_bin_table *table = arcprof_state.bins;
    const struct arcprof_bin *end = &table->slots[table->head.capacity];
    uintptr_t low = UINTPTR_MAX, last = 0, count_bits = 0;
    uint32_t used = 0;
    for (const struct arcprof_bin *bin = table->slots; bin < end; bin++) {
        if (bin->count) {
            low = bin->address < low ? bin->address : low;
            last = bin->address > last ? bin->address : last;
            count_bits |= bin->count;
            used++;
        }
    }
    /* With no samples this makes one empty bin, without which gprof prints no flat profile. */
    low = (low < last ? low : last) >> GMON_MAX_BIN_SHIFT << GMON_MAX_BIN_SHIFT;
    for (unsigned shift = ARCPROF_BIN_SHIFT; shift <= GMON_MAX_BIN_SHIFT; shift++) {
        uintptr_t last_bin = (last - low) >> shift;
        if (last_bin < UINT16_MAX && count_bits <= UINT16_MAX) {
            write_histogram(writer, low, last_bin + 1, shift);
            return used;
        }
    }
    for (const struct arcprof_bin *bin = table->slots; bin < end; bin++)
        if (bin->count)
            write_histogram(writer, bin->address, 1, ARCPROF_BIN_SHIFT);
    return 0;
}

/* Writes the table of bins into the carrier stream, without its empty slots. */
static void write_exact_samples(struct arcprof_writer *writer, uint32_t used)
{
    const struct arcprof_bin_table *table = arcprof_state.bins;
    const struct arcprof_bin *end = &table->slots[table->head.capacity];
    arcprof_stream_uint(writer, sizeof table->head + used * sizeof table->slots[0], 4);
    arcprof_stream_bytes(writer, &table->head.block.type, sizeof table->head - 4);
    for (const struct arcprof_bin *bin = table->slots; bin < end; bin++)
        if (bin->count)
            arcprof_stream_bytes(writer, bin, sizeof *bin);
}

static void write_arcs(struct arcprof_writer *writer)
{
    for (const struct arcprof_arc *arc = arcprof_state.slots; arc < arcprof_slots_end(); arc++)
        if (arc->callee)
            arcprof_write_arc(writer, arc->caller, arc->callee, arc->count);
}

/* Writes the blocks before the arcs. The flag ARCPROF_RUN_DRAINED is left out, because a dump
 * includes the drained arcs. */
static void write_blocks(struct arcprof_writer *writer)
{
    struct arcprof_block *run = &arcprof_state.run->block;
    uint16_t flags = run->flags;
    run->flags &= (uint16_t)~ARCPROF_RUN_DRAINED;
    arcprof_stream_bytes(writer, run, (size_t)((uint8_t *)arcprof_state.arcs - (uint8_t *)run));
    run->flags = flags;
}

void arcprof_write_profile(struct arcprof_writer *writer)
{
    arcprof_write_header(writer);
    uint32_t carried_bins = write_standard_samples(writer);
    arcprof_stream_begin(writer, carried_bins ? GMON_STREAM_SAMPLES : 0);
    write_arcs(writer);
    write_blocks(writer);
    if (carried_bins)
        write_exact_samples(writer, carried_bins);
}
