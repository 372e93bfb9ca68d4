#include "analyzer/symbols/dwarf/debug_functions.h"

#include "analyzer/base/address_order.h"

#include <dwarf.h>

/* A stretch of code that belongs to the function or inlined copy with this number. */
struct range {
    uint64_t start, end;
    uint32_t number;
};

/* Returns whether to visit the children of `die`. `*enclosing` holds what the visit of the parent
 * left there, or GMON_NONE below the root. The visitor may change it for the children. */
typedef bool visitor(void *context, Dwarf_Die *die, uint32_t *enclosing);

/* Visits the entries below `root` depth first, without recursion. */
static void walk(Dwarf_Die *root, visitor *visit, void *context)
{
    struct level {
        Dwarf_Die die;
        uint32_t enclosing;
    } level = {.enclosing = GMON_NONE};
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof level);
    bool more = dwarf_child(root, &level.die) == 0;
    while (more || stack->len) {
        if (more) {
            struct level inner = {.enclosing = level.enclosing};
            if (visit(context, &level.die, &inner.enclosing) &&
                dwarf_child(&level.die, &inner.die) == 0) {
                g_array_append_val(stack, level);
                level = inner;
                continue;
            }
        } else {
            level = g_array_index(stack, struct level, stack->len - 1);
            g_array_set_size(stack, stack->len - 1);
        }
        more = dwarf_siblingof(&level.die, &level.die) == 0;
    }
}

/* Returns whether the entry has any code. */
static bool add_ranges(const struct debug_info *info, Dwarf_Die *die, uint32_t number,
                       GArray *ranges)
{
    struct range range = {.number = number};
    guint before = ranges->len;
    bool is_function = dwarf_tag(die) == DW_TAG_subprogram;
    Dwarf_Addr base;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0;)
        if (is_function ? debug_info_has_code(info, range.start, range.end)
                        : range.start < range.end)
            g_array_append_val(ranges, range);
    return ranges->len > before;
}

struct function_search {
    const struct debug_info *info;
    struct debug_unit *unit;
    bool nested; /* list the functions inside functions and types, and only those */
};

static bool list_function(void *context, Dwarf_Die *die, uint32_t *enclosing)
{
    const struct function_search *search = context;
    struct unit_functions *functions = search->unit->functions;
    int tag = dwarf_tag(die);
    if (tag == DW_TAG_namespace || tag == DW_TAG_module)
        return true;
    bool is_nested = *enclosing != GMON_NONE;
    if (tag == DW_TAG_subprogram && is_nested == search->nested &&
        add_ranges(search->info, die, functions->all->len, functions->ranges)) {
        struct debug_function function = {.die = *die, .unit = search->unit};
        g_ptr_array_add(functions->all, g_memdup2(&function, sizeof function));
    }
    *enclosing = 0;
    return search->nested && !dwarf_hasattr(die, DW_AT_declaration);
}

static void list_functions(struct debug_info *info, struct debug_unit *unit, bool nested)
{
    walk(debug_unit_entries(info, unit), list_function,
         &(struct function_search){info, unit, nested});
    address_sort(unit->functions->ranges);
    unit->functions->with_nested = nested;
}

struct function_reader {
    const struct debug_info *info;
    struct debug_function *function;
    GArray *ranges; /* outer ones come first */
};

static bool read_entry(void *context, Dwarf_Die *die, uint32_t *enclosing)
{
    const struct function_reader *reader = context;
    GArray *copies = reader->function->copies;
    int tag = dwarf_tag(die);
    if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
        g_array_append_val(reader->function->call_sites, *die);
    if (tag == DW_TAG_inlined_subroutine &&
        add_ranges(reader->info, die, copies->len, reader->ranges)) {
        struct inlined_copy copy = {.die = *die, .parent = *enclosing, .depth = 1};
        if (*enclosing != GMON_NONE)
            copy.depth += g_array_index(copies, struct inlined_copy, *enclosing).depth;
        *enclosing = copies->len;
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

/* Turns the nested ranges of inlined copies into disjoint spans. It sweeps over the addresses with
 * a stack of the ranges that are open. */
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

static void read_function(const struct debug_info *info, struct debug_function *function)
{
    function->copies = g_array_new(false, false, sizeof(struct inlined_copy));
    function->spans = g_array_new(false, false, sizeof(struct inlined_span));
    function->call_sites = g_array_new(false, false, sizeof(Dwarf_Die));
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct range));
    walk(&function->die, read_entry, &(struct function_reader){info, function, ranges});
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

static void free_functions(void *data)
{
    struct unit_functions *functions = data;
    g_ptr_array_unref(functions->all);
    g_array_unref(functions->ranges);
    g_free(functions);
}

static struct debug_function *find(const struct unit_functions *functions, uint64_t address)
{
    const struct range *range = address_find_range(functions->ranges, address);
    return range ? functions->all->pdata[range->number] : NULL;
}

struct debug_function *debug_function_at(struct debug_info *info, uint64_t address)
{
    struct debug_unit *unit = debug_unit_at(info, address);
    if (!unit)
        return NULL;
    if (!unit->functions) {
        unit->functions = g_new(struct unit_functions, 1);
        unit->free_functions = free_functions;
        unit->functions->all = g_ptr_array_new_with_free_func(free_function);
        unit->functions->ranges = g_array_new(false, false, sizeof(struct range));
        list_functions(info, unit, false);
    }
    struct debug_function *function = find(unit->functions, address);
    /* Looking inside every function and type takes many times longer, and is seldom needed. */
    if (!function && !unit->functions->with_nested) {
        list_functions(info, unit, true);
        function = find(unit->functions, address);
    }
    if (function && !function->copies)
        read_function(info, function);
    return function;
}

const char *inlined_copy_name(struct inlined_copy *copy)
{
    if (!copy->frame.name) {
        const char *name = debug_die_name(&copy->die);
        copy->frame.name = name ? name : "<inlined>";
    }
    return copy->frame.name;
}

struct inline_frame inlined_copy_frame(struct debug_info *info,
                                       const struct debug_function *function,
                                       struct inlined_copy *copy)
{
    if (!copy->has_positions) {
        struct debug_unit *unit = function->unit;
        copy->frame = (struct inline_frame){
            inlined_copy_name(copy),
            debug_die_position(info, unit, &copy->die, DW_AT_decl_file, DW_AT_decl_line),
            debug_die_position(info, unit, &copy->die, DW_AT_call_file, DW_AT_call_line),
        };
        copy->has_positions = true;
    }
    return copy->frame;
}
