/* The overlap of the arc counters of two trees. */
#ifndef GMON_GCDA_OVERLAP_H
#define GMON_GCDA_OVERLAP_H

#include "gmon/combine/overlap.h"
#include "gmon/gcda/tree.h"

/* Returns a new overlap, or NULL with an error if two files of one path are from different
 * builds. */
struct gmon_overlap *gcda_overlap(const struct gcda_tree *first, const struct gcda_tree *second,
                                  double hot_threshold, GError **error);

#endif
