/* Files on the debugger's host: ARM's semihosting, which RISC-V shares, or Xtensa's simcall. */
#ifndef RUNTIME_FIRMWARE_TRANSPORTS_HOST_FILES_H
#define RUNTIME_FIRMWARE_TRANSPORTS_HOST_FILES_H

#include "runtime/firmware/config.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__XTENSA__)
#define ARCPROF_HAS_HOST_FILES

enum { HOST_READ = 3, HOST_WRITE = 4, HOST_OPEN = 5, HOST_CLOSE = 6 };

__attribute__((noinline)) static intptr_t arcprof_host_call(uintptr_t call, uintptr_t first,
                                                            uintptr_t second, uintptr_t third)
{
    register uintptr_t a2 __asm__("a2") = call, a3 __asm__("a3") = first;
    register uintptr_t a4 __asm__("a4") = second, a5 __asm__("a5") = third;
    /* simcall, which not every assembler knows */
    __asm__ volatile(".byte 0x00, 0x51, 0x00" : "+r"(a2), "+r"(a3) : "r"(a4), "r"(a5) : "memory");
    return (intptr_t)a2;
}

static inline intptr_t host_open(const char *path, bool writing)
{
    /* The flags reach the host as they are: these are Linux's O_WRONLY | O_CREAT | O_TRUNC. */
    return arcprof_host_call(HOST_OPEN, (uintptr_t)path, writing ? 0x241 : 0, 0666);
}

static inline size_t host_bytes_moved(intptr_t result, size_t size)
{
    (void)size;
    return (size_t)result;
}

#elif defined(ARCPROF_CORTEX_M) || defined(ARCPROF_CORTEX_AR) || defined(ARCPROF_AARCH64) ||       \
    defined(__riscv)
#define ARCPROF_HAS_HOST_FILES

enum { HOST_OPEN = 1, HOST_CLOSE = 2, HOST_WRITE = 5, HOST_READ = 6 };

__attribute__((noinline)) static intptr_t arcprof_host_call(uintptr_t call, uintptr_t first,
                                                            uintptr_t second, uintptr_t third)
{
    uintptr_t block[3];
    block[0] = first, block[1] = second, block[2] = third;
#ifdef ARCPROF_CORTEX_M
    register uintptr_t result __asm__("r0") = call, *arguments __asm__("r1") = block;
    __asm__ volatile("bkpt 0xab" : "+r"(result) : "r"(arguments) : "memory");
#elif defined(ARCPROF_CORTEX_AR)
#ifdef __thumb__
#define HOST_TRAP "svc 0xab"
#else
#define HOST_TRAP "svc 0x123456"
#endif
    register uintptr_t result __asm__("r0") = call, *arguments __asm__("r1") = block;
    /* In Supervisor mode the exception overwrites lr. */
    __asm__ volatile(HOST_TRAP : "+r"(result) : "r"(arguments) : "lr", "memory");
#elif defined(ARCPROF_AARCH64)
    register uintptr_t result __asm__("x0") = call, *arguments __asm__("x1") = block;
    __asm__ volatile("hlt 0xf000" : "+r"(result) : "r"(arguments) : "memory");
#else
    register uintptr_t result __asm__("a0") = call, *arguments __asm__("a1") = block;
    /* The debugger wants these three uncompressed, and in one page. */
    __asm__ volatile(".balign 16\n .option push\n .option norvc\n"
                     "slli x0, x0, 0x1f\n ebreak\n srai x0, x0, 7\n .option pop"
                     : "+r"(result)
                     : "r"(arguments)
                     : "memory");
#endif
    return (intptr_t)result;
}

static inline intptr_t host_open(const char *path, bool writing)
{
    enum { MODE_RB = 1, MODE_WB = 5 };
    /* Without `volatile`, the compiler may turn this loop into a call of strlen(). */
    const volatile char *end = path;
    while (*end)
        end++;
    return arcprof_host_call(HOST_OPEN, (uintptr_t)path, writing ? MODE_WB : MODE_RB,
                             (uintptr_t)(end - path));
}

/* The result counts the bytes that were left over. */
static inline size_t host_bytes_moved(intptr_t result, size_t size)
{
    return size - (size_t)result;
}

#endif

#ifdef ARCPROF_HAS_HOST_FILES
static inline void host_close(uintptr_t handle)
{
    arcprof_host_call(HOST_CLOSE, handle, 0, 0);
}
#endif

#endif
