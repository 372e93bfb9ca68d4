/* Runs a copy of a loop in anonymous memory, as a JIT compiler's code is run, and names it in the
 * map for perf. It prints the map's path. */
#define _GNU_SOURCE
#include "test/cases/spin.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The linker marks the ends of the section. */
extern const char __start_script[], __stop_script[];

__attribute__((used, section("script"))) static void pattern(void)
{
    for (volatile int i = 0; i < 10000000; i++)
        continue;
}

int main(void)
{
    size_t size = (size_t)(__stop_script - __start_script);
    union {
        char *bytes;
        void (*run)(void);
    } code = {
        mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    if (code.bytes == MAP_FAILED)
        return 1;
    memcpy(code.bytes, __start_script, size);
    __builtin___clear_cache(code.bytes, code.bytes + size);

    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    if (!map)
        return 1;
    fprintf(map, "%lx %zx script_loop\n", (unsigned long)code.bytes, size);
    fclose(map);
    puts(path);

    for (double ms = 0; ms < 400;) {
        code.run();
        READ_CPU_MS(ms);
    }
    return 0;
}
