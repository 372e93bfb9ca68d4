/* A transport sends the pieces that gmon/format/console_format.h describes, as text or as bytes. */
#ifndef RUNTIME_FIRMWARE_TRANSPORTS_TRANSPORT_H
#define RUNTIME_FIRMWARE_TRANSPORTS_TRANSPORT_H

#include "arcprof/firmware.h"
#include "gmon/format/console_format.h"

#include <stdbool.h>

struct arcprof_transport {
    /* Sends one piece. `first` restarts the piece's channel, and a RECALL has no payload. Only the
     * result for the END piece is used: it tells whether the whole dump went out. */
    bool (*send)(enum gmon_console_kind kind, bool first, const uint8_t *payload, size_t size);
    bool drains;
    bool locked;       /* a drain sends under the lock */
    uint16_t max_bins; /* the largest single histogram that is worth its time on this transport */
};

static inline bool arcprof_transport_drains(const struct arcprof_transport *transport)
{
    return transport && transport->drains;
}

#endif
