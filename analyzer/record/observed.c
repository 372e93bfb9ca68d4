#include "analyzer/record/observed.h"

#include "analyzer/record/clock.h"
#include "analyzer/record/stolen_time.h"
#include "analyzer/resolve/tables.h"
#include "gmon/model/frame_index.h"
#include "gmon/model/order.h"

#include <math.h>

/* A frame in a thread's start function lies at most this far from the function's start. */
enum { LARGEST_START_FUNCTION = 16 << 10 };

/* The kinds of time whose rounding errors are kept apart. */
enum time_kind { RUNNING, BLOCKED, READY, TIME_KINDS };

struct record_observed {
    struct gmon_profile *sum;
    struct observations *observations;
    GPtrArray *processes;
    uint32_t rate;
    uint32_t *modules; /* the sum's for each of the observations', or GMON_NONE */
    uint32_t *threads; /* likewise */
    /* From a pid to a GArray of the sum's threads that have it. Pools of processes have pid 0. */
    GHashTable *threads_of_pid;
    guint indexed_count;
    GHashTable *sampled; /* the pids of processes that have samples from outside */
};

static void free_array(void *array)
{
    g_array_unref(array);
}

struct record_observed *record_observed_new(struct gmon_profile *sum,
                                            struct observations *observations, GPtrArray *processes,
                                            uint32_t rate)
{
    g_free(gmon_sort_frames(observations->profile));
    struct record_observed *observed = g_new(struct record_observed, 1);
    *observed = (struct record_observed){
        .sum = sum,
        .observations = observations,
        .processes = processes,
        .rate = rate,
        .modules = new_indexes(observations->profile->modules->len),
        .threads = new_indexes(observations->profile->threads->len),
        .threads_of_pid = g_hash_table_new_full(NULL, NULL, NULL, free_array),
        .sampled = g_hash_table_new(NULL, NULL)};
    return observed;
}

void record_observed_free(struct record_observed *observed)
{
    g_free(observed->modules);
    g_free(observed->threads);
    g_hash_table_unref(observed->threads_of_pid);
    g_hash_table_unref(observed->sampled);
    g_free(observed);
}

/* The monitor knows a program only by its path. */
static uint32_t find_or_add_module(struct gmon_profile *sum, const struct gmon_module *wanted)
{
    for (guint i = 0; i < sum->modules->len; i++) {
        struct gmon_module *module = GMON_MODULE(sum, i);
        if (module->build_id && wanted->build_id ? strcmp(module->build_id, wanted->build_id) != 0
                                                 : g_strcmp0(module->path, wanted->path) != 0)
            continue;
        if (!module->build_id)
            module->build_id = g_strdup(wanted->build_id);
        return i;
    }
    struct gmon_module added = {.path = g_strdup(wanted->path),
                                .build_id = g_strdup(wanted->build_id)};
    return g_array_append_val(sum->modules, added)->len - 1;
}

static uint32_t module_in_sum(struct record_observed *observed, uint32_t module)
{
    if (module >= GMON_MODULE_UNKNOWN)
        return module;
    if (observed->modules[module] == GMON_NONE)
        observed->modules[module] =
            find_or_add_module(observed->sum, GMON_MODULE(observed->observations->profile, module));
    return observed->modules[module];
}

/* Returns NULL if the sum has no thread with this pid. */
static const GArray *threads_of(struct record_observed *observed, uint32_t pid)
{
    for (; observed->indexed_count < observed->sum->threads->len; observed->indexed_count++) {
        void *key = GUINT_TO_POINTER(GMON_THREAD(observed->sum, observed->indexed_count)->pid);
        GArray *threads = g_hash_table_lookup(observed->threads_of_pid, key);
        if (!threads)
            g_hash_table_insert(observed->threads_of_pid, key,
                                threads = g_array_new(false, false, sizeof(guint)));
        g_array_append_val(threads, observed->indexed_count);
    }
    return g_hash_table_lookup(observed->threads_of_pid, GUINT_TO_POINTER(pid));
}

