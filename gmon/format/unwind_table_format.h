/* The table by which firmware walks its stacks. `arcprof unwind-table` writes it into the linked
 * executable, in the space that the symbol arcprof_unwind_table reserves. Freestanding.
 *
 * The table is little-endian, and each offset in it counts bytes from its start. The code is cut
 * into regions, and each region into pages. A row starts wherever the way to find the caller
 * changes, and at each function. It holds until the next row, and names one of the rules. */
#ifndef GMON_UNWIND_TABLE_FORMAT_H
#define GMON_UNWIND_TABLE_FORMAT_H

#include <stdint.h>

#define ARCPROF_UNWIND_MAGIC 0x31574E55u /* "UNW1" */
#define ARCPROF_UNWIND_PAGE 512u

struct arcprof_unwind_region {
    uint64_t start;
    uint32_t size;
    /* The offset of a uint16_t for each page and one more: the number of rows before that page. */
    uint32_t pages;
    uint32_t rows; /* the offset of the rows, of which the first is at `start` */
    /* The checksum of `checked_size` bytes of code from `start + checked_from`, less those of the
     * table. Both ends lie at multiples of 4. */
    uint32_t checked_from, checked_size, checksum;
};

struct arcprof_unwind_header {
    uint32_t magic; /* 0 until the table has been filled in */
    uint32_t size;  /* of all the reserved space */
    uint32_t rules; /* the offset of the rules, which are uint32_t */
    uint32_t region_count;
    /* A row that starts a function has a rule with a number below this, and no other row has. */
    uint32_t first_rules;
    uint32_t reserved;
    struct arcprof_unwind_region regions[];
};

/* A `rule` below ARCPROF_UNWIND_ESCAPE is a rule's number. Otherwise the excess is the number's
 * high byte, and the row before, which has the same place, holds the low byte. */
struct arcprof_unwind_row {
    uint8_t place; /* half of the offset in the page */
    uint8_t rule;
};
#define ARCPROF_UNWIND_ESCAPE 224u
#define ARCPROF_UNWIND_MAX_RULES ((256u - ARCPROF_UNWIND_ESCAPE) << 8)

/* The fields of a rule, from the lowest bit up:
 *
 *   9 bits   The slot of the return address, or an enum arcprof_unwind_link.
 *   9 bits   The slot of the caller's frame register, or 0 if the register still holds that value.
 *   1 bit    Set if the base is the frame register, and clear if it is the stack pointer.
 *   13 bits  The caller's stack pointer less the base, in units of 4 bytes.
 *
 * Slot n is the nth pointer-sized word below the caller's stack pointer. Windowed Xtensa code has
 * one layout for all frames. Its rules are 0, but for ARCPROF_RULE_FROM_FRAME at `entry`. */
enum {
    ARCPROF_RULE_SLOT_MASK = 511,
    ARCPROF_RULE_FRAME_SHIFT = 9,
    ARCPROF_RULE_FROM_FRAME = 1 << 18,
    ARCPROF_RULE_SIZE_SHIFT = 19,
    ARCPROF_RULE_SIZE_UNIT = 4,
    ARCPROF_RULE_MAX_SIZE = 8191,
};

enum arcprof_unwind_link {
    ARCPROF_LINK_IN_REGISTER = 0,
    ARCPROF_LINK_MAX_SLOT = 508,
    ARCPROF_LINK_PROFILER,  /* the code is the profiler's, so its callers do not matter */
    ARCPROF_LINK_UNKNOWN,   /* the caller cannot be found */
    ARCPROF_LINK_OUTERMOST, /* there is no caller */
};

static inline uint32_t arcprof_unwind_checksum(uint32_t checksum, uint32_t word)
{
    return (checksum << 5 | checksum >> 27) * 3 + word;
}

#endif
