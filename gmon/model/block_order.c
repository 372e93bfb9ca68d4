#include "gmon/model/block_order.h"

#include <glib.h>

/* The sizes of a struct's integers, in order. */
#define BLOCK "422"
#define TABLE BLOCK "111144444"
static const char *const integer_sizes[] = {
    [ARCPROF_BLOCK_RUN] = BLOCK "844888",
    [ARCPROF_BLOCK_MODULE] = BLOCK "224888",
    [ARCPROF_BLOCK_THREAD] = BLOCK "444488884444"
                                   "1111111111111111"
                                   "4488",
    [ARCPROF_BLOCK_ARCS] = TABLE,
    [ARCPROF_BLOCK_FRAMES] = TABLE,
    [ARCPROF_BLOCK_BINS] = TABLE,
    [ARCPROF_BLOCK_HISTOGRAM] = BLOCK "8888844",
    [ARCPROF_BLOCK_BASIC_BLOCKS] = TABLE,
};

void gmon_block_reorder(struct arcprof_block *block, enum arcprof_block_type type, bool big_endian)
{
    if (big_endian == (G_BYTE_ORDER == G_BIG_ENDIAN))
        return;
    uint8_t *field = (uint8_t *)block;
    for (const char *digit = integer_sizes[type]; *digit; digit++) {
        int size = *digit - '0';
        for (int low = 0, high = size - 1; low < high; low++, high--) {
            uint8_t byte = field[low];
            field[low] = field[high];
            field[high] = byte;
        }
        field += size;
    }
}
