#include "analyzer/base/arrays.h"

#include <stdbool.h>
#include <string.h>

uint32_t *new_indexes(size_t count)
{
    return memset(g_new(uint32_t, count + 1), 0xff, count * sizeof(uint32_t));
}

void *take_elements(GArray *array, uint32_t *count)
{
    *count = array->len;
    return g_array_free(array, false);
}
