/* The modules of this process, with the plans that have been applied to them. The table changes
 * only under the loader's lock. Anyone may read it, a signal handler too. */
#ifndef RUNTIME_LINUX_PATCH_MODULES_H
#define RUNTIME_LINUX_PATCH_MODULES_H

#include "gmon/format/plan_format.h"
#include "runtime/linux/os/patcher.h"

struct arcprof_patched_module {
    _Atomic uintptr_t end; /* stored last; 0 in a free entry */
    uintptr_t base;        /* of its first page */
    uint32_t number;       /* the recorder's, or 0 */
    bool is_loaded;        /* scratch, for the search for unloaded modules */

    /* The rest is set only if the module is counted. */
    const struct arcprof_plan *plan;
    struct arcprof_cells *cells; /* the start of its stub area */
    size_t stub_area_size;
    uint8_t code_id[ARCPROF_CODE_ID_SIZE];
};

/* Returns a zeroed entry for the caller to fill in, or NULL if the table is full. */
struct arcprof_patched_module *arcprof_patched_module_add(void);

/* Returns the next entry in use after `module`, which is NULL at first, or NULL after the last. */
struct arcprof_patched_module *arcprof_patched_module_next(struct arcprof_patched_module *module);

/* These return NULL if there is none. */
struct arcprof_patched_module *arcprof_patched_module_at(uintptr_t address);
struct arcprof_patched_module *arcprof_patched_module_of_stub(uintptr_t address);

/* Writes an address as an import's target is, or returns ARCPROF_TARGET_VARIES if it cannot be. */
uint64_t arcprof_patched_target(uintptr_t address);

/* Returns where the stub at `pc` goes on to run the module's instruction at `address`. If it does
 * not, that is `address` itself. */
uintptr_t arcprof_patched_later_copy(uintptr_t pc, uintptr_t address);

/* These serve as the functions of struct arcprof_patcher. */
struct arcprof_stub_state arcprof_patched_find_stub(uintptr_t pc);
bool arcprof_patched_follows_moved_call(uintptr_t pc);
uintptr_t arcprof_patched_uncounted_entry(uintptr_t address);
bool arcprof_patched_code_id(uintptr_t start, uint8_t id[ARCPROF_CODE_ID_SIZE]);

#endif
