/* Lays the arena over the user's buffer; starts, stops and resets the recording. */
#include "runtime/firmware/arena.h"

#include "runtime/core/block.h"
#include "runtime/firmware/port.h"
#include "runtime/firmware/transports/transport.h"

enum {
    ALIGNMENT = ARCPROF_ARENA_ALIGNMENT,
    RUN_SIZE = offsetof(struct arcprof_run_block, start_ns),
    MAX_BUILD_ID = 32,
    MIN_BIN_BYTES = 4 * sizeof(struct arcprof_bin),
    MIN_ARC_BYTES = ARCPROF_HOOK_PROBES * sizeof(struct arcprof_arc),
    FIXED_BYTES = sizeof(struct arcprof_arena_header) + RUN_SIZE +
                  sizeof(struct arcprof_log_block) + 2 * sizeof(struct arcprof_table_block),
    MAX_MODULE_BYTES = sizeof(struct arcprof_module_block) + MAX_BUILD_ID,
};

_Static_assert(ALIGNMENT + FIXED_BYTES + MAX_MODULE_BYTES + MIN_BIN_BYTES + MIN_ARC_BYTES <=
                   ARCPROF_MIN_BUFFER,
               "the smallest buffer holds every block");

struct build_id_note {
    uint32_t name_size, id_size, type;
    char name[4];
    uint8_t id[];
};

/* The linker script may put this name on .note.gnu.build-id. */
extern const struct build_id_note arcprof_build_id __attribute__((weak));

struct arcprof_state arcprof_state;

/* Sets `recording` under the lock, and returns its former value. */
static uint32_t set_recording(uint32_t recording)
{
    uintptr_t lock = arcprof_port_lock();
    uint32_t before = arcprof_state.recording;
    arcprof_state.recording = recording;
    arcprof_port_unlock(lock);
    return before;
}

/* Adds a MODULE block with the build id at `start`, and returns its end. Without a build id it adds
 * nothing and returns `start`. */