static uint32_t hidden_program(struct record_observed *observed, const struct gmon_thread *thread)
{
    const GArray *threads = threads_of(observed, thread->pid);
    if (threads)
        return GMON_THREAD(observed->sum, g_array_index(threads, guint, threads->len - 1))->program;
    struct gmon_module module = {.path = (char *)thread->name};
    for (guint i = 0; i < observed->processes->len; i++) {
        const struct record_process *process = observed->processes->pdata[i];
        if ((uint32_t)process->pid == thread->pid)
            module.path = RECORD_PROGRAM(process, process->programs->len - 1)->path;
    }
    return find_or_add_module(observed->sum, &module);
}

/* What the sum has for one observed thread. Each is one of the sum's threads, or GMON_NONE. */
struct match {
    struct gmon_thread wanted; /* the observed thread, with the sum's modules */
    uint32_t same;             /* the thread itself, or the pool that it is in */
    uint32_t sibling;          /* any of its process, or of a pool of its program's processes */
};

/* The runtime pools threads by their start function, of which the observer has seen one frame. The
 * unsampled time of a process with one thread is in a thread that has no id. */
static bool is_better_pool(const struct gmon_profile *sum, const struct match *match,
                           const struct gmon_thread *pool)
{
    const struct gmon_thread *wanted = &match->wanted;
    if (pool->tid != 0 || pool->threads == 0 || pool->pid == 0)
        return false;
    if (wanted->is_main)
        return pool->is_main || (pool->threads == 1 && pool->start == 0 && pool->samples == 0);
    return wanted->start != 0 && pool->start_module == wanted->start_module &&
           wanted->start - pool->start < LARGEST_START_FUNCTION &&
           (match->same == GMON_NONE || pool->start > GMON_THREAD(sum, match->same)->start);
}

static void match_in_process(struct record_observed *observed, struct match *match, uint32_t pid,
                             uint32_t tid)
{
    const GArray *threads = match->sibling == GMON_NONE ? threads_of(observed, pid) : NULL;
    for (guint i = 0; threads && i < threads->len; i++) {
        uint32_t index = g_array_index(threads, guint, i);
        const struct gmon_thread *thread = GMON_THREAD(observed->sum, index);
        if (thread->program != match->wanted.program)
            continue;
        if (match->sibling == GMON_NONE || thread->sandboxed)
            match->sibling = index;
        bool is_itself = tid != 0 && thread->tid == tid;
        if (is_itself || is_better_pool(observed->sum, match, thread))
            match->same = index;
        if (is_itself)
            return;
    }
}

/* A runtime records the ids of its own pid namespace, and the recorder those of the recorder's. */
static struct match find_match(struct record_observed *observed, uint32_t index)
{
    const struct observed_thread *inner = OBSERVED_THREAD(observed->observations, index);
    struct match match = {*GMON_THREAD(observed->observations->profile, index), GMON_NONE,
                          GMON_NONE};
    struct gmon_thread *wanted = &match.wanted;
    wanted->program = wanted->program == GMON_NONE ? hidden_program(observed, wanted)
                                                   : module_in_sum(observed, wanted->program);
    wanted->start_module = module_in_sum(observed, wanted->start_module);
    match_in_process(observed, &match, wanted->pid, wanted->tid);
    match_in_process(observed, &match, inner->inner_pid, inner->inner_tid);
    match_in_process(observed, &match, 0, 0);
    return match;
}

/* `is_counted` tells whether another thread of the sum stands for this one in the count of threads.
 */
static uint32_t find_or_add_thread(struct record_observed *observed, const struct match *match,
                                   bool is_counted)
{
    struct gmon_thread added = match->wanted;
    if (match->same != GMON_NONE) {
        struct gmon_thread *same = GMON_THREAD(observed->sum, match->same);
        same->is_main |= added.is_main;
        if (same->name[0] == '\0') /* It never ran while it was recorded. */
            g_strlcpy(same->name, added.name, sizeof same->name);
        return match->same;
    }
    const struct gmon_thread *sibling =
        match->sibling == GMON_NONE ? NULL : GMON_THREAD(observed->sum, match->sibling);
    if (sibling && sibling->pid != 0) {
        added.pid = sibling->pid;
        added.process = sibling->process;
        added.rank = sibling->rank;
    }
    added.rate = observed->rate;
    added.samples = added.wait_samples = 0;
    added.threads = is_counted ? 0 : added.threads;
    return g_array_append_val(observed->sum->threads, added)->len - 1;
}

