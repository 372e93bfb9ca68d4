/* Linked firmware, as far as its unwind table needs to know it: where its instructions are, which
 * functions they make up, and where the table goes. */
#ifndef ANALYZER_UNWIND_FIRMWARE_H
#define ANALYZER_UNWIND_FIRMWARE_H

#include "analyzer/symbols/elf/elf_file.h"
#include "analyzer/unwind/effect.h"

/* A function, or the code from a label up to the next. */
struct routine {
    uint64_t start, end;
    bool is_function, is_profiler;
    bool is_pushing_hook; /* ARM's -pg hook or a veneer for it, which pops a word for its caller */
};

/* From `start` on, the bytes are instructions for `decode`, or data if that is NULL. */
struct encoding_change {
    uint64_t start;
    effect_decoder *decode;
};

struct code_section {
    uint64_t start, end;
    const uint8_t *bytes;
    /* It can be read, and has its final contents, from the moment that the runtime starts. */
    bool is_constant;
    GArray *routines;  /* struct routine: ascending and disjoint */
    GArray *encodings; /* struct encoding_change: ascending, and the first is at `start` */
};

struct firmware {
    struct elf_file *file;
    struct machine machine;
    GArray *sections;                                 /* struct code_section, ascending */
    uint64_t table_address, table_size, table_offset; /* the last is its place in the file */
};

/* Fails unless `path` is firmware for a processor that we know, and has space for a table. */
struct firmware *firmware_open(const char *path, GError **error);
void firmware_close(struct firmware *firmware);

/* The routine that holds `address`, or NULL. */
const struct routine *firmware_routine_at(const struct firmware *firmware, uint64_t address);

#endif
