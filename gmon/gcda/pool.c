#include "gmon/gcda/pool.h"

#include <stddef.h>
#include <string.h>

enum { CHUNK_SIZE = 1 << 18 };

void gcda_pool_clear(struct gcda_pool *pool)
{
    g_slist_free_full(pool->chunks, g_free);
    *pool = (struct gcda_pool){0};
}

void *gcda_pool_take(struct gcda_pool *pool, size_t size)
{
    size += -size % _Alignof(max_align_t);
    if (size > pool->left) {
        pool->left = MAX(size, CHUNK_SIZE);
        pool->next = g_malloc0(pool->left);
        pool->chunks = g_slist_prepend(pool->chunks, pool->next);
    }
    pool->left -= size;
    pool->next += size;
    return pool->next - size;
}

void *gcda_pool_copy(struct gcda_pool *pool, const void *data, size_t size)
{
    return memcpy(gcda_pool_take(pool, size), data, size);
}
