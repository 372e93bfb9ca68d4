#include "runtime/linux/process/startup.h"

#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/libc.h"
#include "runtime/linux/os/loader.h"
#include "runtime/linux/os/settings.h"
#include "runtime/linux/process/hook_binding.h"
#include "runtime/linux/process/run.h"
#include "runtime/linux/sample/join.h"
#include "runtime/linux/store/current_profile.h"
#include "runtime/linux/store/paths.h"
#include "runtime/linux/unwind/memory.h"

#include <unistd.h>

int __cxa_atexit(void (*handler)(void *), void *argument, void *module);
__attribute__((weak)) const char *gnu_get_libc_version(void);

static bool is_exiting;
static pid_t own_pid; /* 0 until we are in charge */

static void before_fork(void)
{
    if (arcprof_gate.active && arcprof_run && !arcprof_paths_per_process()) {
        struct arcprof_guard guard;
        arcprof_guard_enter(&guard);
        arcprof_arena_expect_children();
        arcprof_guard_leave(&guard);
    }
}

static void after_fork(void)
{
    /* An emulator or an old kernel does not wipe the gate, and in a sandbox nothing else tells. */
    if (arcprof_is_sandboxed())
        arcprof_gate.active = false;
    arcprof_follow_fork();
}

void arcprof_follow_fork(void)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    if (own_pid && !arcprof_is_own_process()) {
        if (!arcprof_is_sandboxed())
            own_pid = getpid();
        arcprof_gate_init();
        arcprof_thread_follow_fork();
        arcprof_run_follow_fork();
        arcprof_thread_start_in_child();
        arcprof_current_profile();
    }
    arcprof_guard_leave(&guard);
}

/* A program can have two copies: the archive, and the shared library preloaded. The one whose
 * public names the loader has chosen is in charge. */
static bool is_in_charge(void)
{
    struct arcprof_image ours;
    uintptr_t chosen = (uintptr_t)__monstartup;
    return !arcprof_loader_find((uintptr_t)is_in_charge, &ours) ||
           arcprof_image_holds(&ours, chosen) || arcprof_image_holds(arcprof_loader_libc(), chosen);
}

/* A dynamic executable that needs no library has a runtime of its own, as Go without cgo does. It
 * will take over the thread pointer, after which our signal handler would crash. */
static bool program_uses_libc(void)
{
    return arcprof_image_dynamic_entry(arcprof_loader_executable(), DT_NEEDED) ||
           arcprof_loader_is_static();
}

/* The shared library replaces this. A weak reference with no definition would not do, because gold
 * gives a hidden one an address that is not 0. */
__attribute__((weak)) void arcprof_bypass_wrappers(void)
{
}

static void activate(void)
{
    arcprof_bypass_wrappers();
    arcprof_paths_init();
    arcprof_memory_init(arcprof_setting("LD_PRELOAD"));
    arcprof_sampling_init();
    pthread_atfork(before_fork, NULL, after_fork);
    arcprof_thread_join(0);
    own_pid = getpid();
    arcprof_gate_init();
    arcprof_gate_open();
    if (arcprof_setting("ARCPROF_OUT") && arcprof_run_begin())
        arcprof_current_profile();
}

bool arcprof_set_up(void)
{
    static atomic_bool tried;
    if (!tried && !atomic_exchange(&tried, true)) {
        struct arcprof_guard guard;
        arcprof_guard_enter(&guard);
        arcprof_libc();
        arcprof_loader_init();
        if (is_in_charge() && program_uses_libc() && arcprof_hooks_claim())
            activate();
        arcprof_guard_leave(&guard);
    }
    if (!arcprof_gate.active)
        arcprof_follow_fork();
    return arcprof_gate.active;
}

static void note_exit(void *unused)
{
    (void)unused;
    is_exiting = true;
}

/* In a static program no address tells the C library from the rest. But there we are loaded after
 * gcrt1.o has registered its exit handler, so ours runs just before that. */
bool arcprof_is_called_by_exit(uintptr_t return_address)
{
    return arcprof_loader_is_static() ? is_exiting
                                      : arcprof_image_holds(arcprof_loader_libc(), return_address);
}

bool arcprof_is_own_process(void)
{
    return arcprof_gate.active && (arcprof_is_sandboxed() || getpid() == own_pid);
}

void arcprof_finish(void)
{
    if (!arcprof_is_own_process())
        return;
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    arcprof_run_finish();
    arcprof_guard_leave(&guard);
}

static void on_load(void)
{
    if (arcprof_set_up() && arcprof_loader_is_static())
        __cxa_atexit(note_exit, NULL, NULL);
}

static void after_destructors(void *unused)
{
    (void)unused;
    arcprof_finish();
}

/* glibc runs all destructors from one exit handler, so a handler added now runs after the last of
 * them, in whichever library. musl would not run it, nor would the C library of another namespace.
 */
static void on_unload(void)
{
    if (!own_pid) /* an idle copy, in a plugin, may be gone by the time of exit */
        return;
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    if (!gnu_get_libc_version || arcprof_loader_is_in_other_namespace() ||
        __cxa_atexit(after_destructors, NULL, NULL) != 0)
        arcprof_finish();
    arcprof_guard_leave(&guard);
}

/* Before and after every priority that a program may use. */
__attribute__((used, section(".init_array.00000"))) static void (*const first)(void) = on_load;
__attribute__((used, section(".fini_array.00000"))) static void (*const last)(void) = on_unload;
