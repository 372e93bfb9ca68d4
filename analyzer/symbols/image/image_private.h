/* What the files of this folder share about an image. */
#ifndef ANALYZER_SYMBOLS_IMAGE_PRIVATE_H
#define ANALYZER_SYMBOLS_IMAGE_PRIVATE_H

#include "analyzer/symbols/elf/elf_file.h"
#include "analyzer/symbols/image.h"

enum ada_presence { ADA_UNCHECKED, ADA_ABSENT, ADA_PRESENT };

/* Narrows a search by address to a few symbols, so that it touches few cache lines. */
struct symbol_buckets {
    uint64_t start;
    unsigned shift; /* a bucket covers 2^shift bytes */
    uint32_t count;
    uint32_t *firsts; /* for each, and one more: the first symbol that ends after its start */
};

struct image_private {
    struct image_options options;
    GPtrArray *notices;
    struct elf_file *file;
    struct elf_file *debug_file; /* NULL if there is no separate one */
    struct object object;
    GArray *symbols; /* struct symbol */
    GArray *pieces;  /* under -a or -D, the symbols before any was absorbed; else NULL */
    struct symbol_buckets buckets;

    /* Made on first use. */
    struct debug_info *debug_info;
    struct tail_calls *tail_calls;
    enum ada_presence ada;
};

/* An image without code or symbols, for a file that is not at hand. */
struct image *image_stand_in(const char *path);

/* The vDSO of the running kernel, or NULL. */
struct image *image_open_vdso(const struct image_options *options, GPtrArray *notices);

/* Names code that has no symbol in the file: PLT stubs, and the variants of a stripped file's
 * indirect functions. Symbol indexes change. */
void image_add_implied_symbols(struct image *image);

/* The file's code symbol of this name, aliases and labels included, or NULL. Takes linear time. */
const struct object_symbol *image_find_symbol(const struct image *image, const char *name);

/* The `size` bytes of code at `address`, or NULL. */
const uint8_t *image_code_bytes(const struct image *image, uint64_t address, uint64_t size);

/* Each of the following is a step of opening an image, in a file of its own. */

/* Appends the symbols of an `nm` listing. */
bool listing_read(struct object *object, const char *path, GError **error);
/* Fills the image's table from its object's symbols. */
void symbol_table_build(struct image *image);
/* Sets the fields that tell of clones. `units` has each symbol's source file. */
void clones_link(struct image *image, const char *const *units);
/* Each appends to the object's symbols. */
void plt_add_stubs(struct image *image);
void ifunc_add_variants(struct image *image);

/* A new array of struct code_range: where the PLT stubs are. */
GArray *plt_ranges(const struct image *image);

void tail_calls_free(struct tail_calls *tail_calls);

#endif
