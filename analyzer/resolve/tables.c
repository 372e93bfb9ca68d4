#include "analyzer/resolve/tables.h"

#include <string.h>

void profile_tables_clear(struct profile_tables *tables)
{
    g_free(tables->functions);
    g_free(tables->frames);
    g_free(tables->samples);
    g_free(tables->calls);
    g_free(tables->inlinings);
    g_free(tables->blocks);
    *tables = (struct profile_tables){0};
}

uint32_t *new_indexes(size_t count)
{
    return memset(g_new(uint32_t, count + 1), 0xff, count * sizeof(uint32_t));
}

void *take_elements(GArray *array, uint32_t *count)
{
    *count = array->len;
    return g_array_free(array, false);
}
