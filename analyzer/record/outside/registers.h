/* The general registers of a thread of another process. */
#ifndef ANALYZER_RECORD_OUTSIDE_REGISTERS_H
#define ANALYZER_RECORD_OUTSIDE_REGISTERS_H

#include "runtime/linux/unwind/machine.h"

enum { REGISTER_COUNT = 33 };

struct registers {
    uint64_t by_column[REGISTER_COUNT]; /* DWARF's numbers; 0 where the value is not known */
};

/* PERF_REGISTER_MASK chooses the registers of a perf event's samples. PERF_REGISTER_COLUMNS lists
 * their columns, in the order of a sample, unless they are in the order of their columns. */
#if defined __x86_64__
#define PERF_REGISTER_MASK UINT64_C(0xff01ff)
#define PERF_REGISTER_COLUMNS 0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15
#elif defined __i386__
#define PERF_REGISTER_MASK UINT64_C(0x1ff)
#define PERF_REGISTER_COLUMNS 0, 3, 1, 2, 6, 7, 5, 4, 8
#elif defined __aarch64__
#define PERF_REGISTER_MASK UINT64_C(0x1ffffffff)
#elif defined __riscv
#define PERF_REGISTER_MASK UINT64_C(0xffffffff)
#else
#define PERF_REGISTER_MASK UINT64_C(0xffff)
#endif

#endif
