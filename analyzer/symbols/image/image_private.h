/* The parts of an image that only analyzer/symbols/ may use. */
#ifndef ANALYZER_SYMBOLS_IMAGE_PRIVATE_H
#define ANALYZER_SYMBOLS_IMAGE_PRIVATE_H

#include "analyzer/symbols/dwarf/debug_info.h"
#include "analyzer/symbols/image.h"

enum ada_presence { ADA_UNCHECKED, ADA_ABSENT, ADA_PRESENT };

struct image_private {
    struct image_options options;
    GPtrArray *notices;
    const char *module_name; /* starts the names of unnamed functions */
    enum symbol_source source;
    struct elf_file *file;
    struct elf_file *debug_file; /* NULL if there is no separate one */
    struct object object;
    struct symbol_table table;

    /* These are made on first use. */
    GArray *function_ranges;
    char *code_id;
    struct debug_info *debug_info;
    struct tail_calls *tail_calls;
    GDestroyNotify free_tail_calls;
    enum ada_presence ada;
};

/* How to read the file of a module that a profile names. */
struct image_request {
    const struct image_options *options;
    GPtrArray *notices;
    const char *module_name;
    bool with_implied_symbols; /* as if image_add_implied_symbols() had been called */
};

/* Takes over `file`. Returns NULL if that is NULL, or if it cannot be read as an executable. */
struct image *image_read(struct elf_file *file, const struct image_request *request,
                         GError **error);

/* The vDSO of the running kernel, or NULL. */
struct image *image_read_vdso(const struct image_request *request);

/* An image of JIT code, from the text of the perf map at `path`. */
struct image *image_read_perf_map(const char *path, const char *text, size_t size);

/* Adds the symbols that the file only implies: its PLT stubs and, if it is stripped, the variants
 * of its indirect functions. The indexes of symbols change. */
void image_add_implied_symbols(struct image *image);

/* The code id of the image's file as hex, or NULL if the file does not hold its code. */
const char *image_code_id(const struct image *image);

/* Where the options allow debug files to be looked for. */
struct debug_search image_debug_search(const struct image *image);

struct debug_info *image_debug_info(struct image *image);

#endif
