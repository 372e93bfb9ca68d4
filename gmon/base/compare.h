/* Helpers for the comparison functions that sorting and searching take. */
#ifndef GMON_COMPARE_H
#define GMON_COMPARE_H

/* -1, 0 or 1 as `a` is less than, equal to or greater than `b`. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Returns the order of two numbers from the enclosing function, unless they are equal. */
#define GMON_ORDER_BY(a, b)                                                                        \
    do {                                                                                           \
        if ((a) != (b))                                                                            \
            return (a) < (b) ? -1 : 1;                                                             \
    } while (0)

#endif
