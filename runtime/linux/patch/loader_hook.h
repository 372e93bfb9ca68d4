/* Hears of libraries as a debugger does. The loader calls an empty function before and after it
 * changes its list of modules, and this turns that function into a jump. A wrapper of dlopen()
 * would come too late for constructors, and would change where libraries are searched for. */
#ifndef RUNTIME_LINUX_PATCH_LOADER_HOOK_H
#define RUNTIME_LINUX_PATCH_LOADER_HOOK_H

#include <stdbool.h>
#include <stdint.h>

/* The address of that function, or 0. */
uintptr_t arcprof_loader_hook_address(void);

/* The process must have only one thread. Nothing happens if the function is not as expected, as
 * under a debugger. Plugins are then not counted, and the recorder knows that from their absence.
 */
void arcprof_loader_hook_install(void (*listener)(void));

enum arcprof_loader_event {
    ARCPROF_LOADER_IS_CONSISTENT,
    ARCPROF_LOADER_WILL_LOAD,
    ARCPROF_LOADER_WILL_UNLOAD,
};

/* The listener may call these. The second tells whether dlmopen() has made another list. */
enum arcprof_loader_event arcprof_loader_hook_event(void);
bool arcprof_loader_hook_has_namespaces(void);

#endif
