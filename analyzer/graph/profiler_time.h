/* The samples that are the profiler's, though the runtime could not mark them so. */
#ifndef ANALYZER_GRAPH_PROFILER_TIME_H
#define ANALYZER_GRAPH_PROFILER_TIME_H

#include "analyzer/graph/rows.h"

struct place profiler_place(struct builder *builder, uint32_t thread);

/* Whether, by its name, it is one of our runtime's functions or the PLT stub of one. */
bool is_runtime_code(const struct builder *builder, const struct place *place);

/* The stub through which a module calls the hook lies in that module. If `place` is in such a stub,
 * it becomes the profiler's place and true is returned. */
bool claim_for_profiler(struct builder *builder, struct place *place, double samples);

#endif
