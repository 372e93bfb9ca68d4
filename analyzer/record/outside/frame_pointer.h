/* What the code of a function tells about its frame pointer, which the kernel does not give for a
 * blocked thread. Addresses are those of the process whose stack is being walked. Only x86-64's
 * code is read; on other machines nothing is known. */
#ifndef ANALYZER_RECORD_OUTSIDE_FRAME_POINTER_H
#define ANALYZER_RECORD_OUTSIDE_FRAME_POINTER_H

#include <stdbool.h>
#include <stdint.h>

/* Finds how far below FP the prologue of the function of `size` bytes at `start` leaves SP. Returns
 * false if the frame has no fixed size, as with alloca(). */
bool find_frame_size(uintptr_t start, uintptr_t size, uintptr_t *frame_size);

/* The function that the call before `return_address` goes to, directly or through the GOT. Returns
 * 0 for any other call. */
uintptr_t find_callee(uintptr_t return_address);

#endif
