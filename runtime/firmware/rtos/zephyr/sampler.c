/* Starts the profile at boot, and samples from the counter that the devicetree chooses. This is
 * built against Zephyr's headers; for any other system it comes out empty. */
#include "arcprof/firmware.h"

#ifdef __ZEPHYR__

#include "arcprof/tasks.h"
#include "runtime/firmware/rtos/zephyr/zephyr.h"

#include <zephyr/drivers/counter.h>
#include <zephyr/init.h>
#include <zephyr/kernel.h>
#include <zephyr/sw_isr_table.h>

#if !DT_HAS_CHOSEN(arcprof_timer)
#error "choose a spare counter in an overlay: / { chosen { arcprof,timer = &COUNTER; }; };"
#endif
#define TIMER_NODE DT_CHOSEN(arcprof_timer)

/* Some counters are a child of the timer that has the interrupt. */
#if DT_NODE_HAS_PROP(TIMER_NODE, interrupts)
#define INTERRUPT_NODE TIMER_NODE
#else
#define INTERRUPT_NODE DT_PARENT(TIMER_NODE)
#endif
BUILD_ASSERT(DT_NUM_IRQS(INTERRUPT_NODE) == 1,
             "choose a counter with one interrupt as arcprof,timer");

/* The exception number of IRQ 0. */
enum { FIRST_IRQ = 16 };
/* A counter must count this often in a period, or rounding would change the rate. */
enum { LEAST_PERIOD = 100 };

ARCPROF_UNWIND_TABLE(CONFIG_ARCPROF_UNWIND_TABLE_SIZE);
K_KERNEL_STACK_ARRAY_DECLARE(z_interrupt_stacks, CONFIG_MP_MAX_NUM_CPUS, CONFIG_ISR_STACK_SIZE);

static const struct device *const timer = DEVICE_DT_GET(TIMER_NODE);
static uint32_t mean_period;

/* The running thread is looked up for each sample, so a switch of threads costs nothing. */
__attribute__((used)) static void arcprof_note_thread(void)
{
    struct k_thread *thread = _kernel.cpus[0].current;
    const char *stack = (const char *)thread->stack_info.start;
    arcprof_task_switch(thread == _kernel.cpus[0].idle_thread ? ARCPROF_IDLE : thread->name, stack,
                        stack + thread->stack_info.size);
}

/* The linker puts this in the vector table in place of _isr_wrapper(). A driver's callback cannot
 * see the interrupted registers, so the sample is taken here, before the driver runs. */
__attribute__((naked)) void __wrap__isr_wrapper(void)
{
    __asm__ volatile(".syntax unified\n"
                     "ldr r0, =__real__isr_wrapper\n"
                     "mrs r1, ipsr\n"
                     "ldr r2, =%c0\n"
                     "cmp r1, r2\n"
                     "beq 1f\n"
                     "bx r0\n"
                     "1: push {r0, lr}\n"
                     "bl arcprof_note_thread\n"
                     "pop {r0, r1}\n"
                     "mov lr, r1\n"
                     "ldr r1, =arcprof_sample_exception\n"
                     "bx r1\n"
                     ".ltorg" ::"i"(FIRST_IRQ + DT_IRQN(INTERRUPT_NODE)));
}

uint32_t arcprof_zephyr_handler(uint32_t exception, uint32_t vector)
{
    return vector == (uintptr_t)__wrap__isr_wrapper
               ? (uintptr_t)_sw_isr_table[exception - FIRST_IRQ].isr
               : vector;
}

static int start_period(void);

static void arcprof_on_top(const struct device *device, void *context)
{
    start_period();
}

static void arcprof_on_alarm(const struct device *device, uint8_t channel, uint32_t ticks,
                             void *context)
{
    start_period();
}

/* A counter offers alarms, a top value that can be set, or both. */
static int start_period(void)
{
    uint32_t ticks = arcprof_dither(mean_period);
    if (counter_get_num_of_channels(timer) > 0)
        return counter_set_channel_alarm(
            timer, 0, &(struct counter_alarm_cfg){.callback = arcprof_on_alarm, .ticks = ticks});
    return counter_set_top_value(
        timer, &(struct counter_top_cfg){.callback = arcprof_on_top, .ticks = ticks});
}

/* Returns NULL, or why the counter cannot be used. */
static const char *start_timer(void)
{
    if (!device_is_ready(timer))
        return "is not ready";
    mean_period = counter_get_frequency(timer) / CONFIG_ARCPROF_RATE;
    if (mean_period < LEAST_PERIOD)
        return "is too slow; lower CONFIG_ARCPROF_RATE, or its prescaler";
    if (mean_period > counter_get_max_top_value(timer) / 3 * 2)
        return "wraps too soon; raise CONFIG_ARCPROF_RATE, or its prescaler";
    z_arm_irq_priority_set(DT_IRQN(INTERRUPT_NODE), 0, 0);
    return counter_start(timer) == 0 && start_period() == 0 ? NULL : "cannot be started";
}

static int arcprof_start_at_boot(void)
{
    static char buffer[CONFIG_ARCPROF_BUFFER_SIZE];
    arcprof_init_stacks(buffer, sizeof buffer, CONFIG_ARCPROF_RATE, arcprof_zephyr_transport());
    const char *stack = K_KERNEL_STACK_BUFFER(z_interrupt_stacks[0]);
    arcprof_watch_stack(stack, stack + K_KERNEL_STACK_SIZEOF(z_interrupt_stacks[0]));
    const char *problem = start_timer();
    if (problem)
        printk("arcprof: no time is measured, because the counter %s %s\n", timer->name, problem);
    return 0;
}

SYS_INIT(arcprof_start_at_boot, APPLICATION, 0);

#endif
