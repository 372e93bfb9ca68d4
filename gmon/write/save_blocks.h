/* Encodes the model as the blocks of a carrier stream. */
#ifndef GMON_SAVE_BLOCKS_H
#define GMON_SAVE_BLOCKS_H

#include "gmon/format/writer.h"
#include "gmon/model/profile.h"

/* The writer's stream must be open. */
void gmon_write_blocks(struct arcprof_writer *writer, const struct gmon_profile *profile);

#endif
