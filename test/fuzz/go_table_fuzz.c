/* The table of functions in a Go program. The first word of an input chooses the layout. */
#include "analyzer/record/outside/go_table.h"

#include <glib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t start[] = {0xf0, 0xff, 0xff, 0xff, 0, 0, 1, 8};
    if (size < sizeof start)
        return 0;
    start[0] |= data[0] & 1;
    g_autofree uint8_t *bytes = memcpy(g_memdup2(data, size), start, sizeof start);
    struct go_table table;
    struct go_frame frame;
    bool is_known = go_table_init(&table, bytes, size, 0x1000);
    for (uint64_t offset = 0; is_known && offset < UINT32_MAX; offset = 2 * offset + 1)
        g_assert(!go_table_find(&table, table.text_start + offset, &frame) ||
                 frame.size < INT32_MAX);
    return 0;
}
