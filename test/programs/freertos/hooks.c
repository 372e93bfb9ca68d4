/* Expands arcprof/freertos.h on the host, among stand-ins for the names that the kernel gives it.
 */
#include <arcprof/freertos.h>
#include <stdint.h>
#include <stdio.h>

#if !configRECORD_STACK_HIGH_ADDRESS || !INCLUDE_xTaskGetIdleTaskHandle
#error "the kernel would lack a field or a function that the header uses"
#endif

static uint32_t stack[64];

static struct task {
    char pcTaskName[16];
    uint32_t *pxStack, *pxEndOfStack;
} tasks[] = {{"worker", stack, stack + 31}, {"IDLE", stack + 32, stack + 47}}, *pxCurrentTCB;

static struct task *xTaskGetIdleTaskHandle(void)
{
    return &tasks[1];
}

void arcprof_task_switch(const char *name, const void *stack_bottom, const void *stack_top)
{
    printf("%s %td %td\n", name == ARCPROF_IDLE ? "(idle)" : name,
           (const uint32_t *)stack_bottom - stack, (const uint32_t *)stack_top - stack);
}

void arcprof_task_tick(void)
{
    puts("tick");
}

int main(void)
{
    for (int i = 0; i < 2; i++) {
        pxCurrentTCB = &tasks[i];
        traceTASK_SWITCHED_IN();
    }
    traceTASK_INCREMENT_TICK(0);
    return 0;
}
