/* The records of .eh_frame (Linux Standard Base, "Exception Frames"). */
#ifndef RUNTIME_LINUX_UNWIND_EH_FRAME_H
#define RUNTIME_LINUX_UNWIND_EH_FRAME_H

#include "runtime/linux/unwind/memory.h"

/* The index of one module's FDEs. A table that is all zero is valid and empty. */
struct arcprof_unwind_table {
    uintptr_t index; /* sorted pairs of 32-bit offsets from `base`: a function, then its FDE */
    size_t count;
    uintptr_t base;
};

/* An entry of a table's index. */
struct arcprof_index_entry {
    int32_t function, fde;
};

/* A frame description entry (FDE), which covers one function, together with the common information
 * entry (CIE) that it refers to. */
struct arcprof_fde {
    uintptr_t start, size;
    uint64_t code_factor, data_factor; /* the second is signed */
    uint64_t return_column;
    struct arcprof_reader common_program, program;
};

/* Returns the body of the next record, and moves past it. An empty record ends the section. */
struct arcprof_reader arcprof_next_record(struct arcprof_reader *section);

/* Returns false for a CIE, and for a record that is damaged. */
bool arcprof_fde_parse(struct arcprof_reader record, struct arcprof_fde *fde);

/* Finds the FDE that covers `address`, or returns false. */
bool arcprof_fde_find(const struct arcprof_unwind_table *table, struct arcprof_memory *memory,
                      uintptr_t address, struct arcprof_fde *fde);

#endif
