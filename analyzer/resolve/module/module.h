/* What is known of the code of one executable or library: its functions, lines and inlined calls.
 *
 * The answers come from the binary if it is at hand, and otherwise from the names that the profile
 * stores. This is the only way in which the graph and the reports learn of code, so they work alike
 * with and without binaries. Addresses are link-time addresses. Debug information is read on first
 * use, and every string that is returned lives as long as the module. */
#ifndef ANALYZER_RESOLVE_MODULE_MODULE_H
#define ANALYZER_RESOLVE_MODULE_MODULE_H

#include "analyzer/symbols/symbol.h"
#include "gmon/model/profile.h"

struct program;

enum module_origin {
    MODULE_UNOPENED,
    MODULE_MISSING, /* there is neither a binary nor a stored name, so it has no symbols */
    MODULE_FROM_BINARY,
    MODULE_FROM_STORED_NAMES,
};

struct module {
    const char *name;     /* short, such as "libc.so.6" */
    const char *path;     /* NULL if it is unknown */
    const char *build_id; /* the linker's, or NULL */
    bool is_own_code;     /* it is a program, or a library whose calls were counted */

    /* module_open() sets the rest. */
    enum module_origin origin;
    const struct symbol *symbols; /* ascending */
    uint32_t symbol_count;
    uint16_t machine;        /* as ELF numbers them */
    bool stripped;           /* the binary has no full symbol table */
    bool has_interpreter;    /* the binary is at hand, and is a dynamically linked program */
    bool has_every_function; /* it also describes the functions that never ran */
    bool is_coherent;        /* it is an l.out or COFF file */
    bool skips_lines;        /* its debug information is left unread, so it has no positions */

    /* Only this folder and pack.c use these. */
    struct program *program;
    uint32_t index;
    struct image *image;
    struct objdump *objdump;
    struct stored_module *stored;
    GStringChunk *strings;
};

/* Describes module `index` of the profile without opening anything. An index that is none of the
 * profile's gives a module that stays missing. The module borrows `profile` and `program`. */
void module_init(struct module *module, const struct gmon_profile *profile, struct program *program,
                 uint32_t index);
/* Finds the binary or the stored names, and adds a notice if they are missing or incomplete. */
void module_open(struct module *module, const struct gmon_profile *profile, GPtrArray *notices);
void module_clear(struct module *module);

/* True if the module is a library that came with the system, and its calls were not counted. */
bool module_is_system_library(const struct module *module);

/* The module must be open for everything below. */

/* The index of the symbol that holds `address`, or GMON_NONE. */
uint32_t module_symbol_at(const struct module *module, uint64_t address);
/* The index of the first symbol that ends after `address`, or symbol_count if there is none. */
uint32_t module_symbol_from(const struct module *module, uint64_t address);
/* True if any byte from `start` up to `end` lies in a section of code. */
bool module_has_code(const struct module *module, uint64_t start, uint64_t end);
/* True if an instruction that starts from `start` up to `end` directly follows the unmasking of
 * interrupts. It is false without the binary, and for a range that is wider than an instruction. */
bool module_unmasks_before(const struct module *module, uint64_t start, uint64_t end);
/* Returns a new array that gives each symbol's position in the binary's own, unsorted table. */
uint32_t *module_listing_order(const struct module *module);

/* The readable form of the mangled `name` of code at `address`. `style` names a demangling style,
 * or is NULL to choose by the language. */
const char *module_readable_name(const struct module *module, const char *name, uint64_t address,
                                 const char *style);
/* The readable names, joined by commas, of the other functions whose identical code the compiler or
 * linker folded into `symbol`. NULL if there are none. */
const char *module_folded_names(const struct module *module, uint32_t symbol);

struct source_position module_position(const struct module *module, uint64_t address);
/* The first address after `address` that may have another position. */
uint64_t module_position_end(const struct module *module, uint64_t address);
/* Appends the symbol's struct line_entry items, in ascending order. With stored names they may
 * cover only the parts of it that ran. */
void module_line_entries(const struct module *module, uint32_t symbol, GArray *entries);
/* Appends a struct inline_frame for each function that is inlined at `address`, outermost first. */
void module_inline_chain(const struct module *module, uint64_t address, GArray *frames);

/* Appends the symbols (uint32_t) that left the stack by tail calls between the call that returns to
 * `return_address` and the symbol `callee`, which is GMON_NONE for code in another module. */
void module_tail_call_path(const struct module *module, uint64_t return_address, uint32_t callee,
                           GArray *symbols);

/* Calls `visit` for each call or jump from `symbol` to the start of a symbol. Returns false if the
 * code cannot be read. */
bool module_visit_direct_calls(const struct module *module, uint32_t symbol,
                               void (*visit)(void *context, uint64_t site, uint64_t target),
                               void *context);

/* Adds a notice if `text`, which was read from `found_path` for the source file that the module
 * calls `path`, is not what the module was built from. */
void module_check_source(const struct module *module, const char *path, const char *found_path,
                         const char *text, size_t size);

#endif
