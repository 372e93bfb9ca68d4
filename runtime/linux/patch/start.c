/* Starts counting by changing code. The library is marked to be initialized before all others, the
 * C library included, so that their constructors are counted too. */
#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/patch/counters.h"
#include "runtime/linux/patch/faults.h"
#include "runtime/linux/patch/loading.h"
#include "runtime/linux/patch/modules.h"
#include "runtime/linux/patch/recorder.h"
#include "runtime/linux/patch/threads.h"
#include "runtime/linux/process/startup.h"
#include "runtime/linux/store/paths.h"
#include "runtime/linux/store/run_state.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

__attribute__((weak)) void __tsan_init(void);

static void follow_gate(void)
{
    arcprof_counters_pause(!arcprof_gate.open);
}

static const struct arcprof_patcher patcher = {
    .suspend_thread = arcprof_counting_suspend,
    .resume_thread = arcprof_counting_resume,
    .follow_gate = follow_gate,
    .clear_counters = arcprof_counters_clear,
    .prepare_for_exit = arcprof_loading_publish_imports,
    .give_up_counter_register = arcprof_loading_give_up_register,
    .forbid_requests = arcprof_recorder_forbid,
    .change_fault_action = arcprof_faults_change_action,
    .find_stub = arcprof_patched_find_stub,
    .follows_moved_call = arcprof_patched_follows_moved_call,
    .uncounted_entry = arcprof_patched_uncounted_entry,
    .original_code_id = arcprof_patched_code_id,
};

static bool has_threads(void)
{
    enum { OWN_LINKS = 2 }; /* a folder in /proc has these, and one for each thread */
    struct stat status;
    return fstatat(AT_FDCWD, "/proc/self/task", &status, 0) != 0 || status.st_nlink > OWN_LINKS + 1;
}

static void start_counting(bool is_first)
{
    if (!arcprof_run || arcprof_paths_per_process() || !arcprof_counters_create())
        return;
    if (!arcprof_counting_threads_init()) {
        arcprof_counters_doubt(ARCPROF_OBSTACLE_COUNTER_REGISTER);
        return;
    }
    if (!is_first)
        arcprof_counters_doubt(ARCPROF_OBSTACLE_STARTED_LATE);
    /* Code cannot be changed under the feet of a thread that an earlier constructor has started. */
    if (!is_first && has_threads())
        return;
    arcprof_patcher = &patcher;
    arcprof_counting_suspend();
    arcprof_loading_start();
}

/* glibc passes the arguments of main() to a constructor. Until its own has run, `environ` is NULL.
 */
static void on_load(int count, char **arguments, char **environment)
{
    (void)count;
    (void)arguments;
    bool is_first = environ == NULL;
    if (is_first)
        environ = environment;
    /* ThreadSanitizer's wrappers of the C library crash if they are called before it has started.
     */
    if (__tsan_init)
        __tsan_init();
    if (!arcprof_set_up())
        return;
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    start_counting(is_first);
    arcprof_guard_leave(&guard);
}

/* The objects of this folder are joined before the others, so this comes before their constructors.
 */
__attribute__((used, section(".init_array.00000"))) static void (*const first)(int, char **,
                                                                               char **) = on_load;
