/* Attributes the samples and the counts of basic blocks to functions. */
#ifndef ANALYZER_RESOLVE_SAMPLES_H
#define ANALYZER_RESOLVE_SAMPLES_H

#include "analyzer/resolve/functions.h"

/* Sets the samples and the frames of `tables`. */
struct sample_survey resolve_samples(struct function_table *functions,
                                     struct profile_tables *tables);

/* Sets the blocks of `tables`. */
void resolve_basic_blocks(struct function_table *functions, struct profile_tables *tables);

#endif
