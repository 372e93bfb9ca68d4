#include "analyzer/report/export/file_table.h"

struct file_table *file_table_new(void)
{
    struct file_table *table = g_new(struct file_table, 1);
    *table = (struct file_table){g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
    return table;
}

void file_table_free(struct file_table *table)
{
    g_ptr_array_unref(table->paths);
    g_hash_table_unref(table->numbers);
    g_free(table);
}

uint32_t file_table_number(struct file_table *table, const char *path)
{
    if (!path)
        return GMON_NONE;
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(table->numbers, path)) - 1;
    if (number == GMON_NONE) {
        number = table->paths->len;
        g_ptr_array_add(table->paths, (void *)path);
        g_hash_table_insert(table->numbers, (void *)path, GUINT_TO_POINTER(number + 1));
    }
    return number;
}

void file_table_write(const struct file_table *table, struct json_writer *json)
{
    json_strings(json, "files", table->paths);
}
