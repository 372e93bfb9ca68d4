/* Turns the structs of arena_format.h from the host's byte order to a target's, or back. */
#ifndef GMON_BLOCK_ORDER_H
#define GMON_BLOCK_ORDER_H

#include "gmon/format/arena_format.h"

#include <stdbool.h>

/* `block` starts the whole struct that blocks of `type` have. */
void gmon_block_reorder(struct arcprof_block *block, enum arcprof_block_type type, bool big_endian);

#endif
