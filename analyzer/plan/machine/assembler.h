/* Collects the tables of a plan while its stubs are written. */
#ifndef ANALYZER_PLAN_ASSEMBLER_H
#define ANALYZER_PLAN_ASSEMBLER_H

#include "analyzer/plan/machine/module.h"
#include "gmon/format/plan_format.h"

struct assembler {
    const struct plan_module *module;
    uint32_t cells_size; /* the stubs come after the cells */
    GArray *tables[ARCPROF_PLAN_TABLES];
};

/* Where a branch or a reference leads. */
struct destination {
    enum { IN_MODULE, IN_STUB_AREA } area;
    uint32_t offset;
};

void assembler_init(struct assembler *assembler, const struct plan_module *module,
                    uint32_t cells_size);
void assembler_clear(struct assembler *assembler);

/* Empties every table. */
void assembler_restart(struct assembler *assembler);

/* The offset in the stub area of the next byte. */
static inline uint32_t assembler_here(const struct assembler *assembler)
{
    return assembler->cells_size + assembler->tables[ARCPROF_PLAN_STUBS]->len;
}

/* The byte at an offset of the stub area that has been written. Adding code may move it. */
static inline uint8_t *assembler_at(const struct assembler *assembler, uint32_t offset)
{
    return (uint8_t *)assembler->tables[ARCPROF_PLAN_STUBS]->data +
           (offset - assembler->cells_size);
}

static inline void assembler_add(struct assembler *assembler, const void *bytes, size_t size)
{
    g_array_append_vals(assembler->tables[ARCPROF_PLAN_STUBS], bytes, (guint)size);
}

static inline void assembler_add_word(struct assembler *assembler, uint32_t word)
{
    assembler_add(assembler, &word, sizeof word);
}

/* Lists the word that comes next in one of the tables of words that the runtime adjusts. */
void assembler_relocate_next(struct assembler *assembler, enum arcprof_plan_table table);

/* Says what the code that comes next is doing; see struct arcprof_origin. */
void assembler_set_origin(struct assembler *assembler, uint32_t offset);

void assembler_patch(struct assembler *assembler, enum arcprof_plan_table table, uint32_t offset,
                     uint32_t value);

/* Returns the plan's bytes, or NULL if they are too many for it. */
GBytes *assembler_finish(const struct assembler *assembler);

#endif
