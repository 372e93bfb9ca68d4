/* An image is one executable or library. It maps an address to a function, a source line and a
 * chain of inlined functions, whatever the format of the file.
 *
 * All addresses are link-time addresses. Debug information is read on first use, one compilation
 * unit at a time. Every string that a function here returns lives as long as the image. */
#ifndef ANALYZER_SYMBOLS_IMAGE_H
#define ANALYZER_SYMBOLS_IMAGE_H

#include "analyzer/symbols/symbol.h"
#include "gmon/read/read.h"

/* A struct of zeros gives the defaults. */
struct image_options {
    bool no_static;      /* -a */
    bool functions_only; /* -D */
    /* -S: a file that replaces the executable's symbols. As in gprof, these have no lines. */
    const char *symbol_listing;
    const char *debug_directory, *sysroot;
    bool ask_debuginfod; /* allows downloads from the servers that DEBUGINFOD_URLS names */
    /* The system's libraries give function names only; see module_is_system_library(). */
    bool no_system_lines;
    /* No binary is opened where the profile stores all that is known of the code that ran. */
    bool prefers_stored_names;
};

struct image {
    const char *path;
    const char *build_id; /* lower-case hex, or NULL */
    enum gmon_executable_kind kind;
    struct gmon_target target;
    uint16_t machine;             /* as ELF numbers them */
    bool stripped;                /* no full symbol table was found, here or in a debug file */
    bool has_interpreter;         /* it is a dynamically linked program */
    const struct symbol *symbols; /* ascending */
    uint32_t symbol_count;
    const struct code_range *code; /* ascending */
    uint32_t code_count;
    struct image_private *internal;
};

/* The image borrows the strings of `options`, and `notices` (which may be NULL), until it is
 * closed. Fails with GMON_ERROR_FORMAT if the file is no executable. */
struct image *image_open(const char *path, const struct image_options *options, GPtrArray *notices,
                         GError **error);
/* An image without code or symbols, which stands for a file that is not at hand. */
struct image *image_stand_in(const char *path);
void image_close(struct image *image);

/* The code range that holds `address`, or NULL. */
const struct code_range *image_code_at(const struct image *image, uint64_t address);

/* The functions that .eh_frame describes, as struct address_range: ascending, disjoint, and each
 * within one code range. They need no symbols. PLT stubs are left out, and a part such as f.cold
 * has a range of its own. The image owns the array, which is empty if the file has no such table.
 */
const GArray *image_function_ranges(const struct image *image);

/* Whether the file defines or imports a code symbol of this name. Takes linear time. */
bool image_mentions(const struct image *image, const char *name);
/* Whether the file defines or imports a function that has SYMBOL_ROLE_HOOK. */
bool image_calls_hook(const struct image *image);

/* The index of the symbol that holds `address`, or GMON_NONE. */
uint32_t image_symbol_at(const struct image *image, uint64_t address);
/* The index of the first symbol that ends after `address`; symbol_count if there is none. */
uint32_t image_symbol_from(const struct image *image, uint64_t address);

/* Appends the mangled names of the other functions whose code a compiler or linker folded into this
 * symbol's, up to 64 of them. Mere aliases, such as the variants of a constructor, are left out. */
void image_folded_names(const struct image *image, uint32_t symbol, GPtrArray *names);

/* Returns a new array that gives, for each symbol, its position in the file's own unsorted table.
 * The caller frees it with g_free(). */
uint32_t *image_listed_positions(const struct image *image);

struct source_position image_position(struct image *image, uint64_t address);
/* The first address after `address` that may have another position. */
uint64_t image_position_end(struct image *image, uint64_t address);

/* Appends the struct line_entry items of the symbol `index`. Together they cover the whole symbol;
 * there are none if it has no debug information. */
void image_line_entries(struct image *image, uint32_t index, GArray *entries);

/* Appends a struct inline_frame for each function that is inlined at `address`, outermost first. */
void image_inline_chain(struct image *image, uint64_t address, GArray *frames);

/* Appends a struct direct_call for each call or jump from `symbol` to the start of a symbol, as
 * `-c` needs. Returns false if this machine's code cannot be scanned. */
bool image_direct_calls(const struct image *image, uint32_t symbol, GArray *calls);

/* True if the instruction at `address` is the first that runs after interrupts are unmasked. */
bool image_unmasks_before(const struct image *image, uint64_t address);

/* Finds the functions that tail calls removed from the stack between the call that returns to
 * `return_address` and the symbol `callee`, which is GMON_NONE for any code in another module.
 * Appends their indexes (uint32_t), outermost first, but only if DWARF allows exactly one path. */
void image_tail_call_path(struct image *image, uint64_t return_address, uint32_t callee,
                          GArray *symbols);

/* The readable form of a mangled name found at `address`, or `name` itself. `style` is the name of
 * a libiberty style, or NULL to choose by language. */
const char *image_demangle(struct image *image, const char *name, uint64_t address,
                           const char *style);

#endif
