/* Twins are different functions that a compiler or linker folded into one copy, because their code
 * was identical. A symbol table shows them just as it shows the aliases of one function, so the
 * two are told apart by the conventions for naming aliases. */
#ifndef ANALYZER_SYMBOLS_TWINS_H
#define ANALYZER_SYMBOLS_TWINS_H

#include "analyzer/symbols/object/object.h"

GArray *twins_new(void);

/* Keeps `other` if it may be a twin of `shown`, which has the same address and names the code in
 * reports. Returns whether it did. Calls must come in the order of addresses. */
bool twins_consider(GArray *twins, const struct object_symbol *shown,
                    const struct object_symbol *other);

/* Appends the names of the twins of `symbol`. */
void twins_find(GArray *twins, const struct symbol *symbol, GPtrArray *names);

#endif
