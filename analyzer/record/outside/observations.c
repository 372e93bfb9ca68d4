#include "analyzer/record/outside/observations.h"

#include "analyzer/record/clock.h"
#include "gmon/model/frame_index.h"

enum { MOST_SEPARATE_THREADS = 2048 };

void observations_init(struct observations *observations)
{
    *observations =
        (struct observations){.profile = gmon_profile_new(),
                              .threads = g_array_new(false, false, sizeof(struct observed_thread))};
    observations->catalog =
        (struct gmon_catalog){.profile = observations->profile, .processes_apart = true};
    mapped_files_init(&observations->files, &observations->catalog);
}

void observations_clear(struct observations *observations)
{
    mapped_files_clear(&observations->files);
    gmon_catalog_clear(&observations->catalog);
    row_index_clear(&observations->frame_index);
    g_array_unref(observations->threads);
    gmon_profile_free(observations->profile);
}

uint32_t observations_add_thread(struct observations *observations, struct gmon_thread thread,
                                 struct observed_thread observed)
{
    uint32_t index = observations->threads->len;
    thread.rate = NS_PER_SECOND;
    thread.threads = 1;
    if (index < MOST_SEPARATE_THREADS || thread.is_main) {
        g_array_append_val(observations->profile->threads, thread);
    } else {
        thread.tid = thread.number = observed.inner_tid = 0;
        index = gmon_catalog_thread(&observations->catalog, &thread);
    }
    if (index == observations->threads->len)
        g_array_append_val(observations->threads, observed);
    return index;
}

static uint32_t find_or_add(struct observations *observations, struct gmon_frame frame)
{
    return gmon_frame_find_or_add(observations->profile, &observations->frame_index, &frame);
}

uint32_t observations_add_mark(struct observations *observations, uint32_t thread, uint32_t parent,
                               enum arcprof_mark mark)
{
    return find_or_add(observations, (struct gmon_frame){.address = mark,
                                                         .module = GMON_MODULE_MARK,
                                                         .parent = parent,
                                                         .thread = thread});
}

struct gmon_frame observations_locate(struct address_space *space, uint64_t address)
{
    const struct mapping *mapping = address_space_find(space, address);
    if (!mapping || !mapping->file)
        return (struct gmon_frame){.address = address, .module = GMON_MODULE_UNKNOWN};
    return (struct gmon_frame){.address = address - mapping->bias, .module = mapping->file->module};
}

uint32_t observations_add_stack(struct observations *observations, uint32_t thread,
                                struct address_space *space, const struct stack *stack)
{
    uint32_t parent = stack->is_cut
                          ? observations_add_mark(observations, thread, GMON_NONE, ARCPROF_MARK_CUT)
                          : GMON_NONE;
    for (size_t i = stack->count; i-- > 0;) {
        struct gmon_frame frame = observations_locate(space, stack->frames[i]);
        frame.parent = parent;
        frame.thread = thread;
        parent = find_or_add(observations, frame);
    }
    return parent;
}