static enum time_kind kind_of(const struct gmon_frame *frame)
{
    return !gmon_frame_is_wait(frame)                ? RUNNING
           : frame->address == ARCPROF_MARK_WAIT_CPU ? READY
                                                     : BLOCKED;
}

static bool is_wanted(const struct gmon_frame *frame, const uint32_t *rates, bool waits)
{
    return frame->weight > 0 && rates[frame->thread] != 0 && gmon_frame_is_wait(frame) == waits;
}

/* Returns a new array with the weight in the sum of each observed frame. What rounding takes from
 * one frame goes to the next, so that many short waits still add up. `rates` gives the rate of each
 * observed thread, or 0 to leave the thread out. */
static uint64_t *round_weights(const struct gmon_profile *seen, const uint32_t *rates, bool waits)
{
    uint64_t *weights = g_new0(uint64_t, (size_t)seen->frames->len + 1);
    double owed_ns[TIME_KINDS] = {0};
    for (guint i = 0; i < seen->frames->len; i++) {
        const struct gmon_frame *frame = GMON_FRAME(seen, i);
        if (!is_wanted(frame, rates, waits))
            continue;
        double *owed = &owed_ns[kind_of(frame)],
               unit_ns = (double)NS_PER_SECOND / rates[frame->thread];
        *owed += (double)frame->weight;
        weights[i] = (uint64_t)llround(MAX(*owed, 0) / unit_ns);
        *owed -= (double)weights[i] * unit_ns;
    }
    return weights;
}

/* Copies the frames that have weight, and those that lead to them. */
static void add_frames(struct record_observed *observed, const uint64_t *weights)
{
    const struct gmon_profile *seen = observed->observations->profile;
    g_autofree bool *is_needed = g_new0(bool, (size_t)seen->frames->len + 1);
    for (guint i = 0; i < seen->frames->len; i++)
        is_needed[i] = weights[i] > 0;
    gmon_mark_callers(seen, is_needed);
    struct row_index index = {0};
    gmon_frame_index_fill(&index, observed->sum);
    g_autofree uint32_t *moved_to = new_indexes(seen->frames->len);
    for (guint i = 0; i < seen->frames->len; i++) {
        struct gmon_frame frame = *GMON_FRAME(seen, i);
        if (!is_needed[i])
            continue;
        frame.weight = 0;
        frame.module = module_in_sum(observed, frame.module);
        frame.parent = frame.parent == GMON_NONE ? GMON_NONE : moved_to[frame.parent];
        frame.thread = observed->threads[frame.thread];
        moved_to[i] = gmon_frame_find_or_add(observed->sum, &index, &frame);
        GMON_FRAME(observed->sum, moved_to[i])->weight += weights[i];
        struct gmon_thread *thread = GMON_THREAD(observed->sum, frame.thread);
        if (!gmon_frame_is_wait(&frame))
            thread->cpu_ns += (uint64_t)((double)weights[i] * NS_PER_SECOND / thread->rate);
    }
    row_index_clear(&index);
}

/* A process may lose its events as it starts a set-id program, so that obstacle stays. */
static void remove_obstacles(const struct record_observed *observed)
{
    for (guint i = 0; i < observed->processes->len; i++) {
        struct record_process *process = observed->processes->pdata[i];
        bool was_sampled = g_hash_table_contains(observed->sampled, GINT_TO_POINTER(process->pid));
        for (guint n = 0; was_sampled && n < process->programs->len; n++)
            if (RECORD_PROGRAM(process, n)->obstacle != ARCPROF_MARK_SET_ID)
                RECORD_PROGRAM(process, n)->obstacle = RECORD_NO_OBSTACLE;
    }
}

/* Under an emulator, the runtime knows a thread as one of the guest program. A script that execs a
 * program of its own name looks the same, but has used far less time. */
static bool is_sampled_as_guest(struct record_observed *observed, const struct gmon_thread *thread,
                                guint runtimes_count)
{
    const GArray *threads = threads_of(observed, thread->pid);
    double half_ns = (double)thread->samples * NS_PER_SECOND / observed->rate / 2;
    for (guint i = 0; threads && i < threads->len; i++) {
        guint index = g_array_index(threads, guint, i);
        const struct gmon_thread *guest = GMON_THREAD(observed->sum, index);
        if (index < runtimes_count && guest->tid == thread->tid && guest->samples > 0 &&
            strcmp(guest->name, thread->name) == 0 && (double)guest->cpu_ns > half_ns)
            return true;
    }
    return false;
}

