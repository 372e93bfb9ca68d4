/* Makes a program's run the same each time, and under an emulator too. Link it with --wrap for each
 * of these functions. Its memory is at a fixed address and is never reused, and its clock stands
 * still. */
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

enum { ALIGNMENT = 16 };

void *__wrap_malloc(size_t size);
void *__wrap_realloc(void *old, size_t size);
void __wrap_free(void *block);
int __wrap_gettimeofday(struct timeval *now, void *zone);

void *__wrap_malloc(size_t size)
{
    static char *next;
    if (!next)
        next = mmap((void *)0x200000000, (size_t)1 << 30, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    char *block = next + ALIGNMENT;
    ((size_t *)block)[-1] = size;
    next = block + size + -size % ALIGNMENT;
    return block;
}

void *__wrap_realloc(void *old, size_t size)
{
    void *block = __wrap_malloc(size);
    size_t old_size = old ? ((size_t *)old)[-1] : 0;
    return old_size ? memcpy(block, old, old_size < size ? old_size : size) : block;
}

void __wrap_free(void *block)
{
    (void)block;
}

int __wrap_gettimeofday(struct timeval *now, void *zone)
{
    (void)zone;
    *now = (struct timeval){1, 0};
    return 0;
}
