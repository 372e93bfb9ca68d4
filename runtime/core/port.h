/* What the core needs from the system under it. The chosen header defines, mostly inline:
 *
 *   ARCPROF_MAX_PROBES                     slots that a search looks at before it gives up
 *   arcprof_port_state                     a type: what leave() needs from enter()
 *   arcprof_port_enter(&state, callee)     the arc table to count in, or NULL to count nothing
 *   arcprof_port_leave(state)              called after every enter()
 *   arcprof_port_home(table, caller, callee)
 *                                          the first slot to try; a hook's fast path must agree
 *   arcprof_port_claim(&count)             turns 0 into 1, and says whether it did
 *   arcprof_port_increment(&count)
 *   arcprof_port_make_room(table, caller, callee)
 *                                          a table to try next, or NULL once the port has dealt
 *                                          with the call itself or counted it as lost
 */
#ifndef RUNTIME_CORE_PORT_H
#define RUNTIME_CORE_PORT_H

#include "runtime/core/arcs.h"

#ifdef __linux__
#include "runtime/linux/port.h"
#else
#include "runtime/firmware/port.h"
#endif

#endif
