/* Hands a full table of arcs, and each dump, to the transport. */
#include "runtime/firmware/port.h"
#include "runtime/firmware/transports/transport.h"

struct arcprof_arc_table *arcprof_port_make_room(struct arcprof_arc_table *table, uintptr_t caller,
                                                 uintptr_t callee)
{
    (void)table;
    if (arcprof_state.transport && !arcprof_state.dumping)
        arcprof_state.transport->take_call(caller, callee);
    else
        arcprof_state.run->lost_calls++;
    return NULL;
}

int arcprof_dump(void)
{
    struct arcprof_state *state = &arcprof_state;
    uintptr_t lock = arcprof_port_lock();
    uint32_t recording = state->recording;
    bool written = false;
    if (state->transport && !state->dumping) {
        state->dumping = true;
        state->recording = 0;
        arcprof_port_unlock(lock);
        written = state->transport->dump();
        lock = arcprof_port_lock();
        state->dumping = false;
        state->recording = recording;
    }
    arcprof_port_unlock(lock);
    return written ? 0 : -1;
}
