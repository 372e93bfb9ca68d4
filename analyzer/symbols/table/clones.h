/* Joins the pieces and specialised copies that a compiler makes of a function into one family. */
#ifndef ANALYZER_SYMBOLS_CLONES_H
#define ANALYZER_SYMBOLS_CLONES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Tells whether the code at two addresses may come from one compilation unit. */
struct unit_comparer {
    bool (*are_same)(void *context, uint64_t first, uint64_t second);
    void *context;
};

/* Sets `parent`, `base_length`, `is_part` and `is_fragment` of each struct symbol in `symbols`.
 * `units` has the source file that each is listed under, or NULL. */
void clones_link(GArray *symbols, const char *const *units, struct unit_comparer comparer);

/* The same for JIT code, where a family is all the code that was compiled under one name. */
void clones_link_by_name(GArray *symbols);

#endif
