/* The readers of executables. One target keeps to the files that start with FUZZ_MAGIC. */
#include "test/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < strlen(FUZZ_MAGIC) || memcmp(data, FUZZ_MAGIC, strlen(FUZZ_MAGIC)) != 0)
        return 0;
    struct image_options options = {.debug_directory = "/nonexistent", .sysroot = "/nonexistent"};
    struct image *image = image_open(fuzz_file(data, size), &options, NULL, NULL);
    struct graph_options graph = fuzz_graph_options(size);
    if (image)
        fuzz_image(image, &graph);
    return 0;
}
