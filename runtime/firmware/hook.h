/* What the hooks in runtime/arch know of the C side. Assembly includes this too. */
#ifndef RUNTIME_FIRMWARE_HOOK_H
#define RUNTIME_FIRMWARE_HOOK_H

#include "runtime/firmware/config.h"

#ifndef __ASSEMBLER__
#include <stdint.h>

/* Counts a call as mcount_internal() does, but is quicker for an arc that is in its home slot. */
void arcprof_hook(uintptr_t caller, uintptr_t callee);
#endif

#endif
