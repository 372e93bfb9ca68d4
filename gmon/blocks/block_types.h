/* The table of all block types. */
#ifndef GMON_BLOCK_TYPES_H
#define GMON_BLOCK_TYPES_H

#include "gmon/blocks/block_type.h"

extern const struct gmon_block_type gmon_run_type, gmon_module_type, gmon_thread_type,
    gmon_arcs_type, gmon_frames_type, gmon_bins_type, gmon_histogram_type, gmon_basic_blocks_type,
    gmon_log_type, gmon_timing_type, gmon_strings_type, gmon_named_module_type, gmon_functions_type,
    gmon_lines_type, gmon_inlined_calls_type, gmon_tail_calls_type, gmon_code_ranges_type,
    gmon_task_tree_type, gmon_deepest_stack_type;

/* Every type, and then NULL. Blocks are read, written and merged in this order, so a type comes
 * after those that it refers to. */
extern const struct gmon_block_type *const gmon_block_types[];

/* NULL for a type that holds no part of a profile, or that this release does not know. */
const struct gmon_block_type *gmon_block_type_find(uint16_t type);

#endif
