/* A stripped library exports `strlen` only as a resolver, which picks one of several variants that
 * have no symbols. The functions whose addresses the resolver takes are those variants. */
#ifndef ANALYZER_SYMBOLS_IFUNC_H
#define ANALYZER_SYMBOLS_IFUNC_H

#include "analyzer/symbols/elf/elf_file.h"

/* Appends a symbol such as "strlen.ifunc.2" for each variant and each resolver to `object`, which
 * was read from `file`. `functions` is the result of eh_frame_functions(). */
void ifunc_add_variants(const struct elf_file *file, const GArray *functions,
                        struct object *object);

#endif
