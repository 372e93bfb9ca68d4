#include "runtime/linux/process/run.h"

#include "runtime/core/block.h"
#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/lock.h"
#include "runtime/linux/os/message.h"
#include "runtime/linux/os/patcher.h"
#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"
#include "runtime/linux/sample/rates.h"
#include "runtime/linux/sample/sampler.h"
#include "runtime/linux/store/live_file.h"
#include "runtime/linux/store/modules.h"
#include "runtime/linux/store/output.h"
#include "runtime/linux/store/paths.h"
#include "runtime/linux/store/replace.h"
#include "runtime/linux/store/save.h"
#include "runtime/linux/store/stacks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static atomic_bool finished;

static struct arcprof_run_state *create_run(void)
{
    uint64_t start_ns = arcprof_clock_ns(CLOCK_REALTIME);
    arcprof_paths_choose_output(start_ns);
    struct arcprof_file_version earlier = {0};
    if (!arcprof_paths_is_unique())
        earlier = arcprof_file_version(arcprof_paths_output());
    if (!arcprof_arena_create(arcprof_paths_output()))
        return NULL;
    struct arcprof_run_state *run;
    struct arcprof_block *block = arcprof_arena_add_record(sizeof *block + sizeof *run);
    if (!block)
        return NULL;
    struct arcprof_run_block *run_block = arcprof_arena_run_block();
    run_block->start_ns = start_ns;
    run_block->block.flags =
        ARCPROF_RUN_UNFINISHED | (arcprof_rates.fell_back ? ARCPROF_RUN_TIMER_FALLBACK : 0);
    arcprof_block_publish(&run_block->block, ARCPROF_BLOCK_RUN);
    run = (void *)(block + 1);
    run->began_ns = arcprof_clock_ns(CLOCK_MONOTONIC);
    run->first_pid = arcprof_pid = (uint32_t)getpid();
    run->rank = arcprof_paths_rank();
    run->rate = arcprof_rates.weight_per_second;
    run->replaceable = earlier;
    arcprof_mutex_init(&run->recording_module);
    arcprof_mutex_init(&run->writing);
    arcprof_modules_begin();
    arcprof_process = 0;
    arcprof_sampler_restart_account();
    return run;
}

bool arcprof_run_begin(void)
{
    if (arcprof_run || arcprof_is_sandboxed())
        return arcprof_run != NULL;
    arcprof_lock(&arcprof_gate.run_lock);
    if (!arcprof_run && !finished)
        arcprof_run = create_run();
    if (!arcprof_run && !finished) {
        arcprof_gate_close();
        finished = true;
        arcprof_warn("no memory for a profile", NULL);
    }
    arcprof_unlock(&arcprof_gate.run_lock);
    return arcprof_run != NULL;
}

void arcprof_run_follow_fork(void)
{
    if (!arcprof_run)
        return;
    if (arcprof_paths_per_process() && !finished && !arcprof_is_sandboxed()) {
        arcprof_run = NULL;
        arcprof_run_begin();
    } else {
        arcprof_pid = arcprof_is_sandboxed() ? 0 : (uint32_t)getpid();
        arcprof_process = ++arcprof_run->child_count;
        arcprof_sampler_restart_account();
    }
}

void arcprof_run_prepare_for_sandbox(void)
{
    /* Setting room aside takes time, so a process that has counted no call yet gets less. */
    enum { ROOM_WITH_CALLS = 16 << 20, ROOM_WITHOUT_CALLS = 2 << 20 };
    if (!arcprof_run || arcprof_is_sandboxed())
        return;
    bool counts_calls = false;
    struct arcprof_thread_profile *profile;
    for (struct arcprof_records all = ARCPROF_THREAD_PROFILES;
         (profile = arcprof_arena_next(&all));) {
        counts_calls |= profile->arcs.count > 0;
        if (profile->last_process == arcprof_process)
            profile->thread.block.flags |= ARCPROF_THREAD_SANDBOXED;
    }
    arcprof_thread_profiles_read_names();
    arcprof_run_update_elapsed();
    arcprof_arena_expect_sandbox(counts_calls ? ROOM_WITH_CALLS : ROOM_WITHOUT_CALLS);
}

