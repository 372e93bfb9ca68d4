/* The map in which a JIT compiler names its code. */
#include "analyzer/symbols/image/image_private.h"
#include "test/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct image *image = image_read_perf_map("perf-1.map", (const char *)data, size);
    for (uint32_t i = 0; i < image->symbol_count; i++)
        g_assert(image_symbol_at(image, image->symbols[i].address) == i &&
                 image_symbol_at(image, image->symbols[i].end - 1) == i);
    struct graph_options graph = fuzz_graph_options(size);
    fuzz_image(image, &graph);
    return 0;
}
