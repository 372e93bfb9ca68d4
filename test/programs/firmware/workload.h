/* Computations whose calls are known by construction. They also build for the host. */
#ifndef TEST_PROGRAMS_FIRMWARE_WORKLOAD_H
#define TEST_PROGRAMS_FIRMWARE_WORKLOAD_H

#include <stdint.h>

/* Few arcs. heavy() and light(), which is in RAM, share the time 3 to 1. */
uint32_t small_workload(void);
/* Many arcs, and arguments of every kind. */
uint32_t wide_workload(void);

#endif
