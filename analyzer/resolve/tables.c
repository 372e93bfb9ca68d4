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
