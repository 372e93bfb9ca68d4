/* What the planner needs to know of a module's file. It uses no symbol table but the dynamic one,
 * so a stripped file gets the same plan. Offsets count from the module's base. */
#ifndef ANALYZER_PLAN_MODULE_H
#define ANALYZER_PLAN_MODULE_H

#include "analyzer/symbols/elf/elf_file.h"

#include <elfutils/libdw.h>

/* Code of more than this many bytes, from the module's base to its end, is not planned. */
#define PLAN_LARGEST_MODULE (1U << 30)

/* The reason for which no module of a process can be counted, if one gives it. */
#define PLAN_USES_COUNTER_REGISTER "it uses the GS register"

struct plan_range {
    uint32_t start, end;
};

struct plan_segment {
    struct plan_range range; /* the part that the file holds */
    const uint8_t *bytes;
    bool is_writable;
};

/* Each array of offsets holds uint32_t. */
struct plan_module {
    uint16_t machine;
    uint64_t base;
    uint32_t size;
    bool is_fixed;        /* it is not position-independent */
    bool guards_branches; /* it asks for AArch64's BTI */
    struct plan_segment code;
    GArray *segments; /* struct plan_segment */
    /* Sections, as struct plan_range. Of the executable ones, only `text` may be changed. */
    GArray *executable, *text, *plt, *got;
    GArray *functions;       /* struct plan_range, in the order of .eh_frame */
    GArray *exports;         /* offsets of the code that other modules can call by name */
    GArray *pointers;        /* offsets in the code that its data seems to point to */
    GArray *early_functions; /* offsets of those that the loader calls before any constructor */
    GArray *copying_slots;   /* offsets of the GOT slots of memcpy() and its like */
    /* Offsets of the GOT slots and functions whose arguments the hooks would not preserve. */
    GArray *special_calls;
    Dwarf_CFI *unwind_table;
};

/* Borrows `file` until it is cleared, which it must be after a failure too. The error's message
 * completes the sentence "Calls were not counted because ...". */
bool plan_module_read(struct plan_module *module, const struct elf_file *file, GError **error);
void plan_module_clear(struct plan_module *module);

/* Whether the file calls the hook of -pg or -finstrument-functions, and so counts its own calls. */
bool plan_module_is_instrumented(const struct elf_file *file);

/* Returns the `size` bytes at `offset`, or NULL if the file does not hold them. */
const uint8_t *plan_module_bytes(const struct plan_module *module, uint64_t offset, size_t size);

/* Whether the unwind table says that the stack is, at `offset`, as at the entry of a function. */
bool plan_module_is_frameless(const struct plan_module *module, uint32_t offset);

static inline bool plan_range_holds(struct plan_range range, uint64_t offset)
{
    return offset >= range.start && offset < range.end;
}

bool plan_ranges_hold(const GArray *ranges, uint64_t offset);
bool plan_offsets_hold(const GArray *offsets, uint32_t offset);

/* The code at an offset within `code`. */
static inline const uint8_t *plan_module_code(const struct plan_module *module, uint32_t offset)
{
    return module->code.bytes + (offset - module->code.range.start);
}

#endif
