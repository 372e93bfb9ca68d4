/* A function that ends by jumping to another leaves no return address behind. DWARF's call sites
 * say whom each call and each such jump goes to, which often leaves only one way between a caller
 * and the function that was running. */
#include "analyzer/symbols/address_order.h"
#include "analyzer/symbols/debug_info.h"
#include "analyzer/symbols/image_private.h"
#include "analyzer/symbols/instructions.h"

#include <dwarf.h>

/* The search gives up among more functions than fit the bits of a word. */
enum { MAX_FUNCTIONS = 64 };

/* Targets besides the symbols of this image. */
#define TARGET_ELSEWHERE GMON_NONE
#define TARGET_INDIRECT (GMON_NONE - 1)

struct edge {
    uint64_t address; /* of a call, where it returns to; of a jump, its function's symbol */
    uint32_t target;
};

struct unit_edges {
    GArray *calls, *jumps; /* struct edge, ascending */
};

struct tail_calls {
    GHashTable *units;   /* struct debug_unit -> struct unit_edges */
    GHashTable *globals; /* name -> struct object_symbol */
};

static void free_edges(void *data)
{
    struct unit_edges *edges = data;
    g_array_unref(edges->calls);
    g_array_unref(edges->jumps);
    g_free(edges);
}

static struct tail_calls *tail_calls_new(const struct image *image)
{
    struct tail_calls *tail_calls = g_new(struct tail_calls, 1);
    tail_calls->units = g_hash_table_new_full(NULL, NULL, NULL, free_edges);
    tail_calls->globals = g_hash_table_new(g_str_hash, g_str_equal);
    GArray *symbols = image->private->object.symbols;
    for (guint i = 0; i < symbols->len; i++) {
        struct object_symbol *symbol = &g_array_index(symbols, struct object_symbol, i);
        /* Some linkers list a hidden function as a static one of its file. */
        if (!symbol->is_static || !g_hash_table_contains(tail_calls->globals, symbol->name))
            g_hash_table_insert(tail_calls->globals, (char *)symbol->name, symbol);
    }
    return tail_calls;
}

void tail_calls_free(struct tail_calls *tail_calls)
{
    if (!tail_calls)
        return;
    g_hash_table_unref(tail_calls->units);
    g_hash_table_unref(tail_calls->globals);
    g_free(tail_calls);
}

/* GMON_NONE if the entry has no code. */
static uint32_t symbol_of_function(const struct image *image, Dwarf_Die *function)
{
    Dwarf_Addr base, start, end;
    if (dwarf_ranges(function, 0, &base, &start, &end) <= 0 ||
        !debug_range_is_live(image, start, end))
        return GMON_NONE;
    return image_symbol_at(image, start);
}

/* The abstract or declaring entry of each function of the unit -> its symbol, plus 1. */
static GHashTable *symbols_by_origin(const struct image *image, struct unit_scopes *found)
{
    GHashTable *symbols = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < found->scopes->len; i++) {
        struct scope *scope = &g_array_index(found->scopes, struct scope, i);
        Dwarf_Attribute attribute;
        Dwarf_Die origin;
        if (scope->parent != GMON_NONE ||
            !dwarf_formref_die(dwarf_attr(&scope->die, DW_AT_abstract_origin, &attribute), &origin))
            continue;
        uint32_t symbol = symbol_of_function(image, &scope->die);
        /* Clones share their original's abstract entry, but a call of a clone names the clone's. */
        if (symbol != GMON_NONE && image->symbols[symbol].parent == symbol)
            g_hash_table_insert(symbols, origin.addr, GUINT_TO_POINTER(symbol + 1));
    }
    return symbols;
}

static Dwarf_Attribute *either(Dwarf_Die *die, unsigned name, unsigned gnu_name,
                               Dwarf_Attribute *attribute)
{
    return dwarf_attr(die, name, attribute) ? attribute : dwarf_attr(die, gnu_name, attribute);
}

static uint32_t target_of(const struct image *image, Dwarf_Die *site, GHashTable *by_origin)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    if (!dwarf_formref_die(either(site, DW_AT_call_origin, DW_AT_abstract_origin, &attribute),
                           &origin) ||
        dwarf_tag(&origin) != DW_TAG_subprogram)
        return TARGET_INDIRECT;
    uint32_t symbol = symbol_of_function(image, &origin);
    if (symbol == GMON_NONE)
        symbol = GPOINTER_TO_UINT(g_hash_table_lookup(by_origin, origin.addr)) - 1;
    if (symbol != GMON_NONE)
        return symbol;
    bool is_linkage_name;
    const char *name = debug_die_name(&origin, &is_linkage_name);
    const struct object_symbol *global =
        name ? g_hash_table_lookup(image->private->tail_calls->globals, name) : NULL;
    return global ? image_symbol_at(image, global->address) : TARGET_ELSEWHERE;
}

