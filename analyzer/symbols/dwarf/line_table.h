/* One unit's table from addresses to source lines (DWARF 2 to 5).
 * libdw sorts all sequences into one list, where the rows of functions that the linker dropped mix
 * with those of real code at low addresses. Here each sequence is kept or dropped whole. */
#ifndef ANALYZER_SYMBOLS_LINE_TABLE_H
#define ANALYZER_SYMBOLS_LINE_TABLE_H

#include "analyzer/symbols/image.h"
#include "gmon/base/cursor.h"

struct line_sections {
    struct gmon_cursor lines, line_strings, strings;
};

/* Holds from `address` up to the next row. */
struct line_row {
    uint64_t address;
    uint32_t file;
    uint32_t line; /* 0 where no line is known */
};

struct line_table {
    GArray *rows; /* struct line_row, ascending */
    GArray *files;
    const char *unit_directory;
    GStringChunk *paths;
};

/* Never fails: a damaged table has the sequences that came before the damage. */
struct line_table *line_table_read(struct image *image, const struct line_sections *sections,
                                   uint64_t offset, const char *unit_directory);
void line_table_free(struct line_table *table);

/* The full path of a file number, or NULL. */
const char *line_table_file(struct line_table *table, uint64_t number);

#endif
