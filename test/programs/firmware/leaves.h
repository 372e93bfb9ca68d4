/* 64 small functions, for more arcs than a small buffer holds. */
#ifndef TEST_PROGRAMS_FIRMWARE_LEAVES_H
#define TEST_PROGRAMS_FIRMWARE_LEAVES_H

#include <stdint.h>

enum { LEAVES = 64 };

extern uint32_t (*const leaves[LEAVES])(uint32_t);

#endif
