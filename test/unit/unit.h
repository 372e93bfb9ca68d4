#ifndef TEST_UNIT_UNIT_H
#define TEST_UNIT_UNIT_H

#include <check.h>

/* Defined once by each test program. */
void add_tests(TCase *tests);

#endif
