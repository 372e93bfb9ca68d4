/* Firmware whose output meets deadlines, preemption and resets. It needs QEMU's mps2 for its clock.
 * The low byte of the `scenario` option says what it does, and the rest is that one's argument. */
#include "board.h"
#include "leaves.h"

#define TIMER ((volatile uint32_t *)0x40000000)
#define RESET_CONTROL (*(volatile uint32_t *)0xE000ED0C)

enum scenario { CONTROL_LOOP, TWO_DUMPS, GROWING_DUMPS, DUMP_IN_A_DRAIN, RESETS, FAULT, DEAD_PORT };
enum { CLOCK_HZ = 25000000, MILLISECOND = CLOCK_HZ / 1000, CHARACTER_TIME = CLOCK_HZ / 11520 };
enum { SITES = 4, PERIODS = 1200 };

extern char board_buffer[];
static uint32_t argument, calls;

static ARCPROF_UNPROFILED uint32_t now(void)
{
    return ~TIMER[1];
}

/* Calls the leaves from `first` on, each from four places. All of them make 256 arcs. */
static NOT_INLINED void call_leaves(unsigned first, unsigned count)
{
    for (unsigned i = first; i < first + count; i++) {
        leaves[i % LEAVES](0);
        leaves[i % LEAVES](1);
        leaves[i % LEAVES](2);
        leaves[i % LEAVES](3);
        calls += SITES;
    }
}

/* A UART at 115,200 baud, with room for one character. */
static ARCPROF_UNPROFILED int try_put(int character)
{
    static uint32_t last;
    if (now() - last < CHARACTER_TIME)
        return -1;
    last = now();
    return board_put(character);
}

static ARCPROF_UNPROFILED int wait_and_put(int character)
{
    while (try_put(character) < 0)
        continue;
    return character;
}

static const struct arcprof_transport *transport(int (*put)(int))
{
    if (board_options.way_out == DEFERRED)
        return arcprof_deferred(put);
    return board_options.way_out == CONSOLE ? arcprof_console(put) : arcprof_console_undrained(put);
}

#ifdef WITH_STACKS
#define INIT arcprof_init_stacks
#else
#define INIT arcprof_init
#endif

static void start(int (*put)(int))
{
    INIT(board_buffer, board_options.buffer_size, 997, transport(put));
    board_start_timer(1003);
}

/* Each millisecond's work must end within it. The time left over goes to arcprof_pump(), whose
 * last dump is made with the loop still running. An argument of 1 gives it a put() that waits. */
static int control_loop(void)
{
    start(board_options.way_out == DEFERRED && argument == 0 ? try_put : wait_and_put);
    uint32_t release = now(), missed = 0, latest = 0;
    for (uint32_t period = 0; period < PERIODS || arcprof_pump(0); period++) {
        latest = now() - release > latest ? now() - release : latest;
        if (period < PERIODS)
            call_leaves(16 * period, 16);
        if (period == PERIODS - 1)
            arcprof_dump_later();
        release += MILLISECOND;
        missed += (int32_t)(now() - release) > 0;
        while ((int32_t)(now() - release) < 0)
            arcprof_pump(argument == 0 ? 16 : 2);
        if (missed > 10)
            break;
    }
    board_print("missed", missed);
    board_print("latest_us", latest / (CLOCK_HZ / 1000000));
    return board_options.way_out == DEFERRED ? 0 : arcprof_dump();
}

static int dumps(bool growing)
{
    start(board_put);
    for (int round = 0; round < 100; round++)
        call_leaves(0, LEAVES);
    board_stop_timer();
    arcprof_dump();
    if (growing)
        call_leaves(0, LEAVES);
    return arcprof_dump();
}

/* A dump that starts here is in the same position as one from a handler that preempts put(). */
static ARCPROF_UNPROFILED int put_and_dump(int character)
{
    static uint32_t count;
    if (++count == argument) {
        uint32_t result = (uint32_t)arcprof_dump();
        board_print("result", result);
        board_print("calls_before", calls);
    }
    return board_put(character);
}

static int dump_in_a_drain(void)
{
    start(put_and_dump);
    for (unsigned i = 0; i < LEAVES; i++) {
        call_leaves(i, 1);
        while (arcprof_pump(50))
            continue;
    }
    return arcprof_dump();
}

static ARCPROF_UNPROFILED void reset_processor(void)
{
    for (RESET_CONTROL = 0x05FA0004;;)
        continue;
}

/* Counts down the characters of this boot. At 0 the processor is reset, or stops as after a fault.
 */
static ARCPROF_UNPROFILED int put_until_the_end(int character)
{
    if (--argument == 0) {
        board_put('\n');
        board_print("calls", calls);
        if ((board_options.scenario & 255) == RESETS)
            reset_processor();
        arcprof_stop();
        board_exit(0);
    }
    return board_put(character);
}

static void work_and_pump(void)
{
    for (unsigned i = 0;; i++) {
        call_leaves(i, 1);
        while (arcprof_pump(50))
            continue;
    }
}

/* Boots four times. The second boot samples at another rate, and so cannot resume. */
static int resets(void)
{
    uint32_t *boots = (uint32_t *)(void *)&board_buffer[1 << 20];
    uint32_t boot = (*boots)++;
    int resumed = arcprof_resume(INIT, board_buffer, board_options.buffer_size,
                                 boot == 0 ? 500 : 1000, transport(put_until_the_end));
    board_print("resumed", (uint32_t)resumed);
    board_start_timer(1000);
    if (boot < 3)
        work_and_pump();
    argument = UINT32_MAX;
    return arcprof_dump();
}

static ARCPROF_UNPROFILED int refuse(int character)
{
    (void)character;
    return -1;
}

static int dead_port(void)
{
    start(refuse);
    call_leaves(0, LEAVES);
    board_print("waiting_output", (uint32_t)arcprof_pump(1000));
    board_print("result", (uint32_t)arcprof_dump());
    return 0;
}

int main(void)
{
    TIMER[2] = UINT32_MAX;
    TIMER[0] = 1;
    arcprof_watch_stack(board_stack_bottom, board_stack_top);
    argument = board_options.scenario >> 8;
    enum scenario scenario = board_options.scenario & 255;
    if (scenario == FAULT) {
        start(put_until_the_end);
        work_and_pump();
    }
    int result = scenario == CONTROL_LOOP      ? control_loop()
                 : scenario == DUMP_IN_A_DRAIN ? dump_in_a_drain()
                 : scenario == RESETS          ? resets()
                 : scenario == DEAD_PORT       ? dead_port()
                                               : dumps(scenario == GROWING_DUMPS);
    board_print("calls", calls);
    return result != 0;
}
