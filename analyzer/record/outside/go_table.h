/* Reads the size of a frame from the table that every Go program carries, even a stripped one. Go
 * writes no .eh_frame, and its frame pointers skip the caller of a function that has no frame. It
 * knows the layouts of Go 1.18 and later, for 64-bit little-endian machines. */
#ifndef ANALYZER_RECORD_OUTSIDE_GO_TABLE_H
#define ANALYZER_RECORD_OUTSIDE_GO_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct go_table {
    const uint8_t *bytes; /* borrowed: the section .gopclntab */
    size_t size;
    uint64_t text_start, function_count;
    uint64_t names, values, functions; /* the offsets of three parts of the section */
    uint8_t instruction_size, flags_offset;
};

/* `text_start` serves if the table does not say where the code starts. Returns false for a layout
 * that is not known. */
bool go_table_init(struct go_table *table, const uint8_t *bytes, size_t size, uint64_t text_start);

struct go_frame {
    enum {
        GO_FRAME_ORDINARY,
        GO_FRAME_OUTERMOST,
        GO_FRAME_SWITCHES_STACKS, /* so its caller is on another stack */
    } kind;
    uint32_t size; /* how far SP has moved down since the function's entry */
};

/* `address` is a link-time address. Returns false if it is in no Go function. */
bool go_table_find(const struct go_table *table, uint64_t address, struct go_frame *frame);

#endif
