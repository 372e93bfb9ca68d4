/* The nm text of -S. */
#include "test/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct image *image = fuzz_subject(fuzz_file(data, size));
    if (!image)
        return 0;
    g_autoptr(GmonProfile) profile = fuzz_profile_of(image);
    struct graph_options graph = fuzz_graph_options(size);
    fuzz_reports(image, profile, &graph);
    return 0;
}