static uint8_t *add_module(uint8_t *start)
{
    /* The address is kept in a variable, because code high in memory may be unable to form the
     * address 0 of a missing weak symbol. */
    static const struct build_id_note *const volatile linked_note = &arcprof_build_id;
    const struct build_id_note *note = linked_note;
    if (!note || note->name_size != sizeof note->name || note->id_size > MAX_BUILD_ID)
        return start;
    struct arcprof_module_block *module = (void *)start;
    size_t id_size = note->id_size;
    size_t size = (sizeof *module + id_size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    arcprof_block_begin(&module->block, size);
    module->block.flags = ARCPROF_MODULE_EXECUTABLE;
    module->build_id_size = (uint16_t)id_size;
    while (id_size-- > 0)
        start[sizeof *module + id_size] = note->id[id_size];
    arcprof_block_publish(&module->block, ARCPROF_BLOCK_MODULE);
    return start + size;
}

/* Returns how many arcs fit in `bytes`, or one less. It multiplies by a reciprocal, because the
 * smallest processors cannot divide. */
static uint32_t arc_slots_in(size_t bytes)
{
    enum { WORDS = sizeof(struct arcprof_arc) / sizeof(uintptr_t) };
    size_t words = arcprof_at_most(WORDS * ARCPROF_MAX_SLOTS - 1, bytes / sizeof(uintptr_t));
    return (uint32_t)(words + 1) * (0x10000 / WORDS) >> 16;
}

uint8_t *arcprof_add_tables(uint8_t *start, uint8_t *end, size_t sample_bytes, uint32_t rate)
{
    struct arcprof_state *state = &arcprof_state;
    size_t room = (size_t)(end - start) - 2 * sizeof(struct arcprof_table_block);
    uint32_t arcs = arc_slots_in(
        arcprof_at_most(room - MIN_BIN_BYTES, room - arcprof_at_most(room, sample_bytes)));
    if (arcs < ARCPROF_HOOK_PROBES)
        arcs = ARCPROF_HOOK_PROBES;
    room -= arcs * sizeof(struct arcprof_arc);
    uint32_t bins = (uint32_t)arcprof_at_most(ARCPROF_MAX_SLOTS, room / sizeof(struct arcprof_bin));

    /* A table that drains stays sparse: searches are short, and there is room meanwhile for the
     * calls of whatever interrupts the drain. */
    bool drains = arcprof_transport_drains(state->transport);
    state->arcs = (void *)start;
    arcprof_arcs_init(state->arcs, arcs, drains ? arcs - arcs / 4 : arcs, 0);
    state->slots = state->arcs->slots;
    state->homes = arcs - (ARCPROF_HOOK_PROBES - 1);
    state->multiplier = ARCPROF_HASH_MULTIPLIER;
    state->slot_size = sizeof(struct arcprof_arc);
    state->bins = (void *)&state->slots[arcs];
    arcprof_bins_init(state->bins, bins, rate);
    return (uint8_t *)&state->bins->slots[bins];
}

int arcprof_init_arena(void *buffer, size_t size, size_t sample_bytes, uint32_t rate,
                       const struct arcprof_transport *transport, arcprof_table_layout *add_tables)
{
    if (size < ARCPROF_MIN_BUFFER || rate == 0)
        return -1;
    struct arcprof_state *state = &arcprof_state;
    state->epoch++;
    state->transport = NULL; /* so that no sample reaches it before its block is there */
    set_recording(0);
    state->count_stack = NULL;
    uint8_t *start = (uint8_t *)buffer + (-(uintptr_t)buffer & (ALIGNMENT - 1));
    uint8_t *end = (uint8_t *)buffer + size;
    for (volatile uint8_t *byte = start; byte < end && !state->resuming; byte++)
        *byte = 0;

    struct arcprof_arena_header *header = (void *)start;
    struct arcprof_run_block *run = (void *)(header + 1);
    arcprof_block_begin(&run->block, RUN_SIZE);
    arcprof_block_publish(&run->block, ARCPROF_BLOCK_RUN);
    state->run = run;
    uint8_t *next = add_module((uint8_t *)run + RUN_SIZE);
    if (transport && transport->add_block)
        next = transport->add_block(next, size);
    if (state->add_timings)
        next = state->add_timings(next, size);
    state->transport = transport;
    end = add_tables(next, end, sample_bytes, rate);
    arcprof_arena_publish(header, (uint32_t)(end - start));
    if (!state->resuming)
        set_recording(ARCPROF_RECORDING);
    return 0;
}

int arcprof_init_split(void *buffer, size_t size, size_t sample_bytes, uint32_t rate,
                       const struct arcprof_transport *transport)
{
    return arcprof_init_arena(buffer, size, sample_bytes, rate, transport, arcprof_add_tables);
}

int arcprof_init(void *buffer, size_t size, uint32_t rate,
                 const struct arcprof_transport *transport)
{
    /* Without a drain, arcs get more of the buffer: a full table of arcs then loses calls, while a
     * full table of bins only blurs the samples. */
    size_t sample_bytes = arcprof_transport_drains(transport) ? size / 8 * 3 : size / 4;
    return arcprof_init_arena(buffer, size, sample_bytes, rate, transport, arcprof_add_tables);
}

void arcprof_start(void)
{
    if (arcprof_state.run)
        set_recording(ARCPROF_RECORDING);
}

void arcprof_stop(void)
{
    set_recording(0);
}

/* Starts a new log, in which the arcs that were drained so far have no part. */
static void reset_log(struct arcprof_log_block *log)
{
    log->drained_calls = log->characters = log->samples = log->dumps = 0;
    for (volatile uint8_t *bits = (uint8_t *)(log + 1); bits < (uint8_t *)log + log->block.size;)
        *bits++ = 0;
}

/* Clears the runs of the timed regions, which keep their names. */
static void reset_timings(void)
{
    uint8_t *end = (uint8_t *)arcprof_state.arcs;
    for (uint8_t *start = (uint8_t *)arcprof_state.run, *next; start < end; start = next) {
        struct arcprof_timing_block *timing = (void *)start;
        next = start + timing->block.size;
        if (timing->block.type == ARCPROF_BLOCK_TIMING)
            for (volatile uint8_t *byte = (uint8_t *)&timing->count; byte < next; byte++)
                *byte = 0;
    }
}

void arcprof_reset(void)
{
    struct arcprof_state *state = &arcprof_state;
    if (!state->run)
        return;
    uint32_t recording = set_recording(0);
    state->epoch++;
    for (struct arcprof_arc *slot = state->slots; slot < arcprof_slots_end(); slot++) {
        uintptr_t lock = arcprof_port_lock();
        arcprof_arcs_remove(state->arcs, slot);
        slot->caller = slot->count = 0;
        arcprof_port_unlock(lock);
    }
    for (uint32_t i = 0; i < state->bins->head.capacity; i++)
        state->bins->slots[i].address = state->bins->slots[i].count = 0;
    if (state->transport && state->transport->add_block)
        reset_log(state->log);
    reset_timings();
    /* As in add_module(), the address of a weak symbol is kept in a variable. */
    static void (*const volatile clear_stacks)(void) = arcprof_clear_stacks;
    if (state->count_stack)
        clear_stacks();
    state->run->block.flags = 0;
    state->run->lost_calls = state->run->bin_variance = 0;
    state->run->lost_samples = state->run->stack_bytes = 0;
    set_recording(recording);
}
