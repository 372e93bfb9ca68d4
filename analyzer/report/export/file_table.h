/* Numbers the source files that a JSON document refers to, in the order of their first use. */
#ifndef ANALYZER_REPORT_EXPORT_FILE_TABLE_H
#define ANALYZER_REPORT_EXPORT_FILE_TABLE_H

#include "analyzer/report/encoding/json_writer.h"

struct file_table {
    GPtrArray *paths;    /* const char *, borrowed */
    GHashTable *numbers; /* path -> its number plus one, by pointer */
};

struct file_table *file_table_new(void);
void file_table_free(struct file_table *table);
typedef struct file_table FileTable; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileTable, file_table_free)

/* Returns GMON_NONE for NULL. `path` must outlive the table. */
uint32_t file_table_number(struct file_table *table, const char *path);

/* Writes the document's member "files". */
void file_table_write(const struct file_table *table, struct json_writer *json);

#endif
