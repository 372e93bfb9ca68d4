/* Sees a plugin being loaded in a way that would bind it to glibc's hooks; see
 * process/hook_binding.h. The loader takes $ORIGIN, a search path and a namespace from the module
 * that calls it, so these wrappers end in tail calls wherever that could matter. */
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/libc.h"
#include "runtime/linux/os/loader.h"
#include "runtime/linux/process/hook_binding.h"
#include "runtime/linux/process/startup.h"

#include <dlfcn.h>
#include <string.h>

#ifdef __GLIBC__

/* The names of the real functions in a static program. */
__attribute__((weak)) void *__dlopen(const char *file, int flags, void *caller);
__attribute__((weak)) void *__dlmopen(Lmid_t list, const char *file, int flags, void *caller);

static bool has_search_path(const struct arcprof_image *image)
{
    return arcprof_image_dynamic_entry(image, DT_RUNPATH) ||
           arcprof_image_dynamic_entry(image, DT_RPATH);
}

/* True if the loader finds the same file when we call it in the place of the module at `caller`. */
__attribute__((noinline)) static bool may_call_for(uintptr_t caller, const char *file)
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

__attribute__((noinline)) static void redefine_hooks(void)
{
    if (!arcprof_set_up())
        return;
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    if (!arcprof_is_sandboxed())
        arcprof_hooks_redefine();
    arcprof_guard_leave(&guard);
}

__attribute__((noinline)) static void bind_hooks(const struct link_map *plugin)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    if (!arcprof_is_sandboxed())
        arcprof_hooks_bind_namespace((uintptr_t)plugin->l_ld);
    arcprof_guard_leave(&guard);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's declarations

ARCPROF_WRAPPER ARCPROF_FOR_PROGRAM void *dlopen(const char *file, int flags)
{
    if (arcprof_libc_is_static())
        return __dlopen ? __dlopen(file, flags, __builtin_return_address(0)) : NULL;
    if (flags & RTLD_DEEPBIND)
        redefine_hooks();
    return ((__typeof__(dlopen) *)arcprof_libc_find("dlopen"))(file, flags);
}

ARCPROF_WRAPPER ARCPROF_FOR_PROGRAM void *dlmopen(Lmid_t list, const char *file, int flags)
{
    void *caller = __builtin_return_address(0);
    if (arcprof_libc_is_static())
        return __dlmopen ? __dlmopen(list, file, flags, caller) : NULL;
    redefine_hooks();
    __typeof__(dlmopen) *real = (__typeof__(dlmopen) *)arcprof_libc_find("dlmopen");
    if (list == LM_ID_BASE || !may_call_for((uintptr_t)caller, file))
        return real(list, file, flags);
    void *handle = real(list, file, flags);
    if (handle)
        bind_hooks(handle); /* glibc's handle is the link map */
    return handle;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#endif
