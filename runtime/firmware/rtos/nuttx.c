/* NuttX's <sys/gmon.h> on top of the firmware runtime, for its `gprof` command. nuttx.mk builds it
 * against NuttX's headers; for any other system it comes out empty. */
#include "runtime/firmware/transports/gmon_out.h"

#ifdef __NuttX__

#include "runtime/firmware/state.h"
#include "runtime/firmware/transports/transport.h"

#include <fcntl.h>
#include <nuttx/clock.h>
#include <nuttx/wdog.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/gmon.h>
#include <unistd.h>

#if defined(CONFIG_SMP) || !defined(CONFIG_BUILD_FLAT) || !defined(ARCPROF_CORTEX_M)
#error "arcprof supports flat builds of NuttX on one Cortex-M core"
#endif

/* Define this if an interrupt of your own calls arcprof_sample() at that rate. */
#ifdef ARCPROF_NUTTX_RATE
#define SAMPLES_ON_TICKS 0
#else
#define ARCPROF_NUTTX_RATE TICK_PER_SEC
#define SAMPLES_ON_TICKS 1
#endif

static struct {
    void *buffer; /* from the heap; NULL unless monstartup() has been called */
    bool samples; /* on the ticks of `timer` */
    struct wdog_s timer;
} profiler;

/* NuttX runs its tasks on the process stack if it has a stack for interrupts. */
static bool tasks_use_process_stack(void)
{
    uint32_t control;
    __asm__ volatile("mrs %0, control" : "=r"(control));
    return control & 2;
}

/* A watchdog's function runs in the tick's interrupt, for which NuttX saves no registers. So the PC
 * comes from the frame that the processor pushed on the task's stack. */
static void arcprof_sample_tick(wdparm_t unused)
{
    enum { FRAME_PC = 6 };
    const uintptr_t *frame;
    __asm__ volatile("mrs %0, psp" : "=r"(frame));
    arcprof_sample(frame[FRAME_PC], 0);
    wd_start_next(&profiler.timer, 1, arcprof_sample_tick, unused);
}

static void arcprof_count_as_lost(uintptr_t caller, uintptr_t callee)
{
    (void)caller, (void)callee;
    arcprof_state.run->lost_calls++;
}

static void arcprof_write_to_file(void *file, const void *bytes, size_t size)
{
    fwrite(bytes, 1, size, file);
}

static bool arcprof_dump_to_file(void)
{
    const char *path = getenv("GMON_OUT_PREFIX");
    FILE *file = fopen(path ? path : "gmon.out", "wb");
    if (!file)
        return false;
    struct arcprof_writer writer = {.sink = arcprof_write_to_file, .context = file};
    arcprof_write_profile(&writer);
    arcprof_stream_end(&writer);
    bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

static void discard_profile(void)
{
    moncontrol(0);
    arcprof_state.transport = NULL;
    arcprof_state.run = NULL;
    free(profiler.buffer);
    profiler.buffer = NULL;
}

/* The range only sizes the buffer. If the heap is short, the buffer is halved until it fits. */
void monstartup(unsigned long lowpc, unsigned long highpc)
{
    static const struct arcprof_transport to_file = {.take_call = arcprof_count_as_lost,
                                                     .dump = arcprof_dump_to_file};
    discard_profile();
    profiler.samples = SAMPLES_ON_TICKS && tasks_use_process_stack();
    if (SAMPLES_ON_TICKS && !profiler.samples)
        fputs("arcprof: only calls are counted; set CONFIG_ARCH_INTERRUPTSTACK for time\n", stderr);
#ifdef ARCPROF_NUTTX_BUFFER
    size_t size = ARCPROF_NUTTX_BUFFER;
#else
    size_t size = (highpc - lowpc) / 4 + ARCPROF_MIN_BUFFER;
#endif
    while (size >= ARCPROF_MIN_BUFFER && !(profiler.buffer = malloc(size)))
        size /= 2;
    if (profiler.buffer && arcprof_init(profiler.buffer, size, ARCPROF_NUTTX_RATE, &to_file) == 0)
        moncontrol(1);
    else
        fputs("arcprof: the heap has no room for a profile; enlarge it\n", stderr);
}

void moncontrol(int mode)
{
    if (!profiler.buffer)
        return;
    wd_cancel(&profiler.timer);
    if (mode && profiler.samples)
        wd_start(&profiler.timer, 1, arcprof_sample_tick, 0);
    (mode ? arcprof_start : arcprof_stop)();
}

/* If the file cannot be written, the profile is kept for another try. */
void _mcleanup(void)
{
    if (!profiler.buffer)
        return;
    moncontrol(0);
    if (arcprof_dump() == 0)
        discard_profile();
    else
        perror("arcprof: the profile was not written, and is kept");
}

#endif
