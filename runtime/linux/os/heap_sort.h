/* Sorts in place, because qsort() may call the program's malloc(). The functions are inline, so
 * that each caller's element size and comparison are compiled in. */
#ifndef RUNTIME_LINUX_HEAP_SORT_H
#define RUNTIME_LINUX_HEAP_SORT_H

#include <stdbool.h>
#include <stddef.h>

typedef bool arcprof_is_less(const void *left, const void *right);

static inline void arcprof_swap(char *left, char *right, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        char byte = left[i];
        left[i] = right[i];
        right[i] = byte;
    }
}

static inline void arcprof_sift_down(char *heap, size_t count, size_t size,
                                     arcprof_is_less *is_less, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && is_less(heap + child * size, heap + (child + 1) * size))
            child++;
        if (!is_less(heap + at * size, heap + child * size))
            return;
        arcprof_swap(heap + at * size, heap + child * size, size);
    }
}

static inline void arcprof_heap_sort(void *items, size_t count, size_t size,
                                     arcprof_is_less *is_less)
{
    char *heap = items;
    for (size_t at = count / 2; at-- > 0;)
        arcprof_sift_down(heap, count, size, is_less, at);
    while (count-- > 1) {
        arcprof_swap(heap, heap + count * size, size);
        arcprof_sift_down(heap, count, size, is_less, 0);
    }
}

#endif
