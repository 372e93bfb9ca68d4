/* One executable or library: address -> function, source line, inline chain.
 * Addresses are link-time ones. Debug information is read on first use, one unit at a time, and
 * every string lives as long as the image. */
#ifndef ANALYZER_SYMBOLS_IMAGE_H
#define ANALYZER_SYMBOLS_IMAGE_H

#include "analyzer/symbols/object.h"

/* All zero gives the defaults. */
struct image_options {
    bool no_static;      /* -a */
    bool functions_only; /* -D */
    const char
        *symbol_listing; /* -S, for the executable alone; as in gprof, these have no position */
    const char *debug_directory, *sysroot;
};

/* One per address, ascending, never overlapping. Code between two symbols is nobody's. A few are
 * empty, such as `etext` and `data_start`: gprof gives them index numbers. */
struct symbol {
    uint64_t address, end; /* first, for address_rank() */
    const char *name;      /* raw, with any clone suffix */
    /* For a compiler's clone, the symbol that stands for its family: the original if it exists,
     * else the first clone. Otherwise the symbol's own index. */
    uint32_t parent;
    uint32_t base_length; /* of the name without clone suffixes */
    bool is_static, is_function;
    bool is_fragment; /* a .cold piece, which its function jumps to */
    bool is_part;     /* a .part piece, which callers may reach directly */
    bool is_thumb;
};

static inline bool symbol_is_bare_label(const struct symbol *symbol)
{
    return !symbol->is_function && symbol->address == symbol->end;
}

struct source_position {
    const char *file; /* the full path, one pointer for each distinct path; NULL if unknown */
    uint32_t line;
};

/* A stretch of code with one function, file and line, as `-l` lists them. */
struct line_entry {
    uint64_t address, end;
    const char *function; /* raw; the inlined function's, for inlined code */
    struct source_position position;
};

struct inline_frame {
    const char *name;                /* raw */
    struct source_position declared; /* with the name, tells inlined functions apart */
    struct source_position called_at;
};

struct direct_call {
    uint64_t site, target;
};

struct image {
    const char *path;
    const char *build_id; /* lower-case hex, or NULL */
    enum gmon_executable_kind kind;
    struct gmon_target target;
    uint16_t machine;
    bool stripped; /* no full symbol table was found, here or in a debug file */
    const struct symbol *symbols;
    uint32_t symbol_count;
    const struct code_range *code; /* ascending */
    uint32_t code_count;
    struct image_private *internal;
};

/* Borrows the strings of `options`, and `notices`, for the life of the image. A file that is no
 * executable gives a GMON_ERROR_FORMAT. */
struct image *image_open(const char *path, const struct image_options *options, GPtrArray *notices,
                         GError **error);
void image_close(struct image *image);

/* The code range that holds `address`, or NULL. */
const struct code_range *image_code_at(const struct image *image, uint64_t address);

/* Whether the file defines or imports a code symbol of this name. Takes linear time. */
bool image_mentions(const struct image *image, const char *name);
/* Whether it mentions the function that -pg makes code call. */
bool image_calls_hook(const struct image *image);

/* The index of the symbol that holds `address`, or GMON_NONE. */
uint32_t image_symbol_at(const struct image *image, uint64_t address);
/* The index of the first symbol that ends after `address`; symbol_count if there is none. */
uint32_t image_symbol_from(const struct image *image, uint64_t address);

/* A new array with, for each symbol, its first place in the file's own, unsorted table. */
uint32_t *image_listed_places(const struct image *image);

struct source_position image_position(struct image *image, uint64_t address);
/* The first address after `address` that may have another position. */
uint64_t image_position_end(struct image *image, uint64_t address);

/* Each appends to an array of the type that it names. */
/* struct line_entry: they tile the symbol, or there are none. */
void image_line_entries(struct image *image, uint32_t index, GArray *entries);
/* struct inline_frame: the functions inlined at `address`, outermost first. */
void image_inline_chain(struct image *image, uint64_t address, GArray *frames);
/* struct direct_call: for `-c`, those to the start of a symbol. False if this machine's code
 * cannot be scanned. */
bool image_direct_calls(const struct image *image, uint32_t symbol, GArray *calls);
/* uint32_t: the symbols that jumped, in order, between the call that returns to `return_address`
 * and the symbol `callee`, which is GMON_NONE for any code in another module. Appends nothing
 * unless DWARF call sites leave only one way. */
void image_tail_call_path(struct image *image, uint64_t return_address, uint32_t callee,
                          GArray *symbols);

/* The readable form of a raw name found at `address`, or `name` itself. `style` is a libiberty
 * style's name, or NULL to choose by language. */
const char *image_demangle(struct image *image, const char *name, uint64_t address,
                           const char *style);

#endif
