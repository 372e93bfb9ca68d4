#include "runtime/linux/process/hook_binding.h"

#include "runtime/linux/os/dynamic.h"
#include "runtime/linux/os/libc.h"
#include "runtime/linux/os/message.h"

#include <dlfcn.h>
#include <string.h>

static const char hook_names[][25] = {"mcount", "_mcount", "__fentry__", "__gnu_mcount_nc",
                                      "__cyg_profile_func_enter"};

enum { HOOKS = sizeof hook_names / sizeof *hook_names };

/* The hooks of the copy of the runtime that is in charge. Each machine lacks some, which stay 0. */
static uintptr_t hooks[HOOKS];

static struct arcprof_image first_glibc;
static bool glibc_is_profiling;
static uintptr_t own_dlclose;

static void note_glibc(const struct arcprof_image *image)
{
    if (arcprof_dynamic_definition(image, "gnu_get_libc_version"))
        first_glibc = *image;
}

/* True for glibc and for a library that holds a copy of the runtime. A hook that the program has
 * defined for itself is in neither. */
static bool is_profiler(const struct arcprof_image *image)
{
    return image->start != arcprof_loader_executable()->start &&
           arcprof_dynamic_definition(image, "__monstartup");
}

static uintptr_t rebind_hook(const char *name, uintptr_t address)
{
    struct arcprof_image owner;
    for (size_t i = 0; i < HOOKS; i++)
        if (hooks[i] && strcmp(name, hook_names[i]) == 0 && arcprof_loader_find(address, &owner) &&
            is_profiler(&owner))
            return hooks[i];
    return address;
}

static void redefine_hooks(const struct arcprof_image *image)
{
    for (size_t i = 0; i < HOOKS && is_profiler(image); i++)
        if (hooks[i])
            arcprof_dynamic_redefine(image, hook_names[i], hooks[i]);
}

static void bind_module(const struct arcprof_image *image)
{
    redefine_hooks(image);
    arcprof_dynamic_rebind(image, rebind_hook);
}

/* The loader's lock keeps two threads from changing the protection of a page at once. */
void arcprof_hooks_redefine(void)
{
    arcprof_loader_visit_namespace(arcprof_loader_libc()->start, redefine_hooks);
}

void arcprof_hooks_bind_namespace(uintptr_t address)
{
    arcprof_loader_visit_namespace(address, bind_module);
}

/* Returns true, and takes its hooks, if another copy has redefined them in glibc. */
static bool find_other_hooks(void)
{
    bool found = false;
    for (size_t i = 0; i < HOOKS; i++) {
        uintptr_t address = arcprof_dynamic_definition(&first_glibc, hook_names[i]);
        hooks[i] = arcprof_image_holds(&first_glibc, address) ? 0 : address;
        found |= hooks[i] != 0;
    }
    return found;
}

static void find_own_hooks(const struct arcprof_image *ours)
{
    for (size_t i = 0; i < HOOKS; i++) {
        uintptr_t address = arcprof_dynamic_definition(ours, hook_names[i]);
        hooks[i] = arcprof_is_runtime_code(address) ? address : 0;
    }
}

static uintptr_t note_glibc_profiler(const char *name, uintptr_t address)
{
    glibc_is_profiling |=
        arcprof_image_holds(&first_glibc, address) && strcmp(name, "__monstartup") == 0;
    return address;
}

static uintptr_t rebind_dlclose(const char *name, uintptr_t address)
{
    return arcprof_image_holds(&first_glibc, address) && strcmp(name, "dlclose") == 0 ? own_dlclose
                                                                                      : address;
}

static void bind_dlclose(const struct arcprof_image *image)
{
    arcprof_dynamic_rebind(image, rebind_dlclose);
}

/* Unless we see a plugin go, the next one at its addresses may take over its counts. */
static void watch_unloading(const struct arcprof_image *ours)
{
    own_dlclose = arcprof_dynamic_definition(ours, "dlclose");
    if (!arcprof_is_runtime_code(own_dlclose))
        return;
    arcprof_dynamic_redefine(&first_glibc, "dlclose", own_dlclose);
    arcprof_loader_visit_namespace(arcprof_loader_executable()->start, bind_dlclose);
}

/* The archive may be part of a plugin, which must outlive the pointers to its code. */
static void stay_loaded(const struct arcprof_image *ours)
{
    const ElfW(Dyn) *flags = arcprof_image_dynamic_entry(ours, DT_FLAGS_1);
    if (ours->start == arcprof_loader_executable()->start ||
        (flags && flags->d_un.d_val & DF_1_NODELETE))
        return;
    __typeof__(dlopen) *open_library = (__typeof__(dlopen) *)arcprof_libc_find("dlopen");
    if (open_library && !open_library(ours->name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        dlerror();
}

/* The loader prefers glibc's names to those of a runtime that came with a plugin. */
static bool claim_from_plugin(const struct arcprof_image *ours)
{
    const struct arcprof_image *executable = arcprof_loader_executable();
    arcprof_loader_visit_namespace(executable->start, note_glibc);
    if (!first_glibc.start)
        return true;
    if (find_other_hooks()) {
        arcprof_hooks_bind_namespace(ours->start);
        return false;
    }
    arcprof_dynamic_rebind(executable, note_glibc_profiler);
    if (glibc_is_profiling) {
        arcprof_warn("glibc's profiler is running, so plugins are not profiled; ",
                     "link the program with -larcprof, or use arcprof record", NULL);
        return false;
    }
    find_own_hooks(ours);
    arcprof_hooks_bind_namespace(executable->start);
    if (arcprof_loader_is_in_other_namespace())
        arcprof_hooks_bind_namespace(ours->start);
    watch_unloading(ours);
    stay_loaded(ours);
    return true;
}

bool arcprof_hooks_claim(void)
{
    struct arcprof_image ours;
    if (arcprof_loader_is_static() || !arcprof_loader_find((uintptr_t)claim_from_plugin, &ours))
        return true;
    if (arcprof_loader_is_in_other_namespace() || arcprof_loader_came_after_libc(&ours))
        return claim_from_plugin(&ours);
    find_own_hooks(&ours);
    return true;
}
