/* Answers the questions of module.h from the names that a profile stores. It also defines what
 * pack.c must write for those answers to equal the binary's. */
#ifndef ANALYZER_RESOLVE_MODULE_STORED_MODULE_H
#define ANALYZER_RESOLVE_MODULE_STORED_MODULE_H

#include "analyzer/symbols/symbol.h"
#include "gmon/model/profile.h"

/* The `callee` of a stored tail call that leads into another module. */
#define STORED_CALLEE_ELSEWHERE UINT64_MAX

/* The rows of one module in a set of stored names, which are sorted by address. */
#define STORED_ROWS(type)                                                                          \
    struct {                                                                                       \
        const type *rows;                                                                          \
        uint32_t count;                                                                            \
    }

struct stored_module {
    struct symbol *symbols; /* one for each of `functions` */
    uint32_t symbol_count;
    STORED_ROWS(struct gmon_function) functions;
    STORED_ROWS(struct gmon_inlined_call) inlined_calls;
    STORED_ROWS(struct gmon_tail_call) tail_calls;
    STORED_ROWS(struct gmon_code_range) code_ranges;
    /* The stored lines are of two kinds. Those that name a function are the stretches of -l, and
     * the others are rows of the line table. Both arrays hold struct line_entry. */
    GArray *stretches, *positions;
    GHashTable *readable_names; /* by mangled name */
};

/* Borrows `names`, whose rows must not change while the module is in use. */
struct stored_module *stored_module_new(const struct gmon_names *names, uint32_t module);
void stored_module_free(struct stored_module *stored);

/* The `flags` of the struct gmon_function that stores `symbol`. `listing_position` is as
 * module_listing_order() gives it. */
uint32_t stored_function_flags(const struct symbol *symbol, uint32_t listing_position);

/* Each is as the function of the same name in module.h. */
uint32_t stored_symbol_from(const struct stored_module *stored, uint64_t address);
uint32_t stored_symbol_at(const struct stored_module *stored, uint64_t address);
bool stored_has_code(const struct stored_module *stored, uint64_t start, uint64_t end);
uint32_t stored_listing_position(const struct stored_module *stored, uint32_t symbol);
struct source_position stored_position(const struct stored_module *stored, uint64_t address);
uint64_t stored_position_end(const struct stored_module *stored, uint64_t address);
void stored_line_entries(const struct stored_module *stored, uint32_t symbol, GArray *entries);
void stored_inline_chain(const struct stored_module *stored, uint64_t address, GArray *frames);
void stored_tail_call_path(const struct stored_module *stored, uint64_t return_address,
                           uint32_t callee, GArray *symbols);

/* NULL unless a readable name is stored, which is so only where demangling needed the binary. */
const char *stored_readable_name(const struct stored_module *stored, const char *name);

#endif