/* Scales the samples of the threads that have a rate. Call it before they are added to the sum. */
static void take_out_stolen_time(struct record_observed *observed, const uint32_t *rates,
                                 uint64_t total_ns, double share)
{
    const struct gmon_profile *sum = observed->sum;
    double used_ns = (double)total_ns - (double)sum->run.paused_ns, sampled_ns = 0;
    for (guint i = 0; i < sum->frames->len; i++)
        used_ns -= frame_ns(sum, GMON_FRAME(sum, i));
    struct gmon_profile *seen = observed->observations->profile;
    for (guint i = 0; i < seen->frames->len; i++)
        if (is_wanted(GMON_FRAME(seen, i), rates, false))
            sampled_ns += (double)GMON_FRAME(seen, i)->weight;
    double part = unstolen_part(sampled_ns, used_ns, share);
    for (guint i = 0; part < 1 && i < seen->frames->len; i++)
        if (is_wanted(GMON_FRAME(seen, i), rates, false))
            GMON_FRAME(seen, i)->weight = (uint64_t)((double)GMON_FRAME(seen, i)->weight * part);
}

void record_observed_add_samples(struct record_observed *observed, uint64_t total_ns,
                                 double stolen_share)
{
    const struct gmon_profile *seen = observed->observations->profile;
    guint runtimes_count = observed->sum->threads->len;
    g_autofree uint32_t *rates = g_new0(uint32_t, (size_t)seen->threads->len + 1);
    for (guint i = 0; i < seen->threads->len; i++) {
        const struct gmon_thread *thread = GMON_THREAD(seen, i);
        if (!OBSERVED_THREAD(observed->observations, i)->has_events || thread->program == GMON_NONE)
            continue;
        struct match match = find_match(observed, i);
        bool has_runtime = match.sibling < runtimes_count;
        if (has_runtime ? !GMON_THREAD(observed->sum, match.sibling)->sandboxed
                        : is_sampled_as_guest(observed, thread, runtimes_count))
            continue;
        uint32_t index = observed->threads[i] = find_or_add_thread(observed, &match, false);
        GMON_THREAD(observed->sum, index)->samples += thread->samples;
        rates[i] = GMON_THREAD(observed->sum, index)->rate;
        if (thread->samples > 0)
            g_hash_table_add(observed->sampled, GUINT_TO_POINTER(thread->pid));
    }
    take_out_stolen_time(observed, rates, total_ns, stolen_share);
    g_autofree uint64_t *weights = round_weights(seen, rates, false);
    add_frames(observed, weights);
    remove_obstacles(observed);
    gmon_run_add(&observed->sum->run, &seen->run);
}

void record_observed_add_waits(struct record_observed *observed)
{
    const struct gmon_profile *seen = observed->observations->profile;
    g_autofree uint32_t *rates = g_new0(uint32_t, (size_t)seen->threads->len + 1);
    g_autofree struct match *matches = g_new0(struct match, (size_t)seen->threads->len + 1);
    for (guint i = 0; i < seen->threads->len; i++) {
        matches[i] = find_match(observed, i);
        if (observed->threads[i] != GMON_NONE)
            matches[i].same = observed->threads[i];
        rates[i] = matches[i].same == GMON_NONE ? observed->rate
                                                : GMON_THREAD(observed->sum, matches[i].same)->rate;
        observed->threads[i] = GMON_NONE;
    }
    g_autofree uint64_t *weights = round_weights(seen, rates, true);
    for (guint i = 0; i < seen->frames->len; i++) {
        uint32_t thread = GMON_FRAME(seen, i)->thread, *index = &observed->threads[thread];
        if (weights[i] == 0 || *index != GMON_NONE)
            continue;
        *index =
            find_or_add_thread(observed, &matches[thread], matches[thread].sibling != GMON_NONE);
        GMON_THREAD(observed->sum, *index)->wait_samples += GMON_THREAD(seen, thread)->wait_samples;
    }
    add_frames(observed, weights);
}
