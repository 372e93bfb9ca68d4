/* The canonical order of a profile's rows. It depends neither on the counts nor on the order in
 * which the rows arrived, so a sorted sum is the same whatever the order of its inputs. */
#ifndef GMON_ORDER_H
#define GMON_ORDER_H

#include "gmon/base/compare.h"
#include "gmon/model/profile.h"

/* Sorts everything but the bins, which are always sorted. */
void gmon_sort_profile(struct gmon_profile *profile);

/* Sorts the modules and renumbers the references to them. The executable stays module 0. Of the
 * other rows, only the stored names move. */
void gmon_sort_modules(struct gmon_profile *profile);

/* Sorts the frames so that each is followed by its subtree. Returns the former index of each frame,
 * in an array that the caller frees. */
uint32_t *gmon_sort_frames(struct gmon_profile *profile);

/* Orders two struct gmon_arc by caller and callee, whatever their threads. */
int gmon_compare_arc_ends(const void *left, const void *right);

#endif
