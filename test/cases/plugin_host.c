/* Loads, runs and unloads two builds of shared_lib.c in turn. The second
 * usually lands at the address the first one left. */
#include "spin.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

KEEP void run_plugin(const char *path, int rounds)
{
    void *plugin = dlopen(path, RTLD_NOW);
    void *entry = plugin ? dlsym(plugin, "lib_run") : NULL;
    if (!entry) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    printf("%s at %p\n", path, entry);
    ((void (*)(int))entry)(rounds);
    dlclose(plugin);
}

int main(void)
{
    run_plugin("./alpha.so", 7);
    run_plugin("./beta.so", 3);
    return 0;
}
