/* The program replaces the allocator with a small fixed arena, as firmware and
 * simulators do. The profiler must neither need that arena nor use it up. */
#include "spin.h"

#include <stdalign.h>
#include <stddef.h>

static alignas(max_align_t) char arena[2048];
static size_t used;

KEEP void *malloc(size_t size)
{
    size_t blocks = size / alignof(max_align_t) + 1;
    if (blocks > (sizeof arena - used) / alignof(max_align_t))
        return NULL;
    void *block = arena + used;
    used += blocks * alignof(max_align_t);
    return block;
}

/* Blocks are never reused, so they are still zero. */
KEEP void *calloc(size_t count, size_t size)
{
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): this malloc takes a size of 0 */
    return size && count > sizeof arena / size ? NULL : malloc(count * size);
}

KEEP void free(void *block)
{
    (void)block;
}

KEEP void compute(void)
{
    SPIN_MS(500);
}

int main(void)
{
    compute();
    return malloc(2000) == NULL;
}