/* Returns 0 or an errno. One process writes at a time, so no file replaces a later one. */
static int write_profile(enum arcprof_departure departure)
{
    if (arcprof_is_sandboxed())
        return EPERM;
    /* A process that cannot tell whether it is the last must act as if it were. */
    bool is_final = departure != ARCPROF_OTHERS_REMAIN;
    bool locked = arcprof_run_lock(&arcprof_run->writing);
    int error = 0;
    if (is_final || !arcprof_run->complete) {
        arcprof_run_update_elapsed();
        struct arcprof_output *output = arcprof_output_open(arcprof_paths_output());
        if (output)
            arcprof_save(output, is_final);
        error = output ? arcprof_output_close(output, arcprof_replace) : errno;
        arcprof_run->complete = departure == ARCPROF_LAST_OUT && !error;
    }
    if (locked)
        pthread_mutex_unlock(&arcprof_run->writing);
    return error;
}

bool arcprof_run_dump(void)
{
    arcprof_sampler_flush_thread();
    arcprof_thread_profiles_read_names();
    arcprof_run->complete = false;
    int error = write_profile(ARCPROF_OTHERS_REMAIN);
    if (error)
        arcprof_output_complain(arcprof_paths_output(), error);
    return !error;
}

/* Notes how much lies in anonymous segments, which the last writer may be unable to reach. */
static void total_private_memory(void)
{
    struct arcprof_thread_profile *profile;
    struct arcprof_totals *totals;
    arcprof_arena_clear_totals();
    for (struct arcprof_records all = ARCPROF_THREAD_PROFILES;
         (profile = arcprof_arena_next(&all));) {
        struct arcprof_arc_pass pass = {.profile = profile};
        for (const struct arcprof_arc *arc; (arc = arcprof_thread_profile_next_arc(&pass));)
            if ((totals = arcprof_arena_segment_totals(arc)))
                totals->calls += arc->count;
        for (uint32_t number = 1; number <= profile->frame_count; number++) {
            const struct arcprof_frame *frame = arcprof_stacks_frame(profile, number);
            if (frame && (totals = arcprof_arena_segment_totals(frame)))
                totals->samples += frame->weight;
        }
    }
}

static bool live_file_is_whole(void)
{
    return arcprof_live_path() && !(arcprof_arena_run_block()->block.flags & ARCPROF_RUN_SPILLED);
}

/* Marks a live file that stays behind as that of a finished run. A process that cannot tell whether
 * it is the last does so once the first process has ended. */
static void mark_finished(enum arcprof_departure departure)
{
    if (departure == ARCPROF_LAST_OUT ||
        (departure == ARCPROF_FILE_UNREACHABLE && arcprof_run->first_has_ended))
        __atomic_fetch_and(&arcprof_arena_run_block()->block.flags,
                           (uint16_t)~ARCPROF_RUN_UNFINISHED, __ATOMIC_RELAXED);
}

/* Writes the profile to /dev/shm, and puts a link to it at the output path. */
static bool write_to_memory(void)
{
    char path[ARCPROF_MEMORY_PATH_SIZE];
    int fd = arcprof_path_create_in_memory(&ARCPROF_TEXT(path), ".out");
    if (fd < 0)
        return false;
    arcprof_close(fd);
    struct arcprof_output *output = arcprof_output_open(path);
    if (output)
        arcprof_save(output, true);
    bool written = output && arcprof_output_close(output, rename) == 0 &&
                   symlinkat(path, AT_FDCWD, arcprof_paths_output()) == 0;
    if (!written)
        unlinkat(AT_FDCWD, path, 0);
    return written;
}

static void explain_failure(int error, enum arcprof_departure departure)
{
    arcprof_output_complain(arcprof_paths_output(), error);
    if (arcprof_live_path())
        arcprof_warn(live_file_is_whole() ? "the profile is in " : "a part of the profile is in ",
                     arcprof_live_path(),
                     departure == ARCPROF_FILE_UNREACHABLE && arcprof_live_seems_removed()
                         ? ", unless that has been removed"
                         : "",
                     NULL);
}

/* The first process writes the profile, since the user may be waiting for it. The last process
 * writes it again, complete. */
