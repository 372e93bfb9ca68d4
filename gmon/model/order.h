/* One order for the rows of a profile, which depends on no count and on no order of arrival. */
#ifndef GMON_ORDER_H
#define GMON_ORDER_H

#include "gmon/model/profile.h"

/* Sorts everything but the bins. The executable stays module 0. */
void gmon_sort_profile(struct gmon_profile *profile);

/* Sorts the frames alone: each is followed by all that are below it in the tree. */
void gmon_sort_frames(struct gmon_profile *profile);

/* Orders two struct gmon_arc by caller and callee, whatever their threads. */
int gmon_compare_arc_ends(const void *left, const void *right);

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* For comparators: returns from the function if the two numbers differ. */
#define GMON_ORDER_BY(a, b)                                                                        \
    do {                                                                                           \
        if ((a) != (b))                                                                            \
            return (a) < (b) ? -1 : 1;                                                             \
    } while (0)

#endif
