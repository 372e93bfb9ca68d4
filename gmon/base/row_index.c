#include "gmon/base/row_index.h"

#include <glib.h>

void row_index_reserve(struct row_index *index, size_t rows)
{
    size_t size = 16;
    while (size <= 2 * rows + 1)
        size *= 2;
    if (size - 1 <= index->mask)
        return;
    struct row_slot *slots = g_new0(struct row_slot, size);
    for (size_t i = 0; index->slots && i <= index->mask; i++) {
        if (!index->slots[i].row_plus_one)
            continue;
        size_t slot = index->slots[i].hash & (size - 1);
        while (slots[slot].row_plus_one)
            slot = (slot + 1) & (size - 1);
        slots[slot] = index->slots[i];
    }
    g_free(index->slots);
    index->slots = slots;
    index->mask = size - 1;
}

void row_index_clear(struct row_index *index)
{
    g_free(index->slots);
    *index = (struct row_index){0};
}
