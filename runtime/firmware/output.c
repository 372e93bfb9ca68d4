/* Drains arcs and dumps the profile, as gmon.out records cut into a transport's pieces. */
#include "gmon/format/writer.h"
#include "runtime/firmware/port.h"
#include "runtime/firmware/transports/transport.h"

static struct {
    struct arcprof_writer writer;
    bool busy;    /* A drain or a dump is using the transport, and may have been interrupted. */
    bool first;   /* the next piece starts its channel */
    uint8_t kind; /* of the piece that is being filled */
    uint8_t size, payload[GMON_CONSOLE_MAX_PAYLOAD];
} output;

static bool arcprof_send(enum gmon_console_kind kind)
{
    bool sent = arcprof_state.transport->send(kind, output.first, output.payload, output.size);
    output.first = false;
    output.size = 0;
    return sent;
}

static void arcprof_append(void *context, const void *bytes, size_t size)
{
    (void)context;
    for (const uint8_t *byte = bytes; size > 0; size--) {
        output.payload[output.size++] = *byte++;
        if (output.size == sizeof output.payload)
            arcprof_send(output.kind);
    }
}

ARCPROF_INLINE void start_channel(enum gmon_console_kind kind)
{
    output.writer.sink = arcprof_append;
    output.kind = (uint8_t)kind;
    output.first = true;
    output.size = 0;
}

static void flush(void)
{
    if (output.size > 0)
        arcprof_send(output.kind);
}

/* Sends one arc. The caller holds the lock, and `lock` is the state that releases it. Unless the
 * transport is a locked one, the lock is released meanwhile, and the table may then fill all its
 * slots. */
static void arcprof_drain_arc(uintptr_t caller, uintptr_t callee, arcprof_count count,
                              uintptr_t lock)
{
    struct arcprof_block *run = &arcprof_state.run->block;
    if (!(run->flags & ARCPROF_RUN_DRAINED)) {
        run->flags = ARCPROF_RUN_DRAINED;
        start_channel(GMON_CONSOLE_DRAINED);
    }
    struct arcprof_table_block *head = &arcprof_state.arcs->head;
    uint32_t limit = head->limit;
    bool locked = arcprof_state.transport->locked;
    head->limit = head->capacity;
    output.busy = true;
    if (!locked)
        arcprof_port_unlock(lock);
    arcprof_write_arc(&output.writer, caller, callee, count);
    if (!locked)
        arcprof_port_lock();
    output.busy = false;
    head->limit = limit;
}

/* Drains the whole table, so that the arcs still in use return to their home slots. The transport
 * is free between any two arcs, so code that interrupts us there can drain or dump too. */
struct arcprof_arc_table *arcprof_port_make_room(struct arcprof_arc_table *table, uintptr_t caller,
                                                 uintptr_t callee)
{
    struct arcprof_state *state = &arcprof_state;
    if (!arcprof_transport_drains(state->transport) || output.busy) {
        state->run->lost_calls++;
        return NULL;
    }
    uintptr_t lock = state->lock_state;
    state->drain_sp = (uintptr_t)__builtin_frame_address(0);
    arcprof_drain_arc(caller, callee, 1, lock);
    for (struct arcprof_arc *slot = table->slots; slot < arcprof_slots_end(); slot++) {
        arcprof_port_yield(lock);
        if (output.busy)
            break;
        if ((callee = arcprof_arcs_remove(table, slot)))
            arcprof_drain_arc(slot->caller, callee, slot->count, lock);
    }
    state->drain_sp = 0;
    return NULL;
}

/* Writes a histogram record of `bin_count` bins of 2^shift bytes from `low`, and repeats it while
 * a count is too large for its 16 bits. */
