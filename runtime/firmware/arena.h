/* How the functions that start a profile lay the arena out. */
#ifndef RUNTIME_FIRMWARE_ARENA_H
#define RUNTIME_FIRMWARE_ARENA_H

#include "arcprof/firmware.h"

/* Lays the arena's last blocks over the memory from `start` to `end`, and returns their end. It
 * gives about `sample_bytes` to samples. */
typedef uint8_t *arcprof_table_layout(uint8_t *start, uint8_t *end, size_t sample_bytes,
                                      uint32_t rate);

/* The plain layout: a table of arcs and a table of bins. */
arcprof_table_layout arcprof_add_tables;

/* Does what arcprof_init_split() does, with the tables that `add_tables` lays out. */
int arcprof_init_arena(void *buffer, size_t size, size_t sample_bytes, uint32_t rate,
                       const struct arcprof_transport *transport, arcprof_table_layout *add_tables);

static inline size_t arcprof_at_most(size_t limit, size_t value)
{
    return value < limit ? value : limit;
}

#endif
