/* The runtime's side of gmon/format/code_id_format.h. */
#ifndef RUNTIME_LINUX_CODE_ID_H
#define RUNTIME_LINUX_CODE_ID_H

#include "gmon/format/code_id_format.h"
#include "runtime/linux/os/loader.h"

/* Computes the id of a module that is loaded. It makes no system call, so a signal handler may call
 * it, and it reads at most 256 KiB of each segment. */
void arcprof_code_id_of(const struct arcprof_image *image, uint8_t id[ARCPROF_CODE_ID_SIZE]);

#endif
