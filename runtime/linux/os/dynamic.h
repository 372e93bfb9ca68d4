/* Reads and changes what the dynamic loader keeps in a loaded module: the symbols that it defines,
 * and the addresses that its references were bound to. */
#ifndef RUNTIME_LINUX_OS_DYNAMIC_H
#define RUNTIME_LINUX_OS_DYNAMIC_H

#include "runtime/linux/os/loader.h"

/* Returns the address at which the module's symbol table says that `name` is defined, or 0. */
uintptr_t arcprof_dynamic_definition(const struct arcprof_image *image, const char *name);

/* From now on, the loader binds a reference that it resolves to this module's `name` to `address`
 * instead. Nothing changes if the system forbids writing to the symbol table. */
void arcprof_dynamic_redefine(const struct arcprof_image *image, const char *name,
                              uintptr_t address);

/* Takes a symbol and the address that a reference to it holds, and returns what it should hold. */
typedef uintptr_t arcprof_rebinder(const char *name, uintptr_t address);

/* Passes each of the module's references to a symbol through `rebind`. The loader must have
 * finished relocating the module. */
void arcprof_dynamic_rebind(const struct arcprof_image *image, arcprof_rebinder *rebind);

#endif
