/* Finds the different functions that a compiler or linker folded into one copy, because their code
 * was identical. A symbol table shows them just as it shows the aliases of one function, so the
 * two are told apart by the conventions for naming aliases. */
#ifndef ANALYZER_SYMBOLS_FOLDING_H
#define ANALYZER_SYMBOLS_FOLDING_H

#include "analyzer/symbols/object/object.h"

/* Returns an empty list of folded functions. */
GArray *folded_new(void);

/* Keeps `other` if it may have been folded into `shown`, which has the same address and names the
 * code in reports. Returns whether it did. Calls must come in the order of addresses. */
bool folded_consider(GArray *folded, const struct object_symbol *shown,
                     const struct object_symbol *other);

/* Appends the names of the functions that were folded into `symbol`. */
void folded_find(GArray *folded, const struct symbol *symbol, GPtrArray *names);

#endif
