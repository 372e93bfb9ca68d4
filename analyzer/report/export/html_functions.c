#include "analyzer/report/export/html_functions.h"

#include "analyzer/report/export/json.h"

struct page_functions *page_functions_new(void)
{
    struct page_functions *functions = g_new0(struct page_functions, 1);
    functions->list = g_array_new(false, false, sizeof(struct page_function));
    return functions;
}

void page_functions_free(struct page_functions *functions)
{
    g_array_unref(functions->list);
    row_index_clear(&functions->index);
    g_free(functions);
}

static struct page_function describe(const struct graph *graph, uint32_t label, const char *name)
{
    struct page_function described = {.name = name,
                                      .kind = json_label_kind(graph, label),
                                      .module = GMON_NONE,
                                      .graph = graph,
                                      .row = GMON_NONE};
    if (label >= graph->row_count)
        return described;
    const struct function *function = graph_function(graph, label);
    described.row = label;
    described.position = graph_row_position(graph, label);
    if (function->module < GMON_MODULE_UNKNOWN)
        described.module = function->module;
    if (function->kind == FUNCTION_MARK && arcprof_mark_is_wait(function->address))
        described.kind = "wait";
    /* An inlined function has the address of whichever copy a graph met first. */
    if (function->kind == FUNCTION_SYMBOL || function->kind == FUNCTION_LINE)
        described.address = function->address;
    return described;
}

static bool is_same_function(const void *list, uint32_t index, const void *key)
{
    const struct page_function *a = (const struct page_function *)list + index, *b = key;
    return a->module == b->module && a->address == b->address &&
           a->position.line == b->position.line && strcmp(a->name, b->name) == 0 &&
           g_strcmp0(a->position.file, b->position.file) == 0;
}

uint32_t *page_functions_add(struct page_functions *functions, const struct graph *graph,
                             const struct path_labels *labels)
{
    GArray *list = functions->list;
    uint32_t earlier_count = list->len;
    uint32_t *place_of = new_indexes((size_t)path_gap_label(graph) + 1);
    for (uint32_t i = 0; i < labels->count; i++) {
        struct page_function function = describe(graph, labels->label_of[i], labels->names[i]);
        uint64_t hash = row_hash(function.address ? function.address : g_str_hash(function.name),
                                 (uint64_t)function.module << 32 | function.position.line);
        uint32_t place = row_index_find_or_add(&functions->index, hash, is_same_function,
                                               list->data, &function, list->len);
        /* The rows of one graph are all different functions, however alike they look. */
        if (place >= earlier_count)
            place = g_array_append_val(list, function)->len - 1;
        place_of[labels->label_of[i]] = place;
    }
    return place_of;
}
