/* Tells what the user may have meant by a word that names nothing. */
#ifndef ANALYZER_BASE_MISSPELLING_H
#define ANALYZER_BASE_MISSPELLING_H

#include <stddef.h>
#include <stdint.h>

#define UNLIKE SIZE_MAX

/* The number of typing errors that turn `name` into `typed`, or UNLIKE if they are too many for a
 * word of that length. Letter case is ignored. */
size_t misspelling_distance(const char *typed, size_t typed_length, const char *name,
                            size_t name_length);

#endif
