/* Part of the shared library only. glibc's pthread_atfork() is a stub that needs a symbol which
 * musl lacks, so with it a preloaded runtime would keep a musl program from starting. */
#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>
#include <stdint.h>

typedef void handler(void);
typedef int registrar(handler *prepare, handler *parent, handler *child);

registrar pthread_atfork;
__attribute__((weak)) int __register_atfork(handler *prepare, handler *parent, handler *child,
                                            void *module);

int pthread_atfork(handler *prepare, handler *parent, handler *child)
{
    if (__register_atfork)
        return __register_atfork(prepare, parent, child, NULL);
    registrar *real = (registrar *)(uintptr_t)dlsym(RTLD_DEFAULT, "pthread_atfork");
    return real ? real(prepare, parent, child) : ENOSYS;
}
