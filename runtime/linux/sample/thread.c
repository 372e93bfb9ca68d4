#include "runtime/linux/sample/thread.h"

#include "runtime/linux/os/lock.h"

#include <sys/mman.h>
#include <sys/resource.h>

enum { SHARE_OF_ADDRESS_SPACE = 64, DEEP_FRAMES_SIZE = ARCPROF_MAX_DEPTH * sizeof(uintptr_t) };

ARCPROF_THREAD_LOCAL struct arcprof_thread arcprof_thread;

static atomic_int list_lock;
static struct arcprof_sampler *first_sampler;
static atomic_size_t mapped_bytes;

static void *map_within_share(size_t size, uint64_t limit)
{
    void *memory = atomic_fetch_add(&mapped_bytes, size) + size <= limit / SHARE_OF_ADDRESS_SPACE
                       ? arcprof_map(size, MAP_PRIVATE | MAP_STACK, -1, 0)
                       : NULL;
    if (!memory)
        mapped_bytes -= size;
    return memory;
}

static void unmap(void *memory, size_t size)
{
    arcprof_unmap(memory, size);
    mapped_bytes -= size;
}

struct arcprof_sampler *arcprof_sampler_new(void)
{
    uint64_t limit = arcprof_limit(RLIMIT_AS);
    size_t stack_size = arcprof_small_signal_stack_size(limit != UINT64_MAX);
    char *stack = map_within_share(stack_size + sizeof(struct arcprof_sampler), limit);
    if (!stack) {
        arcprof_accounts_note_missing_thread(ARCPROF_MARK_LIMITS);
        return NULL;
    }
    struct arcprof_sampler *sampler = (void *)(stack + stack_size);
    sampler->signal_stacks.small = (stack_t){.ss_sp = stack, .ss_size = stack_size};
    arcprof_lock(&list_lock);
    sampler->next = first_sampler;
    if (first_sampler)
        first_sampler->previous = sampler;
    first_sampler = sampler;
    arcprof_unlock(&list_lock);
    return sampler;
}

void arcprof_sampler_free(struct arcprof_sampler *sampler)
{
    arcprof_lock(&list_lock);
    *(sampler->previous ? &sampler->previous->next : &first_sampler) = sampler->next;
    if (sampler->next)
        sampler->next->previous = sampler->previous;
    arcprof_unlock(&list_lock);
    if (sampler->walk.deep_frames)
        unmap(sampler->walk.deep_frames, DEEP_FRAMES_SIZE);
    const stack_t *stack = &sampler->signal_stacks.small;
    unmap(stack->ss_sp, stack->ss_size + sizeof *sampler);
}

bool arcprof_sampler_map_deep_frames(struct arcprof_sampler *sampler)
{
    sampler->walk.deep_frames = map_within_share(DEEP_FRAMES_SIZE, arcprof_limit(RLIMIT_AS));
    return sampler->walk.deep_frames != NULL;
}

void arcprof_samplers_visit(void (*visit)(struct arcprof_sampler *))
{
    arcprof_lock(&list_lock);
    for (struct arcprof_sampler *sampler = first_sampler; sampler; sampler = sampler->next)
        visit(sampler);
    arcprof_unlock(&list_lock);
}

void arcprof_samplers_follow_fork(void)
{
    list_lock = 0;
    first_sampler = arcprof_thread.sampler;
    if (first_sampler)
        first_sampler->previous = first_sampler->next = NULL;
}