static struct unit_edges *read_edges(struct image *image, struct debug_unit *unit)
{
    struct unit_edges *edges = g_new(struct unit_edges, 1);
    edges->calls = g_array_new(false, false, sizeof(struct edge));
    edges->jumps = g_array_new(false, false, sizeof(struct edge));
    struct unit_scopes *found = debug_unit_scopes(image, unit);
    g_autoptr(GHashTable) by_origin = symbols_by_origin(image, found);
    for (guint i = 0; i < found->call_sites->len; i++) {
        struct call_site *site = &g_array_index(found->call_sites, struct call_site, i);
        struct edge edge = {.target = target_of(image, &site->die, by_origin)};
        Dwarf_Attribute attribute;
        if (either(&site->die, DW_AT_call_tail_call, DW_AT_GNU_tail_call, &attribute)) {
            struct scope *function = &g_array_index(found->scopes, struct scope, site->function);
            edge.address = symbol_of_function(image, &function->die);
            g_array_append_val(edges->jumps, edge);
        } else if (dwarf_formaddr(
                       either(&site->die, DW_AT_call_return_pc, DW_AT_low_pc, &attribute),
                       &edge.address) == 0) {
            g_array_append_val(edges->calls, edge);
        }
    }
    address_sort(edges->calls);
    address_sort(edges->jumps);
    return edges;
}

/* NULL where there is no debug information. */
static struct unit_edges *edges_at(struct image *image, uint64_t address)
{
    struct debug_unit *unit = debug_unit_at(image, address);
    if (!unit)
        return NULL;
    if (!image->private->tail_calls)
        image->private->tail_calls = tail_calls_new(image);
    GHashTable *units = image->private->tail_calls->units;
    if (!g_hash_table_contains(units, unit))
        g_hash_table_insert(units, unit, read_edges(image, unit));
    return g_hash_table_lookup(units, unit);
}

/* The code answers faster than DWARF does, and most calls turn out to need no more. */
static uint32_t first_target(struct image *image, uint64_t return_address)
{
    uint64_t target;
    enum call_kind kind = instructions_call_before(image, return_address, &target);
    if (kind != CALL_UNKNOWN && kind != CALL_DIRECT)
        return TARGET_INDIRECT;
    uint32_t symbol = kind == CALL_DIRECT ? image_symbol_at(image, target) : GMON_NONE;
    if (symbol != GMON_NONE && !strchr(image->symbols[symbol].name, '@'))
        return symbol;
    struct unit_edges *edges = edges_at(image, return_address - 1);
    uint32_t rank = edges ? address_rank(edges->calls, return_address) : 0;
    const struct edge *call = rank ? &g_array_index(edges->calls, struct edge, rank - 1) : NULL;
    return call && call->address == return_address ? call->target : TARGET_INDIRECT;
}

/* The functions that jumps can reach from the first one. Number 0 is the callee. */
struct search {
    uint32_t symbols[MAX_FUNCTIONS];
    uint64_t jumps_to[MAX_FUNCTIONS]; /* a bit for each number */
    unsigned count;
};

/* False if there is no telling where some jump goes. */
static bool follow_jumps(struct image *image, struct search *search, unsigned from)
{
    uint32_t symbol = search->symbols[from];
    struct unit_edges *edges = edges_at(image, image->symbols[symbol].address);
    for (uint32_t rank = edges ? address_rank(edges->jumps, symbol) : 0; rank; rank--) {
        const struct edge *jump = &g_array_index(edges->jumps, struct edge, rank - 1);
        if (jump->address != symbol)
            break;
        if (jump->target == TARGET_ELSEWHERE)
            continue;
        unsigned to = 0;
        while (to < search->count && search->symbols[to] != jump->target)
            to++;
        if (jump->target == TARGET_INDIRECT || to == MAX_FUNCTIONS)
            return false;
        search->symbols[to] = jump->target;
        search->count = MAX(search->count, to + 1);
        search->jumps_to[from] |= UINT64_C(1) << to;
    }
    return true;
}

static uint64_t functions_that_reach_callee(const struct search *search)
{
    uint64_t reaching = 1, before = 0;
    while (reaching != before) {
        before = reaching;
        for (unsigned i = 1; i < search->count; i++)
            if (search->jumps_to[i] & reaching)
                reaching |= UINT64_C(1) << i;
    }
    return reaching;
}

void image_tail_call_path(struct image *image, uint64_t return_address, uint32_t callee,
                          GArray *symbols)
{
    uint32_t first = first_target(image, return_address);
    if (first >= image->symbol_count || first == callee)
        return;
    if (image->symbols[callee].is_fragment)
        callee = image->symbols[callee].parent;
    if (image->symbols[first].parent == callee)
        return;
    struct search search = {.symbols = {callee, first}, .count = 2};
    for (unsigned i = 1; i < search.count; i++)
        if (!follow_jumps(image, &search, i))
            return;
    uint64_t reaching = functions_that_reach_callee(&search);
    guint before = symbols->len;
    for (unsigned at = 1; at != 0;) {
        uint64_t ways = search.jumps_to[at] & reaching;
        if (__builtin_popcountll(ways) != 1) {
            g_array_set_size(symbols, before);
            return;
        }
        g_array_append_val(symbols, search.symbols[at]);
        at = (unsigned)__builtin_ctzll(ways);
    }
}
