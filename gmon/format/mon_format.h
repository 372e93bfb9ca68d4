/* The bytes of a mon.out, shared by monitor() and the reader. Freestanding.
 *
 * A file is a header, call records and u16 bins, in the target's byte order. It has no magic number
 * and no rate. A call record is an address inside the called function and its count; an unused one
 * is all zero. monitor() writes the layout of Research Unix V9, below, whatever the word size.
 * docs/classic.md lists the other layouts. */
#ifndef GMON_MON_FORMAT_H
#define GMON_MON_FORMAT_H

#include <stdint.h>

#define GMON_MON_RATE 100
#define GMON_MON_BIN_SIZE 2
#define GMON_MON_FULL_SCALE 0x10000 /* one bin for every two bytes of code */

struct gmon_mon_header {
    uint32_t low, high, call_count;
};

struct gmon_mon_call {
    uint32_t address, count;
};

/* The file does not hold the scale that went to profil(); the writer and the reader each work it
 * out from the number of bins and the length of the code, which is not 0. */
static inline uint64_t gmon_mon_scale(uint64_t bin_count, uint64_t code_bytes)
{
    return bin_count * 2 * GMON_MON_FULL_SCALE / code_bytes;
}

#endif
