#include "runtime/linux/store/current_profile.h"

#include "runtime/linux/os/hook_table.h"
#include "runtime/linux/store/modules.h"
#include "runtime/linux/store/run_state.h"

static ARCPROF_THREAD_LOCAL struct {
    struct arcprof_thread_profile *profile;
    uintptr_t start;
    bool is_main, has_had_profile;
    uint32_t number;
    uint32_t generation; /* of the module state that `profile` was last fitted to */
} self;

void arcprof_current_profile_init(uintptr_t start, bool is_main)
{
    self.start = is_main ? 0 : start;
    self.is_main = is_main;
    if (self.profile && self.number != 0) {
        arcprof_modules_record(self.start);
        self.profile->thread.start = self.start;
    }
}

static void switch_to(struct arcprof_thread_profile *profile)
{
    self.profile = profile;
    atomic_signal_fence(memory_order_seq_cst);
    arcprof_hook_table_clear();
}

void arcprof_current_profile_follow_fork(void)
{
    arcprof_thread_profiles_follow_fork();
    switch_to(NULL);
    self.has_had_profile = false;
    self.number = 0;
    arcprof_current_profile_init(0, true);
}

/* A free profile that already fits comes first. Otherwise each forked child that loads a plugin
 * would use up a profile without plugins, and the next child would have to make another. */
static struct arcprof_thread_profile *fit_to_modules(struct arcprof_thread_profile *old)
{
    struct arcprof_thread_key key = {self.start, self.is_main, self.number,
                                     arcprof_modules_state()};
    bool has_only_grown =
        old && self.generation == key.modules.generation && old->thread.space == key.modules.layout;
    self.generation = key.modules.generation;
    bool may_find = old || self.number == 0;
    struct arcprof_thread_profile *profile = may_find ? arcprof_thread_profile_reuse(&key) : NULL;
    if (!profile && has_only_grown) {
        old->plugin_set = key.modules.plugin_set;
        return old;
    }
    if (old) {
        arcprof_thread_profile_read_name(old);
        arcprof_thread_profile_release(old);
    }
    return profile ? profile : arcprof_thread_profile_create(&key);
}

struct arcprof_thread_profile *arcprof_current_profile(void)
{
    struct arcprof_thread_profile *old = self.profile;
    if (!arcprof_run || (old && arcprof_thread_profile_is_current(old)))
        return old;
    if (!self.has_had_profile) {
        arcprof_modules_record(self.start);
        self.number = self.number ? self.number : arcprof_thread_number_take(self.is_main);
    }
    /* In a sandbox a signal handler may come at any point, and must not count in the old tables. */
    switch_to(NULL);
    switch_to(fit_to_modules(old));
    if (self.profile && !self.has_had_profile) {
        self.profile->thread.threads++;
        self.has_had_profile = true;
    }
    return self.profile;
}

struct arcprof_thread_profile *arcprof_current_profile_peek(void)
{
    return self.profile;
}
