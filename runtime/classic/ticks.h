/* The clock behind profil(), sprofil() and monitor(). Freestanding.
 * On Linux it ticks 100 times a second of CPU time; on firmware, once a sample. */
#ifndef RUNTIME_CLASSIC_TICKS_H
#define RUNTIME_CLASSIC_TICKS_H

#include <stdint.h>

/* Each has a listener of its own, so one does not stop another. Firmware has only the first. */
enum arcprof_tick_user {
    ARCPROF_TICKS_PROFIL,
    ARCPROF_TICKS_SPROFIL,
    ARCPROF_TICKS_MONITOR,
    ARCPROF_TICK_USERS,
};

/* Runs in a signal handler or an interrupt, and never twice at once. */
typedef void arcprof_tick_listener(uintptr_t pc, unsigned ticks);

/* Replaces the user's listener; NULL stops it. On return no thread is still in the old one.
 * Returns 0, or -1 with errno set; stopping cannot fail. */
int arcprof_ticks_listen(enum arcprof_tick_user user, arcprof_tick_listener *listener);

#endif
