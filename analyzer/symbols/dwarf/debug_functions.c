#include "analyzer/symbols/dwarf/debug_functions.h"

#include "analyzer/symbols/address_order.h"

#include <dwarf.h>

/* Code of the function, or of the inlined copy, with this number. */
struct range {
    uint64_t start, end;
    uint32_t number;
};

/* `around` is GMON_NONE for the root's children; the visitor may change it for the entry's own.
 * Returns whether to visit those. */
typedef bool visitor(void *context, Dwarf_Die *die, uint32_t *around);

static void walk(Dwarf_Die *root, visitor *visit, void *context)
{
    struct place {
        Dwarf_Die die;
        uint32_t around;
    } place = {.around = GMON_NONE};
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof place);
    bool more = dwarf_child(root, &place.die) == 0;
    while (more || stack->len) {
        if (more) {
            struct place inner = {.around = place.around};
            if (visit(context, &place.die, &inner.around) &&
                dwarf_child(&place.die, &inner.die) == 0) {
                g_array_append_val(stack, place);
                place = inner;
                continue;
            }
        } else {
            place = g_array_index(stack, struct place, stack->len - 1);
            g_array_set_size(stack, stack->len - 1);
        }
        more = dwarf_siblingof(&place.die, &place.die) == 0;
    }
}

/* Returns whether the entry has any code. */
static bool add_ranges(const struct image *image, Dwarf_Die *die, uint32_t number, GArray *ranges)
{
    struct range range = {.number = number};
    guint before = ranges->len;
    bool is_function = dwarf_tag(die) == DW_TAG_subprogram;
    Dwarf_Addr base;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0;)
        if (is_function ? debug_range_is_live(image, range.start, range.end)
                        : range.start < range.end)
            g_array_append_val(ranges, range);
    return ranges->len > before;
}

struct listing {
    const struct image *image;
    struct debug_unit *unit;
    bool nested; /* list the functions inside functions and types, and only those */
};

static bool list_function(void *context, Dwarf_Die *die, uint32_t *around)
{
    const struct listing *listing = context;
    struct unit_functions *functions = listing->unit->functions;
    int tag = dwarf_tag(die);
    if (tag == DW_TAG_namespace || tag == DW_TAG_module)
        return true;
    bool is_nested = *around != GMON_NONE;
    if (tag == DW_TAG_subprogram && is_nested == listing->nested &&
        add_ranges(listing->image, die, functions->all->len, functions->ranges)) {
        struct debug_function function = {.die = *die, .unit = listing->unit};
        g_ptr_array_add(functions->all, g_memdup2(&function, sizeof function));
    }
    *around = 0;
    return listing->nested && !dwarf_hasattr(die, DW_AT_declaration);
}

static void list_functions(struct image *image, struct debug_unit *unit, bool nested)
{
    walk(debug_unit_entries(image, unit), list_function, &(struct listing){image, unit, nested});
    address_sort(unit->functions->ranges);
    unit->functions->with_nested = nested;
}

struct reading {
    const struct image *image;
    struct debug_function *function;
    GArray *ranges; /* outer ones come first */
};

static bool read_entry(void *context, Dwarf_Die *die, uint32_t *around)
{
    const struct reading *reading = context;
    GArray *copies = reading->function->copies;
    int tag = dwarf_tag(die);
    if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
        g_array_append_val(reading->function->call_sites, *die);
    if (tag == DW_TAG_inlined_subroutine &&
        add_ranges(reading->image, die, copies->len, reading->ranges)) {
        struct inlined_copy copy = {.die = *die, .parent = *around, .depth = 1};
        if (*around != GMON_NONE)
            copy.depth += g_array_index(copies, struct inlined_copy, *around).depth;
        *around = copies->len;
        g_array_append_val(copies, copy);
    }
    return tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
           tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static void start_span(GArray *spans, uint64_t address, uint32_t copy)
{
    if (spans->len && g_array_index(spans, struct inlined_span, spans->len - 1).address == address)
        g_array_set_size(spans, spans->len - 1);
    g_array_append_val(spans, ((struct inlined_span){address, copy}));
}

/* Sweeps over the nested ranges with a stack of those that are open. */
static void flatten(GArray *ranges, GArray *spans)
{
    address_sort(ranges);
    g_autofree struct range *open = g_new(struct range, ranges->len);
    guint depth = 0;
    uint64_t position = 0;
    for (guint i = 0; i <= ranges->len; i++) {
        uint64_t start =
            i < ranges->len ? g_array_index(ranges, struct range, i).start : UINT64_MAX;
        while (depth && open[depth - 1].end <= start) {
            depth--;
            position = MAX(position, open[depth].end);
            start_span(spans, position, depth ? open[depth - 1].number : GMON_NONE);
        }
        if (i < ranges->len) {
            open[depth] = g_array_index(ranges, struct range, i);
            position = start;
            start_span(spans, position, open[depth++].number);
        }
    }
}

static void read_function(const struct image *image, struct debug_function *function)
{
    function->copies = g_array_new(false, false, sizeof(struct inlined_copy));
    function->spans = g_array_new(false, false, sizeof(struct inlined_span));
    function->call_sites = g_array_new(false, false, sizeof(Dwarf_Die));
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct range));
    walk(&function->die, read_entry, &(struct reading){image, function, ranges});
    flatten(ranges, function->spans);
}

static void free_function(void *data)
{
    struct debug_function *function = data;
    g_clear_pointer(&function->copies, g_array_unref);
    g_clear_pointer(&function->spans, g_array_unref);
    g_clear_pointer(&function->call_sites, g_array_unref);
    g_free(function);
}

static struct debug_function *find(const struct unit_functions *functions, uint64_t address)
{
    uint32_t rank = address_rank(functions->ranges, address);
    const struct range *range =
        rank ? &g_array_index(functions->ranges, struct range, rank - 1) : NULL;
    return range && address < range->end ? functions->all->pdata[range->number] : NULL;
}

struct debug_function *debug_function_at(struct image *image, uint64_t address)
{
    struct debug_unit *unit = debug_unit_at(image, address);
    if (!unit)
        return NULL;
    if (!unit->functions) {
        unit->functions = g_new(struct unit_functions, 1);
        unit->functions->all = g_ptr_array_new_with_free_func(free_function);
        unit->functions->ranges = g_array_new(false, false, sizeof(struct range));
        list_functions(image, unit, false);
    }
    struct debug_function *function = find(unit->functions, address);
    /* Looking inside every function and type takes many times longer, and is seldom needed. */
    if (!function && !unit->functions->with_nested) {
        list_functions(image, unit, true);
        function = find(unit->functions, address);
    }
    if (function && !function->copies)
        read_function(image, function);
    return function;
}

void unit_functions_free(struct unit_functions *functions)
{
    if (!functions)
        return;
    g_ptr_array_unref(functions->all);
    g_array_unref(functions->ranges);
    g_free(functions);
}
