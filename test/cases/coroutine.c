/* Two stacks take turns. A profiler that keeps a shadow stack, rewrites return
 * addresses or walks frames must survive the switches. */
#include "spin.h"

#include <ucontext.h>

static ucontext_t scheduler, task;
static char task_stack[32768];

KEEP void produce(void)
{
    SPIN_MS(70);
}

KEEP void consume(void)
{
    SPIN_MS(30);
}

KEEP void producer(void)
{
    for (;;) {
        produce();
        swapcontext(&task, &scheduler);
    }
}

int main(void)
{
    getcontext(&task);
    task.uc_stack.ss_sp = task_stack;
    task.uc_stack.ss_size = sizeof task_stack;
    makecontext(&task, producer, 0);
    for (int i = 0; i < 10; i++) {
        swapcontext(&scheduler, &task);
        consume();
    }
    return 0;
}
