/* From an address to the rows that stand for it. A row is made when it is first asked for. */
#ifndef ANALYZER_GRAPH_ROWS_H
#define ANALYZER_GRAPH_ROWS_H

#include "analyzer/graph/builder.h"

struct place {
    uint64_t address;
    uint32_t module, thread;
    uint32_t symbol;     /* GMON_NONE if there is none */
    struct image *image; /* NULL if there is none */
};

void rows_init(struct builder *builder);
void rows_clear(struct builder *builder);

struct place place_at(struct builder *builder, uint32_t module, uint64_t address, uint32_t thread);
/* Somewhere in the executable, which always has an image. */
struct place executable_place(struct builder *builder);
/* The start of another symbol of the same image. */
struct place place_of_symbol(const struct place *near, uint32_t symbol);

/* The function's row, or that of the unknown code, mark or group that takes its place. */
uint32_t function_row(struct builder *builder, const struct place *place);
/* The same, or under -l the line's row, or under --inlines the innermost inlined function's.
 * If `end` is not NULL it is lowered to where the line ends. */
uint32_t code_row(struct builder *builder, const struct place *place, uint64_t *end);
/* Appends the uint32_t rows from the function's to the code's. */
void append_rows_at(struct builder *builder, const struct place *place, GArray *rows);

/* Makes rows for the rest of the executable's functions, and of its lines under -l. */
void add_remaining_rows(struct builder *builder);

/* Whether going from `from` to the start of `to` only continues a call that the compiler split. */
bool continues_call(const struct builder *builder, const struct place *from,
                    const struct place *to);

/* Sets `symbols` to those that jumped, in order, between the instruction `call` and `callee`.
 * Finds none in other people's libraries: unpacking libc's DWARF would take most of a report's
 * time. */
void find_tail_calls(const struct builder *builder, const struct place *call,
                     const struct place *callee, GArray *symbols);

/* Shared by the files that make rows. */
uint32_t add_row(struct builder *builder, enum row_kind kind, const char *raw_name,
                 const struct place *place);
void set_row_position(struct builder *builder, uint32_t row, struct source_position position);
uint32_t line_row(struct builder *builder, const struct place *place, uint64_t *end);
/* The innermost inlined row at `place`, else `host`. Appends each one to `rows`, unless NULL. */
uint32_t inlined_row(struct builder *builder, const struct place *place, uint32_t host,
                     GArray *rows);

#endif
