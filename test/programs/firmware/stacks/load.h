/* Work whose cost is known by construction: each unit of it runs the same instructions. */
#ifndef TEST_PROGRAMS_FIRMWARE_STACKS_LOAD_H
#define TEST_PROGRAMS_FIRMWARE_STACKS_LOAD_H

#include <stdint.h>

/* Does `units` units of work, and adds that number to `done`. */
void work(unsigned units, volatile uint32_t *done);

/* Does 100 units. seldom() causes 87 of them with one call of work(), and often() the other 13 with
 * a call each. */
void uneven_callers(volatile uint32_t *done);

#endif
