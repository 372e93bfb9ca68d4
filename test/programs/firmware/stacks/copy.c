/* A memcpy() for the boards that have no C library. It needs a frame, and makes a call. */
#include <stddef.h>

static __attribute__((noinline)) void copy_bytes(volatile char *to, const char *from, size_t size)
{
    while (size-- > 0)
        *to++ = *from++;
}

void *memcpy(void *to, const void *from, size_t size);
void *memcpy(void *to, const void *from, size_t size)
{
    void *volatile result = to;
    copy_bytes(to, from, size);
    return result;
}
