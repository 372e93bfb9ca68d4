/* Goes on with a profile that a reset of the processor left in the buffer.
 *
 * Laying out an arena stores only what never changes in it. Doing so again, without clearing the
 * buffer first, sets the runtime's variables and keeps every count. */
#include "runtime/firmware/port.h"
#include "runtime/firmware/transports/transport.h"

static uint32_t hash_bytes(uint32_t hash, const void *bytes, size_t size)
{
    for (const uint8_t *byte = bytes; size > 0; size--)
        hash = (hash ^ *byte++) * ARCPROF_HASH_MULTIPLIER + 1;
    return hash;
}

/* Returns a hash of the build id, the rate and the place of every block. It is 0 if the `room`
 * bytes at `header` hold no arena with a build id. They may hold anything. */
static uint32_t hash_layout(const struct arcprof_arena_header *header, size_t room)
{
    if (header->size > room || hash_bytes(0, header->magic, sizeof header->magic) !=
                                   hash_bytes(0, ARCPROF_ARENA_MAGIC, sizeof header->magic))
        return 0;
    uint32_t hash = hash_bytes(0, header, sizeof *header);
    bool has_build_id = false;
    for (size_t at = sizeof *header; at < header->size;) {
        const struct arcprof_block *block = (const void *)((const uint8_t *)header + at);
        size_t left = header->size - at, fixed = offsetof(struct arcprof_block, flags);
        if (left < sizeof *block || block->size < sizeof *block || block->size > left ||
            block->size % 4 != 0)
            return 0;
        if (block->type == ARCPROF_BLOCK_MODULE)
            fixed = block->size;
        if (block->type == ARCPROF_BLOCK_BINS && block->size >= sizeof(struct arcprof_table_block))
            fixed = offsetof(struct arcprof_table_block, first);
        has_build_id |= block->type == ARCPROF_BLOCK_MODULE;
        hash = hash_bytes(hash, block, fixed);
        at += block->size;
    }
    return has_build_id ? hash | 1 : 0;
}

/* The reset may have come between taking a slot and counting it as taken, or in freeing one. */
static void recount_arcs(void)
{
    uint32_t used = 0;
    for (const struct arcprof_arc *slot = arcprof_state.slots; slot < arcprof_slots_end(); slot++)
        used += slot->callee != 0;
    arcprof_state.arcs->head.used = used;
}

int arcprof_resume(arcprof_init_function *init, void *buffer, size_t size, uint32_t rate,
                   const struct arcprof_transport *transport)
{
    if (size < ARCPROF_MIN_BUFFER)
        return -1;
    size_t padding = -(uintptr_t)buffer & (ARCPROF_ARENA_ALIGNMENT - 1);
    const struct arcprof_arena_header *header = (const void *)((uint8_t *)buffer + padding);
    uint32_t before = hash_layout(header, size - padding);
    if (before != 0) {
        arcprof_state.resuming = true;
        int failed = init(buffer, size, rate, transport);
        arcprof_state.resuming = false;
        /* Only a console can go on with the arcs that were drained before. */
        if (!failed && hash_layout(header, size - padding) == before &&
            (!(arcprof_state.run->block.flags & ARCPROF_RUN_DRAINED) ||
             (transport && transport->add_block))) {
            recount_arcs();
            arcprof_start();
            return 1;
        }
    }
    if (init(buffer, size, rate, transport) != 0)
        return -1;
    return hash_layout(header, size - padding) != 0 ? 0 : -2;
}
