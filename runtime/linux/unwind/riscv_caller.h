/* Tells the two RISC-V conventions for the -pg hook apart. Assembly may include this.
 *
 * GCC passes the caller in a0 and keeps no frame pointer. Clang 14 keeps one and passes nothing, so
 * that a0 is the function's own argument. A call that the arc table does not know comes here. If a0
 * is no return address and the frame holds one, the function is noted as one of Clang's. */
#ifndef RUNTIME_LINUX_UNWIND_RISCV_CALLER_H
#define RUNTIME_LINUX_UNWIND_RISCV_CALLER_H

#define ARCPROF_FRAMED_CALLEES 4096
#define ARCPROF_FRAME_SIZE_BITS 20 /* with a larger frame, every call takes the slow way */

#ifndef __ASSEMBLER__
#include <stdatomic.h>
#include <stdint.h>

/* Indexed by the callee's address in words. A collision costs only time. */
extern atomic_uintptr_t arcprof_framed_callees[ARCPROF_FRAMED_CALLEES];

void arcprof_count_new_call(uintptr_t a0, uintptr_t callee, uintptr_t fp, uintptr_t sp);
#endif

#endif
