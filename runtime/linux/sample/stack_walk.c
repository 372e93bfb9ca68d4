#include "runtime/linux/sample/stack_walk.h"

#include "runtime/linux/os/loader.h"
#include "runtime/linux/os/patcher.h"
#include "runtime/linux/store/current_profile.h"
#include "runtime/linux/store/modules.h"
#include "runtime/linux/store/stacks.h"
#include "runtime/linux/unwind/unwind.h"

#include <sys/resource.h>

enum {
    /* After the walk of a deep stack, the program runs this many times as long before the next. */
    REST_FACTOR = 4,
    /* Stack pointers this close together are taken for the same depth of a deep stack. */
    SAME_DEPTH_BYTES = 4 * ARCPROF_USUAL_DEPTH,
};

struct stack {
    const uintptr_t *frames; /* innermost first */
    size_t count;
    bool cut;
};

static uint32_t profiler_frame(void)
{
    return arcprof_stacks_find_or_add(arcprof_current_profile_peek(), 0, ARCPROF_MARK_PROFILER);
}

static struct stack unwind(struct arcprof_sampler *sampler, const ucontext_t *context)
{
    struct arcprof_stack_walk *walk = &sampler->walk;
    struct stack stack;
    do {
        uintptr_t *frames = walk->deep_frames ? walk->deep_frames : walk->frames;
        size_t capacity = walk->deep_frames ? ARCPROF_MAX_DEPTH : ARCPROF_USUAL_DEPTH;
        stack.frames = frames;
        stack.count =
            arcprof_unwind(context, arcprof_modules_unwind_table, frames, capacity, &stack.cut);
    } while (stack.count == ARCPROF_USUAL_DEPTH && !walk->deep_frames &&
             arcprof_sampler_map_deep_frames(sampler));
    return stack;
}

static uint32_t add_stack(struct arcprof_thread_profile *profile, struct stack stack)
{
    uint32_t frame = stack.cut ? arcprof_stacks_find_or_add(profile, 0, ARCPROF_MARK_CUT) : 0;
    if (stack.cut && !frame)
        return 0;
    do
        frame = arcprof_stacks_find_or_add(profile, frame, stack.frames[--stack.count]);
    while (frame && stack.count > 0);
    return frame;
}

static void note_stack_size(uintptr_t size)
{
    uint32_t *largest = &arcprof_arena_run_block()->stack_bytes;
    /* Past the limit, this is the stack of a coroutine or a signal handler. */
    if (size > *largest && size < INT32_MAX && size <= arcprof_limit(RLIMIT_STACK))
        *largest = (uint32_t)size;
}

/* True if the last walk was of a deep stack, a moment ago, and the thread is about as deep. */
static bool last_walk_will_do(const struct arcprof_sampler *sampler, uintptr_t sp)
{
    const struct arcprof_stack_walk *walk = &sampler->walk;
    uintptr_t distance = sp > walk->sp ? sp - walk->sp : walk->sp - sp;
    return sampler->account.cpu_ns < walk->fresh_until_ns && walk->frame &&
           walk->profile == arcprof_current_profile_peek() && distance < SAME_DEPTH_BYTES;
}

uint32_t arcprof_walk_stack(struct arcprof_sampler *sampler, const ucontext_t *context)
{
    struct arcprof_stack_walk *walk = &sampler->walk;
    uintptr_t sp = arcprof_context_sp(context);
    uintptr_t pc = arcprof_context_pc(context);
    if (arcprof_is_runtime_code(pc) || arcprof_find_stub(pc).kind >= ARCPROF_STUB_COUNTS)
        return profiler_frame();
    if (last_walk_will_do(sampler, sp))
        return walk->frame;
    struct stack stack = unwind(sampler, context);
    if (stack.count > 1 && arcprof_is_runtime_code(stack.frames[1]))
        return profiler_frame();
    note_stack_size(walk->stack_top - sp);
    arcprof_modules_record(stack.frames[0]);
    do {
        walk->profile = arcprof_current_profile();
        walk->frame = walk->profile ? add_stack(walk->profile, stack) : 0;
    } while (walk->profile && !arcprof_thread_profile_is_current(walk->profile));
    walk->sp = sp;
    walk->fresh_until_ns = 0;
    if (stack.count > ARCPROF_USUAL_DEPTH) {
        uint64_t now_ns = arcprof_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        walk->fresh_until_ns = now_ns + REST_FACTOR * (now_ns - sampler->account.cpu_ns);
    }
    return walk->frame;
}
