/* Finds, from a thread's stacks, the function that the thread was started with.
 *
 * That is the outermost frame that is not the C library's, in most stacks. The others are of code
 * that runs before or after it, such as the destructors of thread-local data. So the stacks vote
 * for the call at which they leave the C library. Of those that agree, the latest names the
 * function, since the runtime's set-up is entered by the same call and then jumps to it. */
#ifndef ANALYZER_RECORD_OUTSIDE_THREAD_START_H
#define ANALYZER_RECORD_OUTSIDE_THREAD_START_H

#include "analyzer/record/outside/observations.h"

/* The state of Boyer and Moore's majority vote. Start with all fields zero. */
struct start_vote {
    uint64_t library_call;
    uint64_t lead;
};

/* Counts the stack's vote, and sets the start of `thread` if the stack agrees with the leader. */
void thread_start_vote(struct start_vote *vote, struct gmon_thread *thread,
                       struct address_space *space, const struct stack *stack);

#endif
