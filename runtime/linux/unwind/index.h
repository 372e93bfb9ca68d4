/* The two ways to get the index of a module's .eh_frame. */
#ifndef RUNTIME_LINUX_UNWIND_INDEX_H
#define RUNTIME_LINUX_UNWIND_INDEX_H

#include "runtime/linux/unwind/eh_frame.h"

/* Takes the linker's index from .eh_frame_hdr. If that has none, `table` stays as it is. */
void arcprof_index_from_header(struct arcprof_unwind_table *table, uintptr_t header, size_t size);

/* Indexes the .eh_frame at `start` into `entries`. No record is smaller than an entry, so `size`
 * bytes of those suffice. */
void arcprof_index_build(struct arcprof_unwind_table *table, uintptr_t start, size_t size,
                         struct arcprof_index_entry *entries);

#endif
