/* Reads the input as a .gcda file, or as a stream of them. What is written of the sum must be
 * readable, and fit to be added to it. */
#include "gmon/gcda/reader.h"
#include "gmon/gcda/sum.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void write_and_add_again(struct gcda_sum *sum)
{
    struct gmon_scaler scaler = {.factor = {7, 3}};
    g_autoptr(GBytes) bytes = gcda_sum_write(sum, &scaler);
    struct gmon_cursor cursor = {.path = "written"};
    cursor.data = g_bytes_get_data(bytes, &cursor.size);
    if (!gcda_sum_add(sum, &cursor, INT64_MAX, NULL, NULL))
        abort();
    g_bytes_unref(gcda_sum_write(sum, &scaler));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GcdaSum) sum = gcda_sum_new();
    g_autoptr(GError) error = NULL;
    struct gmon_cursor cursor = {.path = "input", .data = data, .size = size};
    if (!gcda_read_stream_path(&cursor, NULL))
        cursor.pos = 0;
    do {
        if (!gcda_sum_add(sum, &cursor, 1, NULL, &error))
            return 0;
    } while (gcda_read_stream_path(&cursor, NULL));
    write_and_add_again(sum);
    return 0;
}
