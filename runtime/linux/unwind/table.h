/* Finds a loaded module's index of .eh_frame, or builds one. */
#ifndef RUNTIME_LINUX_UNWIND_TABLE_H
#define RUNTIME_LINUX_UNWIND_TABLE_H

#include "runtime/linux/unwind/eh_frame.h"

#include <link.h>

/* Fills `table` from the program headers of a loaded module. A module without PT_GNU_EH_FRAME, as
 * `gcc -static` and musl-gcc make them, is indexed here from its file at `path` (which may be
 * NULL), into a mapping that is never freed. A signal handler may call this. */
void arcprof_unwind_table_init(struct arcprof_unwind_table *table, uintptr_t bias,
                               const ElfW(Phdr) * headers, size_t header_count, const char *path);

#endif
