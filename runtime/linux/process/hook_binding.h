/* Makes every module call our hooks, although glibc has hooks of the same names.
 *
 * The loader prefers glibc's for a plugin that is loaded with RTLD_DEEPBIND, for one in another
 * link-map namespace, and for all modules if the runtime itself arrives with a plugin. So the
 * hooks' entries in glibc's symbol table are pointed at ours, which serves every later lookup, and
 * the references that are already bound are changed. No code is changed.
 *
 * That symbol table also tells a second copy of the runtime that another is in charge. */
#ifndef RUNTIME_LINUX_PROCESS_HOOK_BINDING_H
#define RUNTIME_LINUX_PROCESS_HOOK_BINDING_H

#include <stdbool.h>
#include <stdint.h>

/* Call this once, at start. Returns false if this copy of the runtime has to stay idle, because
 * another copy or glibc's own profiler is at work. */
bool arcprof_hooks_claim(void);

/* Points glibc's hooks at ours. Call it before a plugin is loaded in one of the ways above. Other
 * programs, which are most, then pay nothing, and their C library stays as it is. */
void arcprof_hooks_redefine(void);

/* Binds the hooks in the namespace of the module that holds `address`, after dlmopen(). */
void arcprof_hooks_bind_namespace(uintptr_t address);

#endif
