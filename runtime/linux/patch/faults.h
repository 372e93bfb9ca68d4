/* Hides the stubs from the program's handlers for faults. Such a handler may look up the faulting
 * instruction, walk the stack or throw an exception, and nothing describes the code of a stub. */
#ifndef RUNTIME_LINUX_PATCH_FAULTS_H
#define RUNTIME_LINUX_PATCH_FAULTS_H

#include "runtime/linux/os/patcher.h"

/* This serves as the function of struct arcprof_patcher. */
int arcprof_faults_change_action(int number, const struct sigaction *action, struct sigaction *old,
                                 arcprof_action_changer *change);

#endif
