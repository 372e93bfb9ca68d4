/* Walks the stack of an interrupted thread by the rules in .eh_frame.
 *
 * A walk may run in a signal handler, in any number of threads at once. It takes no lock, allocates
 * nothing, and reads no page before the kernel has said that it is readable. It may change errno.
 */
#ifndef RUNTIME_LINUX_UNWIND_UNWIND_H
#define RUNTIME_LINUX_UNWIND_UNWIND_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* Where one module's rules are. All zero is a valid table without rules. It may be copied. */
struct arcprof_unwind_table {
    uintptr_t index; /* sorted pairs of 32-bit offsets from `base`: a function, then its rules */
    size_t count;
    uintptr_t base;
};

/* Fills `table` from the program headers of a loaded module. A module without PT_GNU_EH_FRAME, as
 * `gcc -static` and musl-gcc make them, is indexed here from its file at `path` (which may be
 * NULL), into a mapping that is never freed. Makes system calls only, so a signal handler may call
 * it. */
void arcprof_unwind_table_init(struct arcprof_unwind_table *table, uintptr_t bias,
                               const ElfW(Phdr) * headers, size_t header_count, const char *path);

/* The table of the module that holds `address`, or NULL. It is asked only about readable addresses
 * whose rule is not cached, and a NULL is never cached: this is the place to notice a new module,
 * but generated code gets here in every walk. */
typedef const struct arcprof_unwind_table *arcprof_unwind_lookup(uintptr_t address);

/* Empties the cache of rules. Call it when a module has been unloaded. */
void arcprof_unwind_forget(void);

uintptr_t arcprof_context_pc(const ucontext_t *context);
uintptr_t arcprof_context_sp(const ucontext_t *context);

/* Stores the stack in `frames`, innermost first: the interrupted PC, then each return address less
 * 1. Returns how many, which is at least 1, as `capacity` must be. `cut` tells whether outer frames
 * are missing. The stack of a coroutine ends, whole, at its entry function. */
size_t arcprof_unwind(const ucontext_t *context, arcprof_unwind_lookup *lookup, uintptr_t *frames,
                      size_t capacity, bool *cut);

#endif
