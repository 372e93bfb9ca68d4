/* --by: one function for each thread, process or module, in place of all the functions in it. */
#ifndef ANALYZER_GRAPH_SELECT_GROUPING_H
#define ANALYZER_GRAPH_SELECT_GROUPING_H

#include "analyzer/resolve/profile.h"

enum grouping { GROUP_NONE, GROUP_BY_THREAD, GROUP_BY_PROCESS, GROUP_BY_MODULE };

/* Returns new tables for the samples, calls and blocks of `tables`. The caller clears them. */
struct profile_tables group_tables(const struct resolved_profile *profile,
                                   const struct profile_tables *tables, enum grouping grouping);

#endif
