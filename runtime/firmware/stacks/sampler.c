#include "runtime/firmware/stacks/sampler.h"

#include "arcprof/tasks.h"
#include "runtime/firmware/rtos/zephyr/zephyr.h"
#include "runtime/firmware/stacks/running.h"
#include "runtime/firmware/stacks/tree.h"
#include "runtime/firmware/state.h"

#ifdef __XTENSA_WINDOWED_ABI__
enum { READ_BELOW_SP = 16 };
#else
enum { READ_BELOW_SP = 0 };
#endif

/* The task or interrupt that a sample belongs to. The fields are those of struct arcprof_root. */
struct owner {
    unsigned kind;
    const char *name;
    uint32_t handler;
};

#ifdef ARCPROF_CORTEX_M

#define VTOR (*(const volatile uint32_t *const volatile *)0xE000ED08)
enum { EXCEPTION_MASK = 0x1FF, SYSTICK = 15 };

/* Changes `owner` to the exception that the sample interrupted, if there was one. */
ARCPROF_INLINE void note_interrupt(struct owner *owner, bool is_off_the_task_stack)
{
    (void)is_off_the_task_stack;
    uint32_t number = arcprof_interrupted_psr & EXCEPTION_MASK;
    if (number != 0) {
        owner->kind = ARCPROF_ROOT_INTERRUPT + number;
        owner->name = NULL;
        owner->handler = VTOR[number];
#ifdef CONFIG_ARCPROF /* only our module for Zephyr sets this */
        owner->handler = arcprof_zephyr_handler(number, owner->handler);
#endif
    }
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
ARCPROF_INLINE void note_interrupt(struct owner *owner, bool is_off_the_task_stack)
{
    if (arcprof_running.interrupt || is_off_the_task_stack) {
        owner->kind = ARCPROF_ROOT_INTERRUPT;
        owner->name = arcprof_running.interrupt;
    }
}

ARCPROF_INLINE bool samples_on_the_tick(void)
{
    return false;
}

#endif

/* A stack pointer at the very bottom belongs to the empty stack that may lie just below. */
ARCPROF_INLINE bool holds(uintptr_t top, uintptr_t size, uintptr_t sp)
{
    return size > READ_BELOW_SP && top - sp < size - READ_BELOW_SP;
}

/* Returns the owner of the interrupted code. Sets the top of the walk, and `stack_size`, to those
 * of the stack that it was using; the size is 0 if that is unknown. */
ARCPROF_INLINE struct owner find_owner(struct arcprof_walk *walk, uintptr_t *stack_size)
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
    struct owner owner;
    owner.kind = !running->has_task              ? ARCPROF_ROOT_MAIN
                 : running->task == ARCPROF_IDLE ? ARCPROF_ROOT_IDLE
                                                 : ARCPROF_ROOT_TASK;
    owner.name = running->task;
    owner.handler = 0;
    note_interrupt(&owner, is_off_the_task_stack);
    return owner;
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
    struct owner owner = find_owner(&walk, &stack_size);

    /* Only this interrupt adds roots, so their search and the walk need no lock. */
    arcprof_port_unlock(lock);
    struct arcprof_root *root = arcprof_tree_root(owner.kind, owner.name);
    root->handler = owner.handler;
    enum arcprof_walk_end end = ARCPROF_WALK_WHOLE;
    if (head->table_state == ARCPROF_TABLE_GOOD && walk.sp != 0) {
        end = stack_size ? arcprof_walk_stack(&walk) : ARCPROF_WALK_CUT;
        head->unbounded += !stack_size;
    }
    arcprof_port_lock();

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
