/* The order of stores that keeps an arena valid at every moment: the size, the body, the type. */
#ifndef RUNTIME_CORE_BLOCK_H
#define RUNTIME_CORE_BLOCK_H

#include "gmon/format/arena_format.h"

#include <stdatomic.h>
#include <stddef.h>

/* Keeps earlier stores ahead of later ones. A debugger stops a microcontroller before it reads, so
 * there only the compiler needs holding back. */
static inline void arcprof_order_stores(void)
{
#ifdef __linux__
    atomic_thread_fence(memory_order_release);
#else
    atomic_signal_fence(memory_order_release);
#endif
}

/* `block` is zeroed memory. Readers skip it until it is published. */
static inline void arcprof_block_begin(struct arcprof_block *block, size_t size)
{
    block->size = (uint32_t)size;
    arcprof_order_stores();
}

static inline void arcprof_block_publish(struct arcprof_block *block, enum arcprof_block_type type)
{
    arcprof_order_stores();
    block->type = (uint16_t)type;
}

/* Fills in the header of a zeroed arena. `size` is 0 for a live file. */
static inline void arcprof_arena_publish(struct arcprof_arena_header *header, uint32_t size)
{
    header->version = ARCPROF_FORMAT_VERSION;
    header->word_size = sizeof(uintptr_t);
    header->big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    header->size = size;
    arcprof_order_stores();
    for (size_t i = 0; i < sizeof header->magic; i++)
        header->magic[i] = ARCPROF_ARENA_MAGIC[i];
}

#endif
