/* Passes each sample on to profil(). */
#include "runtime/firmware/state.h"

int arcprof_ticks_listen(enum arcprof_tick_user user, arcprof_tick_listener *listener)
{
    (void)user;
    uintptr_t lock = arcprof_port_lock();
    arcprof_state.listener = listener;
    arcprof_port_unlock(lock);
    return 0;
}
