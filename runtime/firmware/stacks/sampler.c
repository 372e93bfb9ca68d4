#include "runtime/firmware/stacks/sampler.h"

#include "arcprof/tasks.h"
#include "runtime/firmware/stacks/running.h"
#include "runtime/firmware/stacks/tree.h"
#include "runtime/firmware/state.h"

#ifdef __XTENSA_WINDOWED_ABI__
enum { READ_BELOW_SP = 16 };
#else
enum { READ_BELOW_SP = 0 };
#endif

#ifdef ARCPROF_CORTEX_M

#define VTOR (*(const volatile uint32_t *const volatile *)0xE000ED08)
enum { EXCEPTION_MASK = 0x1FF, SYSTICK = 15 };

/* Returns the root of the exception that the sample interrupted, or NULL if there was none. */
ARCPROF_INLINE struct arcprof_root *interrupt_root(bool is_off_the_task_stack)
{
    (void)is_off_the_task_stack;
    uint32_t number = arcprof_interrupted_psr & EXCEPTION_MASK;
    if (number == 0)
        return NULL;
    struct arcprof_root *root = arcprof_tree_root(ARCPROF_ROOT_INTERRUPT + number, NULL);
    root->handler = VTOR[number];
    return root;
}

/* SysTick is the clock of a scheduler even if that does not call arcprof_task_tick(). */
ARCPROF_INLINE bool samples_on_the_tick(void)
{
    uint32_t number;
    __asm__("mrs %0, ipsr" : "=r"(number));
    return number == SYSTICK && arcprof_running.has_task;
}

#else

/* A handler that does not name itself still shows if it runs on a stack of its own. */
ARCPROF_INLINE struct arcprof_root *interrupt_root(bool is_off_the_task_stack)
{
    return arcprof_running.interrupt || is_off_the_task_stack
               ? arcprof_tree_root(ARCPROF_ROOT_INTERRUPT, arcprof_running.interrupt)
               : NULL;
}

ARCPROF_INLINE bool samples_on_the_tick(void)
{
    return false;
}

#endif

ARCPROF_INLINE bool holds(uintptr_t top, uintptr_t size, uintptr_t sp)
{
    return size > READ_BELOW_SP && top - sp <= size - READ_BELOW_SP;
}

/* Returns the root of the interrupted code. Sets the top of the walk, and `stack_size`, to those of
 * the stack that it was using; the size is 0 if that is unknown. */
ARCPROF_INLINE struct arcprof_root *find_root(struct arcprof_walk *walk, uintptr_t *stack_size)
{
    const struct arcprof_running *running = &arcprof_running;
    bool is_off_the_task_stack = false;
    walk->top = running->stack_top;
    *stack_size = running->stack_top - running->stack_bottom;
    if (!holds(walk->top, *stack_size, walk->sp)) {
        walk->top = arcprof_state.stack_top;
        *stack_size = arcprof_state.stack_size;
        if (holds(walk->top, *stack_size, walk->sp))
            is_off_the_task_stack = running->stack_top != 0;
        else
            *stack_size = 0;
    }
    struct arcprof_root *root = interrupt_root(is_off_the_task_stack);
    unsigned kind = !running->has_task              ? ARCPROF_ROOT_MAIN
                    : running->task == ARCPROF_IDLE ? ARCPROF_ROOT_IDLE
                                                    : ARCPROF_ROOT_TASK;
    return root ? root : arcprof_tree_root(kind, running->task);
}

void arcprof_count_stack(uintptr_t pc, uintptr_t sp, uintptr_t link, uintptr_t frame)
{
    uintptr_t lock = arcprof_state.lock_state;
    struct arcprof_task_tree_block *head = arcprof_task_tree.head;
    if (head->interrupts == UINT32_MAX) { /* No other count can be as high. */
        arcprof_state.run->lost_samples++;
        return;
    }
    head->interrupts++;
    head->ticks += arcprof_running.ticks | samples_on_the_tick();
    arcprof_running.ticks = 0;

    struct arcprof_walk walk;
    walk.pc = walk.function = pc;
    walk.sp = sp;
    walk.link = link;
    walk.frame = frame;
    walk.count = 0;
    uintptr_t stack_size;
    struct arcprof_root *root = find_root(&walk, &stack_size);
    enum arcprof_walk_end end = ARCPROF_WALK_WHOLE;
    if (head->table_state == ARCPROF_TABLE_GOOD && walk.sp != 0) {
        arcprof_port_unlock(lock);
        end = stack_size ? arcprof_walk_stack(&walk) : ARCPROF_WALK_CUT;
        arcprof_port_lock();
        head->unbounded += !stack_size;
    }
    if (end == ARCPROF_WALK_PROFILER) {
        root->profiler++;
        return;
    }
    if (end == ARCPROF_WALK_CUT)
        walk.frames[++walk.count] = ARCPROF_MARK_CUT;
    uint32_t node = arcprof_tree_count(root, &walk, lock);
    if (stack_size && walk.top - walk.sp >= root->stack_bytes) {
        root->stack_bytes = (uint32_t)(walk.top - walk.sp);
        root->stack_size = (uint32_t)stack_size;
        root->deepest = (uint16_t)node;
    }
}
