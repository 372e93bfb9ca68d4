/* One unit's table from addresses to source lines (DWARF 2 to 5).
 * libdw sorts all sequences into one list, where the rows of functions that the linker dropped mix
 * with those of real code at low addresses. Here each sequence is kept or dropped whole. */
#ifndef ANALYZER_SYMBOLS_LINE_TABLE_H
#define ANALYZER_SYMBOLS_LINE_TABLE_H

#include "analyzer/symbols/table/symbol_table.h"

struct line_sections {
    struct gmon_cursor lines, line_strings, strings;
};

/* A row gives the position of the code from `address` up to the next row. */
struct line_row {
    uint64_t address;
    uint32_t file;
    uint32_t line; /* 0 where no line is known */
};

enum { MD5_SIZE = 16 };

/* A file as the table's header lists it. The strings are borrowed from the sections. */
struct line_file {
    const char *name, *directory;
    const uint8_t *md5; /* of its contents at compile time, or NULL */
    const char *path;   /* NULL until line_table_file() makes it */
};

struct line_table {
    GArray *files; /* struct line_file */
    GArray *rows;  /* struct line_row, ascending; NULL until line_table_decode() */
    const char *unit_directory;
    GStringChunk *paths;
    struct line_program *program;
};

/* Reads the header at `offset`; a damaged one gives an empty table. The table borrows `sections`
 * and `unit_directory`, and keeps the paths that it makes in `paths`. */
struct line_table *line_table_new(const struct line_sections *sections, uint64_t offset,
                                  const char *unit_directory, GStringChunk *paths);
void line_table_free(struct line_table *table);

/* Makes the rows. A damaged table has the sequences that came before the damage. */
void line_table_decode(struct line_table *table, const struct object *object,
                       const struct symbol_table *symbols);

/* The full path of a file number, or NULL. */
const char *line_table_file(struct line_table *table, uint64_t number);

/* False for the address ranges of functions that the linker dropped, which it leaves near 0. */
bool debug_range_is_live(const struct object *object, const struct symbol_table *symbols,
                         uint64_t start, uint64_t end);

#endif
