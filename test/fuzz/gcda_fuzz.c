/* Reads the input as a .gcda file, or as a stream of them. What is written of the sum must be
 * readable, and fit to be added to it. */
#include "gmon/gcda/reader.h"
#include "gmon/gcda/sum.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void write_and_add_again(struct gcda_sum *sum)
{
    struct gmon_scaler scaler = {.factor = {7, 3}};
    struct gmon_cursor cursor = {.path = "written"};
    g_autofree uint8_t *bytes = gcda_sum_write(sum, &scaler, &cursor.size);
    cursor.data = bytes;
    if (!gcda_sum_add(sum, &cursor, INT64_MAX, NULL, NULL))
        abort();
    g_free(gcda_sum_write(sum, &scaler, &cursor.size));
}

static bool add_all(struct gcda_sum *sum, struct gmon_cursor *cursor)
{
    g_autoptr(GError) error = NULL;
    if (!gcda_read_stream_path(cursor, NULL))
        cursor->pos = 0;
    do {
        if (!gcda_sum_add(sum, cursor, 1, NULL, &error))
            return false;
    } while (gcda_read_stream_path(cursor, NULL));
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct gcda_pool pool = {0};
    struct gcda_sum *sum = gcda_sum_new(&pool);
    if (add_all(sum, &(struct gmon_cursor){.path = "input", .data = data, .size = size}))
        write_and_add_again(sum);
    gcda_sum_clear(sum);
    gcda_pool_clear(&pool);
    return 0;
}
