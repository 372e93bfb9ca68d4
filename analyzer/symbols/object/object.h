/* What the reader of one executable format hands to the symbol table. */
#ifndef ANALYZER_SYMBOLS_OBJECT_H
#define ANALYZER_SYMBOLS_OBJECT_H

#include "analyzer/symbols/image.h"
#include "gmon/base/cursor.h"

/* A code symbol as the file has it: in any order, aliases and labels included. */
struct object_symbol {
    const char *name;
    const char *unit; /* the source file that a static symbol is listed under, or NULL */
    uint64_t address;
    uint64_t size; /* 0 if not stated: it then runs to the next symbol */
    uint8_t kind;  /* enum symbol_kind */
    bool is_static, is_function;
    bool is_thumb;
};

/* The caller makes the arrays and the string chunk; a reader fills them. Names and code bytes
 * point into `strings` or into the file's image. */
struct object {
    enum gmon_executable_kind kind;
    struct gmon_target target;
    uint16_t machine; /* as ELF numbers them */
    bool underscores; /* the compiler put a _ before each name */
    GArray *symbols;  /* struct object_symbol */
    GArray *code;     /* struct code_range */
    GStringChunk *strings;
    GBytes *dwarf_elf; /* NULL, or the DWARF of another format in an ELF wrapper; caller unrefs */
};

/* Plain COFF, COFF behind a DJGPP stub, and PE. */
bool object_is_coff(const struct gmon_cursor *file);
bool object_read_coff(struct object *object, struct gmon_cursor *file, GError **error);

bool object_is_lout(const struct gmon_cursor *file);
bool object_read_lout(struct object *object, struct gmon_cursor *file, GError **error);

#endif
