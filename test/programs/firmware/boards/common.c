#include "board.h"
#include "runtime/firmware/transports/host_files.h"

extern char board_bss_start[], board_bss_end[];

uint32_t (*board_dither)(uint32_t period);
void (*board_on_tick)(void);
void (*board_after_tick)(void);
void *(*board_next_task)(void *sp);

const struct arcprof_transport *board_transport(void)
{
    const struct arcprof_transport *transport = NULL;
    uint32_t way_out = board_options.way_out;
    if (way_out == SEMIHOSTING)
        transport = arcprof_semihosting("gmon.out");
    if (way_out == CONSOLE)
        transport = arcprof_console(board_put);
    if (way_out == CONSOLE_LOCKED)
        transport = arcprof_console_locked(board_put);
    if (way_out == CONSOLE_UNDRAINED)
        transport = arcprof_console_undrained(board_put);
    if (way_out == DEFERRED)
        transport = arcprof_deferred(board_put);
    if (way_out == PROFILED_CONSOLE)
        transport = arcprof_console(profiled_put);
    return transport;
}

void board_start_profile(uint32_t rate)
{
    if (arcprof_init(board_buffer, board_options.buffer_size, rate, board_transport()) != 0)
        board_exit(3);
}

int board_dump(void)
{
    return board_options.way_out == DEBUGGER ? 0 : arcprof_dump();
}

void board_print(const char *name, uint32_t value)
{
    while (*name)
        board_put(*name++);
    board_put('=');
    for (int shift = 28; shift >= 0; shift -= 4)
        board_put("0123456789abcdef"[value >> shift & 15]);
    board_put('\n');
}

_Noreturn void board_exit(int status)
{
    board_stop_timer();
    if (board_options.waits_for_debugger)
        for (board_print("waiting", 1);;)
            continue;
    for (;;) {
#ifdef __XTENSA__
        arcprof_host_call(1, (uintptr_t)status, 0, 0);
#else
        arcprof_host_call(0x20, 0x20026, (uintptr_t)status, 0);
#endif
    }
}

static void fill_bss(char value)
{
    for (volatile char *byte = board_bss_start; byte < board_bss_end; byte++)
        *byte = value;
}

_Noreturn void board_boot(void)
{
    /* Vendors' start-up code is often built with -pg, and runs while RAM holds anything. */
    fill_bss('Z');
    profiled_start_up();
    fill_bss(0);
    board_exit(main());
}
