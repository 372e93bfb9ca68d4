/* What the parts of the Zephyr module offer to each other and to the runtime. */
#ifndef RUNTIME_FIRMWARE_RTOS_ZEPHYR_ZEPHYR_H
#define RUNTIME_FIRMWARE_RTOS_ZEPHYR_ZEPHYR_H

#include "arcprof/firmware.h"

/* The deferred transport to the UART console, or NULL if there is no such console. */
const struct arcprof_transport *arcprof_zephyr_transport(void);

/* Most interrupts share one `vector`. This returns the handler that it calls for `exception`. */
uint32_t arcprof_zephyr_handler(uint32_t exception, uint32_t vector);

#endif
