/* The nm text of -S. */
#include "test/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct image *image = fuzz_subject(fuzz_file(data, size));
    struct graph_options graph = fuzz_graph_options(size);
    if (image)
        fuzz_image(image, &graph);
    return 0;
}
