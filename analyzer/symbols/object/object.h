/* An object is the contents of an executable or library in a form that is the same for every file
 * format: its code, and its symbols as the file lists them. A format's reader fills it in. */
#ifndef ANALYZER_SYMBOLS_OBJECT_H
#define ANALYZER_SYMBOLS_OBJECT_H

#include "analyzer/symbols/symbol.h"
#include "gmon/base/cursor.h"
#include "gmon/read/read.h"

/* These come in any order, and include aliases and labels. */
struct object_symbol {
    const char *name; /* empty for SYMBOL_UNNAMED */
    const char *unit; /* the source file that a static symbol is listed under, or NULL */
    uint64_t address;
    uint64_t size; /* 0 if the file states none; the symbol then runs up to the next one */
    uint8_t kind;  /* enum symbol_kind */
    bool is_static, is_function, is_thumb;
    bool is_weak;
    bool is_versioned; /* it is kept for old programs, as "f@V1" is */
};

/* Names and code bytes point into `strings` or into the mapped file, which must stay open. */
struct object {
    enum gmon_executable_kind kind;
    struct gmon_target target;
    uint16_t machine;     /* as ELF numbers them */
    bool big_endian_code; /* many big-endian machines store instructions little-endian */
    bool underscores;     /* the compiler put a _ before each name */
    GArray *symbols;      /* struct object_symbol */
    GArray *code;         /* struct code_range; the lookups below need it sorted */
    GStringChunk *strings;
};

void object_init(struct object *object);
void object_clear(struct object *object);

/* The code range that holds `address`, or NULL. */
const struct code_range *object_code_at(const struct object *object, uint64_t address);

/* The `size` bytes of code at `address`, or NULL if the file does not hold them all. */
const uint8_t *object_code_bytes(const struct object *object, uint64_t address, uint64_t size);

/* The first symbol of this name, or NULL. Takes linear time. */
const struct object_symbol *object_find_symbol(const struct object *object, const char *name);

#endif
