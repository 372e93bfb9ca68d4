/* Disassembles the code of a file with an objdump.
 *
 * Each run of objdump reads all of the file's symbols, so a run for each function would take
 * quadratic time. The functions are therefore taken in a few dozen batches of neighbours, and the
 * output for each batch is kept. */
#ifndef ANALYZER_RESOLVE_MODULE_OBJDUMP_H
#define ANALYZER_RESOLVE_MODULE_OBJDUMP_H

#include "analyzer/resolve/module/instruction.h"
#include "analyzer/symbols/image.h"

struct objdump;

/* Borrows the image, and runs nothing yet. */
struct objdump *objdump_new(const struct image *image);
void objdump_free(struct objdump *objdump);

/* Appends the symbol's struct instruction, with new texts, in ascending order. `program` must be
 * the same in every call. If it is NULL, the usual ones for the machine are tried. */
void objdump_append(struct objdump *objdump, const char *program, uint32_t symbol,
                    GArray *instructions);

#endif
