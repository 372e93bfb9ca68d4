/* Memory for the many small parts of a tree's sums, all freed at once. One malloc() for each part
 * would cost more than reading the files. */
#ifndef GMON_GCDA_POOL_H
#define GMON_GCDA_POOL_H

#include <glib.h>

/* All zero is an empty pool. */
struct gcda_pool {
    GSList *chunks;
    char *next;
    size_t left;
};

void gcda_pool_clear(struct gcda_pool *pool);

/* Returns memory that is zeroed and aligned for any type, and lives until the pool is cleared. */
void *gcda_pool_take(struct gcda_pool *pool, size_t size);
void *gcda_pool_copy(struct gcda_pool *pool, const void *data, size_t size);

#endif
