/* Finds out what a seccomp filter would do with a system call, by running its classic BPF code. */
#ifndef RUNTIME_LINUX_PROCESS_SECCOMP_FILTER_H
#define RUNTIME_LINUX_PROCESS_SECCOMP_FILTER_H

#include <stdbool.h>
#include <stdint.h>

/* The kernel's struct sock_filter and struct sock_fprog, for which musl has no header. */
struct arcprof_filter_instruction {
    uint16_t code;
    uint8_t if_true, if_false;
    uint32_t constant;
};

struct arcprof_filter {
    unsigned short length;
    const struct arcprof_filter_instruction *instructions;
};

/* True only if the filter lets this machine's system call through whatever its arguments are. */
bool arcprof_filter_allows(const struct arcprof_filter *filter, long number);

#endif
