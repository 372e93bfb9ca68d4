/* Reads symbols from the text that `nm`, `nm -S` or /proc/kallsyms prints. */
#ifndef ANALYZER_SYMBOLS_LISTING_H
#define ANALYZER_SYMBOLS_LISTING_H

#include "analyzer/symbols/object/object.h"

/* Appends the listed functions to the object's symbols. Fails if there are none. */
bool listing_read(struct object *object, const char *path, GError **error);

#endif
