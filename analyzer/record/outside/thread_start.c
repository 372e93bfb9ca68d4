#include "analyzer/record/outside/thread_start.h"

/* In glibc and musl alike, a thread's start function is called from this many of their frames. */
enum { LIBRARY_FRAMES = 2 };

/* Returns the index of the outermost frame that is not the C library's, or the count if none is. */
static size_t first_own_frame(struct address_space *space, const struct stack *stack,
                              uint32_t program)
{
    const struct mapping *outermost = address_space_find(space, stack->frames[stack->count - 1]);
    if (!outermost || !outermost->file || outermost->file->go.bytes)
        return stack->count; /* Go's threads serve one goroutine after another. */
    uint32_t library = outermost->file->module;
    for (size_t i = stack->count - 1; i-- > 0;)
        if (library == program ? stack->count - i > LIBRARY_FRAMES
                               : observations_locate(space, stack->frames[i]).module != library)
            return i;
    return stack->count;
}

void thread_start_vote(struct start_vote *vote, struct gmon_thread *thread,
                       struct address_space *space, const struct stack *stack)
{
    if (thread->is_main || stack->is_cut)
        return;
    size_t index = first_own_frame(space, stack, thread->program);
    if (index == stack->count)
        return;
    struct gmon_frame frame = observations_locate(space, stack->frames[index]);
    uint64_t library_call = stack->frames[index + 1];
    if (vote->library_call == library_call) {
        vote->lead++;
    } else if (vote->lead > 1) {
        vote->lead--;
        return;
    } else { /* A tie goes to the later stack, since every thread begins with its set-up. */
        *vote = (struct start_vote){library_call, 1};
    }
    thread->start = frame.address;
    thread->start_module = frame.module;
}
