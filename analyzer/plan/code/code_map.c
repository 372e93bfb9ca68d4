#include "analyzer/plan/code/code_map.h"

#include "analyzer/base/address_order.h"

struct table_entry {
    uint64_t start;
    uint32_t end, number;
};

/* Functions that overlap become one, which is opaque. */
static void add_functions(struct code_map *map, const GArray *entries, uint32_t *function_of_entry)
{
    struct code_function *last = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const struct table_entry *entry = &g_array_index(entries, struct table_entry, i);
        if (last && entry->start < last->range.end) {
            last->range.end = MAX(last->range.end, entry->end);
            last->is_opaque = true;
        } else {
            struct code_function function = {
                .range = {(uint32_t)entry->start, entry->end},
                .previous = NO_FUNCTION,
                .patch_point = (uint32_t)entry->start,
                .jumper = NO_FUNCTION,
                .owner = map->functions->len,
                .is_opaque = !plan_ranges_hold(map->module->text, entry->start),
            };
            g_array_append_val(map->functions, function);
            last = code_function(map, function.owner);
        }
        function_of_entry[entry->number] = last->owner;
    }
}

void code_map_init(struct code_map *map, const struct plan_module *module,
                   const struct decoder *decoder)
{
    *map = (struct code_map){
        .module = module,
        .decoder = decoder,
        .functions = g_array_new(false, false, sizeof(struct code_function)),
        .branches = g_array_new(false, false, sizeof(struct code_branch)),
        .marks = g_malloc0(module->code.range.end - module->code.range.start),
    };
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct table_entry));
    for (guint i = 0; i < module->functions->len; i++) {
        struct plan_range range = g_array_index(module->functions, struct plan_range, i);
        if (!plan_ranges_hold(module->plt, range.start))
            g_array_append_val(entries,
                               ((struct table_entry){range.start, range.end, entries->len}));
    }
    address_sort(entries);
    g_autofree uint32_t *function_of_entry = g_new0(uint32_t, entries->len);
    add_functions(map, entries, function_of_entry);
    for (guint i = 1; i < entries->len; i++)
        code_function(map, function_of_entry[i])->previous = function_of_entry[i - 1];
}

void code_map_clear(struct code_map *map)
{
    g_array_unref(map->functions);
    g_array_unref(map->branches);
    g_free(map->marks);
}

uint32_t code_function_holding(const struct code_map *map, uint32_t offset)
{
    uint32_t low = 0;
    for (uint32_t count = map->functions->len; count > 1; count -= count / 2)
        low += code_function(map, low + count / 2)->range.start <= offset ? count / 2 : 0;
    return low < map->functions->len && plan_range_holds(code_function(map, low)->range, offset)
               ? low
               : NO_FUNCTION;
}

uint32_t code_function_starting_at(const struct code_map *map, uint32_t offset)
{
    uint32_t index = code_function_holding(map, offset);
    return index != NO_FUNCTION && code_function(map, index)->range.start == offset ? index
                                                                                    : NO_FUNCTION;
}
