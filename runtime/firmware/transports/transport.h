/* What the rest of the runtime knows of a way out. */
#ifndef RUNTIME_FIRMWARE_TRANSPORT_H
#define RUNTIME_FIRMWARE_TRANSPORT_H

#include "arcprof/firmware.h"

#include <stdbool.h>

struct arcprof_transport {
    /* Deals with a call that found the table of arcs full, by sending it or counting it as lost.
     * The lock is held. */
    void (*take_call)(uintptr_t caller, uintptr_t callee);
    /* Sends the whole profile while recording is paused, and tells whether all of it went out. */
    bool (*dump)(void);
    /* Adds the transport's block at `start` in a buffer of `size` bytes, and returns its end. This
     * and the next may be NULL. */
    uint8_t *(*add_block)(uint8_t *start, size_t size);
    /* Told of each sample's stack pointer under the lock, so that it can time its output. */
    void (*sampled)(uintptr_t sp);
    bool drains; /* take_call() empties the table */
};

static inline bool arcprof_transport_drains(const struct arcprof_transport *transport)
{
    return transport && transport->drains;
}

#endif
