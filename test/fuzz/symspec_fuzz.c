/* Symspecs, one a line. The lines go to each list of each filter in turn. They are also
 * shortened, as names are. */
#include "analyzer/base/name_match.h"
#include "analyzer/report/export/short_name.h"
#include "test/fuzz/fuzz.h"

enum { MAX_SIZE = 256, LISTS = 2 * FILTER_KINDS };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0 || size > MAX_SIZE)
        return 0;
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", LISTS);
    g_auto(GStrv) shortened = short_names_new((const char *const *)lines, g_strv_length(lines));
    for (size_t i = 0; lines[i]; i++) {
        name_is_short_for(shortened[i], lines[i]);
        name_matches_wildcard(lines[0], lines[i]);
    }
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    struct graph_options graph = fuzz_graph_options(size);
    for (size_t i = 0; lines[i]; i++) {
        size_t place = (size + i) % LISTS;
        if (place / 2 == FILTER_ARCS && !strchr(lines[i], '/'))
            continue;
        GPtrArray *list = g_ptr_array_new();
        g_ptr_array_add(list, lines[i]);
        g_ptr_array_add(lists, list);
        struct symspec_lists *filter = &graph.filters[place / 2];
        *(place % 2 ? &filter->include : &filter->exclude) = list;
    }
    fuzz_image(fuzz_subject(NULL), &graph);
    return 0;
}