static void write_at_exit(enum arcprof_departure departure)
{
    bool is_first = arcprof_process == 0;
    if (departure == ARCPROF_OTHERS_REMAIN && !is_first)
        return;
    int error = write_profile(departure);
    if (error && arcprof_paths_keeps_live_file()) {
        if (live_file_is_whole())
            return;
        if ((error == ENOSPC || error == EDQUOT) && departure != ARCPROF_OTHERS_REMAIN &&
            write_to_memory())
            error = 0;
    }
    if (!error && departure == ARCPROF_LAST_OUT)
        arcprof_live_remove();
    /* A server's children often lack the permission to write, and need not all say so. */
    if (error && (is_first || departure == ARCPROF_LAST_OUT))
        explain_failure(error, departure);
}

void arcprof_run_finish(void)
{
    if (!arcprof_run || atomic_exchange(&finished, true))
        return;
    arcprof_sampler_flush_process();
    /* Stubs go on counting until the process is gone, so the rest must too. */
    if (arcprof_patcher)
        arcprof_patcher->prepare_for_exit();
    else
        arcprof_gate_close();
    arcprof_thread_profiles_read_names();
    arcprof_run_update_elapsed();
    if (arcprof_arena_has_private_data())
        total_private_memory();
    if (arcprof_process == 0)
        arcprof_run->first_has_ended = true;
    if (arcprof_is_sandboxed()) {
        mark_finished(ARCPROF_FILE_UNREACHABLE);
        return;
    }
    bool file_stays =
        arcprof_paths_keeps_live_file() && arcprof_live_is_in_place() && live_file_is_whole();
    enum arcprof_departure departure = arcprof_arena_leave(file_stays && !arcprof_patcher);
    mark_finished(departure);
    if (!file_stays || (departure == ARCPROF_FILE_UNREACHABLE && arcprof_live_seems_removed()))
        write_at_exit(departure);
}

bool arcprof_run_is_finished(void)
{
    return finished;
}

void arcprof_run_resume(void)
{
    arcprof_sampler_flush_thread();
    finished = false;
    __atomic_fetch_or(&arcprof_arena_run_block()->block.flags, ARCPROF_RUN_UNFINISHED,
                      __ATOMIC_RELAXED);
    arcprof_gate_open();
}

static void clear_profile(struct arcprof_thread_profile *profile)
{
    struct arcprof_arc_pass pass = {.profile = profile};
    for (struct arcprof_arc *arc; (arc = arcprof_thread_profile_next_arc(&pass));)
        arc->count = 0;
    for (uint32_t number = 1; number <= profile->frame_count; number++) {
        struct arcprof_frame *frame = arcprof_stacks_frame(profile, number);
        if (frame)
            frame->weight = 0;
    }
    profile->thread.cpu_ns = profile->thread.samples = 0;
    profile->owed_ns = 0;
    if (arcprof_patcher)
        arcprof_patcher->clear_counters(profile->thread.id);
}

static bool is_only_ours(const struct arcprof_thread_profile *profile)
{
    return profile->thread.process == arcprof_process && profile->last_process == arcprof_process &&
           profile->thread.pid == arcprof_pid;
}

void arcprof_run_reset(void)
{
    arcprof_sampler_flush_thread();
    /* An increment that is under way would put its old count back, so those may finish first. */
    bool was_open = arcprof_gate_close();
    if (!arcprof_is_sandboxed())
        arcprof_pause();
    struct arcprof_thread_profile *profile;
    for (struct arcprof_records all = ARCPROF_THREAD_PROFILES;
         (profile = arcprof_arena_next(&all));) {
        if (arcprof_process == 0 || is_only_ours(profile))
            clear_profile(profile);
    }
    if (arcprof_process == 0) {
        struct arcprof_run_block *run_block = arcprof_arena_run_block();
        run_block->lost_calls = run_block->lost_samples = run_block->stack_bytes = 0;
        if (!arcprof_is_sandboxed())
            arcprof_run->began_ns = arcprof_clock_ns(CLOCK_MONOTONIC);
    }
    arcprof_sampler_restart_account();
    if (was_open)
        arcprof_gate_open();
}
