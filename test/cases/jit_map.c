/* Generated x86-64 code that names itself in perf's map file. It prints the path of the map. */
#define _GNU_SOURCE
#include "spin.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Sets up a frame, and counts its argument down to zero. */
static const unsigned char loop[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff,
                                     0xcf, 0x75, 0xfb, 0x5d, 0xc3};

KEEP void run_script(void (*script)(long))
{
    script(500000000);
    __asm__ volatile("");
}

int main(void)
{
    void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, loop, sizeof loop);
    mprotect(code, 4096, PROT_READ | PROT_EXEC);
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    if (!map)
        return 1;
    fprintf(map, "%lx %zx script_loop\n", (unsigned long)code, sizeof loop);
    fclose(map);
    puts(path);
    void (*script)(long);
    memcpy(&script, &code, sizeof script);
    run_script(script);
    return 0;
}
