/* The call frame information (CFI) of firmware: .debug_frame, or else .eh_frame. */
#ifndef ANALYZER_UNWIND_CFI_H
#define ANALYZER_UNWIND_CFI_H

#include "analyzer/unwind/firmware.h"
#include "analyzer/unwind/frame_state.h"

struct cfi;

/* Borrows `firmware`. It succeeds for a file without such information too. */
struct cfi *cfi_open(const struct firmware *firmware);
void cfi_close(struct cfi *cfi);

/* Sets `state` to what the compiler stated for `address`. Returns false if it stated nothing. */
bool cfi_state_at(struct cfi *cfi, uint64_t address, struct frame_state *state);

#endif
