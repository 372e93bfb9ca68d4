/* The frames in which firmware prints its arena on a console, one to a line. Freestanding.
 *
 *     @arcprof KIND CHECKNUMBERS
 *
 * Each frame has its own checksum and says where its contents belong. So a reader can use any frame
 * that arrived, and take a missing one from another dump. docs/formats.md has the details.
 * console_format.h describes the frames of format version 1, which share the marker. */
#ifndef GMON_FRAME_FORMAT_H
#define GMON_FRAME_FORMAT_H

#include "gmon/format/task_tree_format.h"

/* The character for a digit from 0 to 63: `#` to `@`, then `]` to `~`. None is an upper-case
 * letter, so letter case does not matter, and none needs escaping in JSON. */
static inline char gmon_frame_digit(unsigned digit)
{
    return (char)(digit + (digit < 30 ? '#' : ']' - 30));
}

/* The inverse of that, or -1 for a character that is no digit. */
static inline int gmon_frame_digit_value(char character)
{
    if (character >= '#' && character <= '@')
        return character - '#';
    return character >= ']' && character <= '~' ? character - ']' + 30 : -1;
}

enum gmon_frame_kind {
    /* Arcs that left the table: the high and low 32 bits of the number of calls that left it
     * before, then a caller, a callee and a count for each arc. */
    GMON_FRAME_CALLS = 'c',
    /* The frames of a dump start with its number in the run and their own number in the dump, both
     * from 0. These two kinds go on with an offset into the arena and the size of an entry, both in
     * words of 32 bits. Then the number of empty entries to skip and the words of one entry take
     * turns, and a number to skip comes last. */
    GMON_FRAME_HEADS = 'h',   /* all but the entries of tables; sent before and after those */
    GMON_FRAME_ENTRIES = 't', /* the entries of a table */
    GMON_FRAME_END = 'z',     /* the sum of gmon_frame_hash() over the words of all entries */
};

enum {
    GMON_FRAME_CHECK_DIGITS = 5, /* the low 30 bits of a CRC-32, least significant digit first */
    GMON_FRAME_MAX_LINE = 120,   /* with its marker and its newline */
    /* Empty entries count too, which bounds the time that firmware spends on one frame. */
    GMON_FRAME_MAX_ENTRIES = 127,
    GMON_FRAME_MAX_ENTRY_WORDS = 8,
    /* A number is a run of digits, least significant first, each with 5 bits of it. */
    GMON_FRAME_MORE = 32, /* set in each digit of a number but the last */
    /* The lowest of those bits. If it is set, the next bit is a sign and the rest a distance from
     * the base; otherwise the rest is the value. The base is 0 after the fields that start a frame.
     * A value becomes the base if it was given as a distance, or if it is greater. */
    GMON_FRAME_RELATIVE = 1,
};

/* True for a block that is sent as a table's head and then entries. A reader can use such a block
 * even if some of its entries are lost. */
static inline bool gmon_frame_has_table_head(uint16_t type)
{
    _Static_assert(sizeof(struct arcprof_task_tree_block) == sizeof(struct arcprof_table_block),
                   "a tree's head is sent like a table's");
    return (type >= ARCPROF_BLOCK_ARCS && type <= ARCPROF_BLOCK_BINS) ||
           type == ARCPROF_BLOCK_TASK_TREE;
}

/* What the `word` at `offset` adds to the sum in an END frame. */
static inline uint32_t gmon_frame_hash(uint32_t offset, uint32_t word)
{
    uint32_t mixed = word * 0x9E3779B1u * (2 * offset + 1);
    return mixed ^ mixed >> 15;
}

/* The bit, in a LOG block with `bits` of them (at most 65,536), that stands for an arc. */
static inline uint32_t gmon_lost_arc_bit(uint32_t caller, uint32_t callee, uint32_t bits)
{
    return (gmon_frame_hash(caller, callee) * 0x9E3779B1u >> 16) * bits >> 16;
}

#endif
