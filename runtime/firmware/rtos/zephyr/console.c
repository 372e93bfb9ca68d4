/* Prints the profile from a thread that runs only when no other does. This is built against
 * Zephyr's headers; for any other system it comes out empty. */
#include "runtime/firmware/rtos/zephyr/zephyr.h"

#ifdef __ZEPHYR__

#include <zephyr/drivers/uart.h>
#include <zephyr/kernel.h>

enum { STACK_BYTES = 1024, CHARACTERS_AT_ONCE = 16, REST_MS = 20 };

#ifdef CONFIG_UART_CONSOLE

/* This does not use printk(), which may go through a log that drops messages. */
static int arcprof_put(int character)
{
    const struct device *uart = DEVICE_DT_GET(DT_CHOSEN(zephyr_console));
    if (character == '\n')
        uart_poll_out(uart, '\r');
    uart_poll_out(uart, (unsigned char)character);
    return character;
}

const struct arcprof_transport *arcprof_zephyr_transport(void)
{
    return arcprof_deferred(arcprof_put);
}

#else

const struct arcprof_transport *arcprof_zephyr_transport(void)
{
    return NULL;
}

#endif

/* It runs without a UART console too, for an application that sets a deferred transport itself. */
static void arcprof_pump_for_ever(void *first, void *second, void *third)
{
    k_timepoint_t next_dump = sys_timepoint_calc(K_SECONDS(CONFIG_ARCPROF_DUMP_SECONDS));
    for (;;) {
        /* Yielding keeps time for the application's threads of the same priority. */
        while (arcprof_pump(CHARACTERS_AT_ONCE))
            k_yield();
        k_msleep(REST_MS);
        if (CONFIG_ARCPROF_DUMP_SECONDS > 0 && sys_timepoint_expired(next_dump)) {
            arcprof_dump_later();
            next_dump = sys_timepoint_calc(K_SECONDS(CONFIG_ARCPROF_DUMP_SECONDS));
        }
    }
}

K_THREAD_DEFINE(arcprof, STACK_BYTES, arcprof_pump_for_ever, NULL, NULL, NULL,
                K_LOWEST_APPLICATION_THREAD_PRIO, 0, 0);

#endif
