/* The nm text of -S and of -R. */
#include "analyzer/report/gprof/object_map.h"
#include "test/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    g_auto(ObjectMap) map = {0};
    object_map_read(&map, path, NULL);
    struct image *image = fuzz_subject(path);
    struct graph_options graph = fuzz_graph_options(size);
    if (image)
        fuzz_image(image, &graph);
    return 0;
}
