#include "runtime/linux/store/current_profile.h"

#include "runtime/linux/os/hook_table.h"
#include "runtime/linux/store/modules.h"
#include "runtime/linux/store/run_state.h"

static ARCPROF_THREAD_LOCAL struct {
    struct arcprof_thread_profile *profile;
    uintptr_t start;
    bool is_main;
    uint32_t generation; /* of the module state that `profile` was last fitted to */
} self;

void arcprof_current_profile_init(uintptr_t start, bool is_main)
{
    self.start = is_main ? 0 : start;
    self.is_main = is_main;
}

static void switch_to(struct arcprof_thread_profile *profile)
{
    arcprof_hook_table_clear();
    self.profile = profile;
}

void arcprof_current_profile_follow_fork(void)
{
    arcprof_thread_profiles_follow_fork();
    switch_to(NULL);
    arcprof_current_profile_init(0, true);
}

/* A free profile that already fits comes first. Otherwise each forked child that loads a plugin
 * would use up a profile without plugins, and the next child would have to make another. */
static struct arcprof_thread_profile *fit_to_modules(struct arcprof_thread_profile *old)
{
    struct arcprof_thread_key key = {self.start, self.is_main, arcprof_modules_state()};
    bool has_only_grown =
        old && self.generation == key.modules.generation && old->thread.space == key.modules.layout;
    self.generation = key.modules.generation;
    struct arcprof_thread_profile *profile = arcprof_thread_profile_reuse(&key);
    if (!profile && has_only_grown) {
        old->plugin_set = key.modules.plugin_set;
        return old;
    }
    if (old)
        arcprof_thread_profile_release(old);
    return profile ? profile : arcprof_thread_profile_create(&key);
}

struct arcprof_thread_profile *arcprof_current_profile(void)
{
    struct arcprof_thread_profile *old = self.profile;
    if (!arcprof_run || (old && arcprof_thread_profile_is_current(old)))
        return old;
    if (!old)
        arcprof_modules_record(self.start);
    switch_to(fit_to_modules(old));
    if (self.profile && !old)
        self.profile->thread.threads++;
    return self.profile;
}

struct arcprof_thread_profile *arcprof_current_profile_peek(void)
{
    return self.profile;
}
