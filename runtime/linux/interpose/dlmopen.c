/* Sees a plugin being loaded into another namespace, where it would call the hooks of a second C
 * library. dlopen() needs no wrapper; see process/hook_binding.h. */
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/libc.h"
#include "runtime/linux/os/loader.h"
#include "runtime/linux/process/hook_binding.h"
#include "runtime/linux/process/startup.h"

#include <dlfcn.h>
#include <string.h>

#ifdef __GLIBC__

/* The name of the real function in a static program. */
__attribute__((weak)) void *__dlmopen(Lmid_t list, const char *file, int flags, void *caller);

static bool has_search_path(const struct arcprof_image *image)
{
    return arcprof_image_dynamic_entry(image, DT_RUNPATH) ||
           arcprof_image_dynamic_entry(image, DT_RPATH);
}

/* The loader takes $ORIGIN and a search path from the module that calls it. This is true if it
 * finds the same file when we call it in that module's place. */
static bool may_call_for(uintptr_t caller, const char *file)
{
    struct arcprof_image theirs, ours;
    if (!file || !arcprof_loader_find(caller, &theirs) ||
        !arcprof_loader_find((uintptr_t)may_call_for, &ours))
        return false;
    if (theirs.start == ours.start)
        return true;
    return !strchr(file, '$') &&
           (strchr(file, '/') || (theirs.start == arcprof_loader_executable()->start &&
                                  !has_search_path(&theirs) && !has_search_path(&ours)));
}

__attribute__((noinline)) static bool should_watch(uintptr_t caller, const char *file)
{
    arcprof_set_up();
    return !arcprof_is_sandboxed() && may_call_for(caller, file);
}

__attribute__((noinline)) static void bind_hooks(const struct link_map *plugin)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    if (!arcprof_is_sandboxed())
        arcprof_hooks_bind_namespace((uintptr_t)plugin->l_ld);
    arcprof_guard_leave(&guard);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's declaration
ARCPROF_WRAPPER ARCPROF_FOR_PROGRAM void *dlmopen(Lmid_t list, const char *file, int flags)
{
    void *caller = __builtin_return_address(0);
    if (arcprof_libc_is_static())
        return __dlmopen ? __dlmopen(list, file, flags, caller) : NULL;
    __typeof__(dlmopen) *real = (__typeof__(dlmopen) *)arcprof_libc_find("dlmopen");
    if (!should_watch((uintptr_t)caller, file))
        return real(list, file, flags); /* a tail call, so the loader sees the true caller */
    void *handle = real(list, file, flags);
    if (handle && list != LM_ID_BASE)
        bind_hooks(handle); /* glibc's handle is the link map */
    return handle;
}

#endif
