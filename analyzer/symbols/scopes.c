/* Walks a unit's entries once, for its functions, their inlined code and their call sites. */
#include "analyzer/symbols/address_order.h"
#include "analyzer/symbols/debug_info.h"

#include <dwarf.h>

struct scope_range {
    uint64_t start, end;
    uint32_t scope;
};

/* An entry to visit, and the scopes around it. */
struct place {
    Dwarf_Die die;
    uint32_t scope, function;
    bool in_function; /* also in one that has no code of its own */
};

struct walk {
    const struct image *image;
    struct unit_scopes *found;
    GArray *ranges; /* struct scope_range; outer ones come first */
    bool types_hold_code;
};

/* GMON_NONE if the entry has no code. */
static uint32_t add_scope(struct walk *walk, Dwarf_Die *die, uint32_t parent)
{
    struct scope_range range = {.scope = walk->found->scopes->len};
    guint before = walk->ranges->len;
    Dwarf_Addr base;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0;)
        if (parent == GMON_NONE ? debug_range_is_live(walk->image, range.start, range.end)
                                : range.start < range.end)
            g_array_append_val(walk->ranges, range);
    if (walk->ranges->len == before)
        return GMON_NONE;
    struct scope scope = {.die = *die, .parent = parent};
    g_array_append_val(walk->found->scopes, scope);
    return range.scope;
}

/* Records the entry and makes `place` that of its children. False if they are of no interest. */
static bool visit(struct walk *walk, struct place *place)
{
    switch (dwarf_tag(&place->die)) {
    case DW_TAG_subprogram:
        if (dwarf_hasattr(&place->die, DW_AT_declaration))
            return false;
        place->function = place->scope = add_scope(walk, &place->die, GMON_NONE);
        return place->in_function = true;
    case DW_TAG_inlined_subroutine:
        if (place->scope == GMON_NONE)
            return false;
        uint32_t inlined = add_scope(walk, &place->die, place->scope);
        place->scope = inlined == GMON_NONE ? place->scope : inlined;
        return true;
    case DW_TAG_call_site:
    case DW_TAG_GNU_call_site:
        if (place->function != GMON_NONE)
            g_array_append_val(walk->found->call_sites,
                               ((struct call_site){place->die, place->function}));
        return false;
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
        return place->in_function || walk->types_hold_code;
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
    case DW_TAG_namespace:
    case DW_TAG_module:
        return true;
    default:
        return false;
    }
}

static void walk_entries(struct walk *walk, Dwarf_Die *root)
{
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(struct place));
    struct place place = {.scope = GMON_NONE, .function = GMON_NONE};
    bool more = dwarf_child(root, &place.die) == 0;
    while (more || stack->len) {
        if (more) {
            struct place inner = place;
            if (visit(walk, &inner) && dwarf_child(&place.die, &inner.die) == 0) {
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

static void start_span(GArray *spans, uint64_t address, uint32_t scope)
{
    struct scope_span span = {address, scope};
    if (spans->len && g_array_index(spans, struct scope_span, spans->len - 1).address == address)
        g_array_index(spans, struct scope_span, spans->len - 1) = span;
    else
        g_array_append_val(spans, span);
}

/* Sweeps over the nested ranges with a stack of those that are open. */
static void flatten(GArray *ranges, GArray *spans)
{
    address_sort(ranges);
    g_autofree struct scope_range *open = g_new(struct scope_range, ranges->len);
    guint depth = 0;
    uint64_t position = 0;
    for (guint i = 0; i <= ranges->len; i++) {
        uint64_t start =
            i < ranges->len ? g_array_index(ranges, struct scope_range, i).start : UINT64_MAX;
        while (depth && open[depth - 1].end <= start) {
            depth--;
            position = MAX(position, open[depth].end);
            start_span(spans, position, depth ? open[depth - 1].scope : GMON_NONE);
        }
        if (i < ranges->len) {
            open[depth] = g_array_index(ranges, struct scope_range, i);
            start_span(spans, position = start, open[depth++].scope);
        }
    }
}

struct unit_scopes *debug_unit_scopes(struct image *image, struct debug_unit *unit)
{
    if (unit->scopes)
        return unit->scopes;
    unit->scopes = g_new(struct unit_scopes, 1);
    *unit->scopes = (struct unit_scopes){
        .scopes = g_array_new(false, false, sizeof(struct scope)),
        .spans = g_array_new(false, false, sizeof(struct scope_span)),
        .call_sites = g_array_new(false, false, sizeof(struct call_site)),
    };
    Dwarf_Die *root = debug_unit_entries(image, unit);
    int language = dwarf_srclang(root);
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct scope_range));
    struct walk walk = {image, unit->scopes, ranges,
                        .types_hold_code = language == DW_LANG_Rust || language == DW_LANG_D};
    walk_entries(&walk, root);
    flatten(ranges, unit->scopes->spans);
    return unit->scopes;
}

void unit_scopes_free(struct unit_scopes *scopes)
{
    if (!scopes)
        return;
    g_array_unref(scopes->scopes);
    g_array_unref(scopes->spans);
    g_array_unref(scopes->call_sites);
    g_free(scopes);
}