static void write_histogram(uintptr_t low, uintptr_t bin_count, unsigned shift)
{
    const struct arcprof_bin_table *table = arcprof_state.bins;
    uintptr_t width = (uintptr_t)1 << shift, high = low + (bin_count << shift), written = 0;
    bool more;
    do {
        more = false;
        arcprof_write_histogram_head(&output.writer, low, high - (high == 0), (uint32_t)bin_count,
                                     table->head.owner, ARCPROF_SECONDS);
        for (uintptr_t start = low; start != high; start += width) {
            uintptr_t count = arcprof_bins_sum(table, start, width);
            count = count > written ? count - written : 0;
            if (count > UINT16_MAX) {
                count = UINT16_MAX;
                more = true;
            }
            arcprof_write_uint(&output.writer, count, 2);
        }
        written += UINT16_MAX;
    } while (more);
}

/* Eclipse keeps only the last histogram record, so there is one if the transport can afford it and
 * the counts fit. Otherwise each bin has a record of its own, which needs no sorting. Returns the
 * number of bins that the carrier stream must hold, which is 0 if the records are exact. */
static uint32_t write_standard_samples(void)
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
        if (last_bin < arcprof_state.transport->max_bins && count_bits <= UINT16_MAX) {
            write_histogram(low, last_bin + 1, shift);
            return used;
        }
    }
    for (const struct arcprof_bin *bin = table->slots; bin < end; bin++)
        if (bin->count)
            write_histogram(bin->address, 1, ARCPROF_BIN_SHIFT);
    return 0;
}

/* Writes the table of bins into the carrier stream, without its empty slots. */
static void write_exact_samples(uint32_t used)
{
    const struct arcprof_bin_table *table = arcprof_state.bins;
    const struct arcprof_bin *end = &table->slots[table->head.capacity];
    arcprof_stream_uint(&output.writer, sizeof table->head + used * sizeof table->slots[0], 4);
    arcprof_stream_bytes(&output.writer, &table->head.block.type, sizeof table->head - 4);
    for (const struct arcprof_bin *bin = table->slots; bin < end; bin++)
        if (bin->count)
            arcprof_stream_bytes(&output.writer, bin, sizeof *bin);
}

static void write_arcs(void)
{
    for (const struct arcprof_arc *arc = arcprof_state.slots; arc < arcprof_slots_end(); arc++)
        if (arc->callee)
            arcprof_write_arc(&output.writer, arc->caller, arc->callee, arc->count);
}

/* Writes the RUN and MODULE blocks. The flag ARCPROF_RUN_DRAINED is left out, because a dump
 * includes the drained arcs. */
static void write_blocks(void)
{
    struct arcprof_block *run = &arcprof_state.run->block;
    uint16_t flags = run->flags;
    run->flags = 0;
    arcprof_stream_bytes(&output.writer, run,
                         (size_t)((uint8_t *)arcprof_state.arcs - (uint8_t *)run));
    run->flags = flags;
}

static bool write_profile(void)
{
    bool drained = arcprof_state.run->block.flags & ARCPROF_RUN_DRAINED;
    if (drained)
        flush();
    start_channel(GMON_CONSOLE_DATA);
    arcprof_write_header(&output.writer);
    uint32_t carried_bins = write_standard_samples();
    arcprof_stream_begin(&output.writer, carried_bins ? GMON_STREAM_SAMPLES : 0);
    write_arcs();
    if (drained) {
        flush();
        arcprof_send(GMON_CONSOLE_RECALL);
    }
    write_blocks();
    if (carried_bins)
        write_exact_samples(carried_bins);
    arcprof_stream_end(&output.writer);
    output.kind = GMON_CONSOLE_DRAINED;
    return arcprof_send(GMON_CONSOLE_END);
}

int arcprof_dump(void)
{
    uintptr_t lock = arcprof_port_lock();
    bool possible = arcprof_state.transport && !output.busy;
    uint32_t recording = arcprof_state.recording;
    if (possible) {
        output.busy = true;
        arcprof_state.recording = 0;
    }
    arcprof_port_unlock(lock);
    if (!possible)
        return -1;
    bool written = write_profile();
    lock = arcprof_port_lock();
    output.busy = false;
    arcprof_state.recording = recording;
    arcprof_port_unlock(lock);
    return written ? 0 : -1;
}
