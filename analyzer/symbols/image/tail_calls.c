/* A function that ends by jumping to another leaves no return address behind. DWARF's call sites
 * say whom each call and each such jump goes to, which often leaves only one way between a caller
 * and the function that was running. */
#include "analyzer/base/address_order.h"
#include "analyzer/symbols/code/instructions.h"
#include "analyzer/symbols/dwarf/debug_functions.h"
#include "analyzer/symbols/image/image_private.h"

#include <dwarf.h>

/* The search gives up among more functions than a word has bits. */
enum { MAX_FUNCTIONS = 64 };

/* Targets besides the symbols of this image. */
#define TARGET_ELSEWHERE GMON_NONE
#define TARGET_INDIRECT (GMON_NONE - 1)

struct call {
    uint64_t return_address;
    uint32_t target;
};

/* The calls and tail calls that one function makes. */
struct exits {
    GArray *calls; /* struct call, ascending */
    GArray *jumps; /* uint32_t targets */
};

struct tail_calls {
    GHashTable *exits;   /* struct debug_function -> struct exits */
    GHashTable *globals; /* name -> struct object_symbol */
    GHashTable *origins; /* a function's abstract entry -> its symbol, plus 1 */
    GHashTable *units;   /* those whose functions are in `origins` */
};

static void free_exits(void *data)
{
    struct exits *exits = data;
    g_array_unref(exits->calls);
    g_array_unref(exits->jumps);
    g_free(exits);
}

static struct tail_calls *tail_calls_new(const struct image *image)
{
    struct tail_calls *tail_calls = g_new(struct tail_calls, 1);
    *tail_calls = (struct tail_calls){
        .exits = g_hash_table_new_full(NULL, NULL, NULL, free_exits),
        .globals = g_hash_table_new(g_str_hash, g_str_equal),
        .origins = g_hash_table_new(NULL, NULL),
        .units = g_hash_table_new(NULL, NULL),
    };
    GArray *symbols = image->internal->object.symbols;
    for (guint i = 0; i < symbols->len; i++) {
        struct object_symbol *symbol = &g_array_index(symbols, struct object_symbol, i);
        /* The linker turns a hidden function into a static one. */
        if (!symbol->is_static || !g_hash_table_contains(tail_calls->globals, symbol->name))
            g_hash_table_insert(tail_calls->globals, (char *)symbol->name, symbol);
    }
    return tail_calls;
}

static void free_tail_calls(void *data)
{
    struct tail_calls *tail_calls = data;
    g_hash_table_unref(tail_calls->exits);
    g_hash_table_unref(tail_calls->globals);
    g_hash_table_unref(tail_calls->origins);
    g_hash_table_unref(tail_calls->units);
    g_free(tail_calls);
}

/* Returns GMON_NONE if the entry has no code. */
static uint32_t symbol_of_function(const struct image *image, Dwarf_Die *function)
{
    Dwarf_Addr base, start, end;
    if (dwarf_ranges(function, 0, &base, &start, &end) <= 0 ||
        !debug_info_has_code(image->internal->debug_info, start, end))
        return GMON_NONE;
    return image_symbol_at(image, start);
}

static void add_origins(const struct image *image, const struct debug_unit *unit)
{
    GPtrArray *functions = unit->functions->all;
    for (guint i = 0; i < functions->len; i++) {
        Dwarf_Die origin, *die = &((struct debug_function *)functions->pdata[i])->die;
        Dwarf_Attribute attribute;
        if (!dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin))
            continue;
        uint32_t symbol = symbol_of_function(image, die);
        /* Clones share their original's abstract entry, but a call of a clone names the clone's. */
        if (symbol != GMON_NONE && image->symbols[symbol].parent == symbol)
            g_hash_table_insert(image->internal->tail_calls->origins, origin.addr,
                                GUINT_TO_POINTER(symbol + 1));
    }
}

/* Finds an attribute by its DWARF 5 name, or by the name that GCC used before. */
static Dwarf_Attribute *either(Dwarf_Die *die, unsigned name, unsigned gnu_name,
                               Dwarf_Attribute *attribute)
{
    return dwarf_attr(die, name, attribute) ? attribute : dwarf_attr(die, gnu_name, attribute);
}

static uint32_t target_of(const struct image *image, Dwarf_Die *site)
{
    const struct tail_calls *tail_calls = image->internal->tail_calls;
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    if (!dwarf_formref_die(either(site, DW_AT_call_origin, DW_AT_abstract_origin, &attribute),
                           &origin) ||
        dwarf_tag(&origin) != DW_TAG_subprogram)
        return TARGET_INDIRECT;
    uint32_t symbol = symbol_of_function(image, &origin);
    if (symbol == GMON_NONE)
        symbol = GPOINTER_TO_UINT(g_hash_table_lookup(tail_calls->origins, origin.addr)) - 1;
    if (symbol != GMON_NONE)
        return symbol;
    const char *name = debug_die_name(&origin);
    const struct object_symbol *global =
        name ? g_hash_table_lookup(tail_calls->globals, name) : NULL;
    return global ? image_symbol_at(image, global->address) : TARGET_ELSEWHERE;
}

static struct exits *read_exits(const struct image *image, GArray *sites)
{
    struct exits *exits = g_new(struct exits, 1);
    exits->calls = g_array_new(false, false, sizeof(struct call));
    exits->jumps = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0; i < sites->len; i++) {
        Dwarf_Die *site = &g_array_index(sites, Dwarf_Die, i);
        struct call call = {.target = target_of(image, site)};
        Dwarf_Attribute attribute;
        if (either(site, DW_AT_call_tail_call, DW_AT_GNU_tail_call, &attribute))
            g_array_append_val(exits->jumps, call.target);
        else if (dwarf_formaddr(either(site, DW_AT_call_return_pc, DW_AT_low_pc, &attribute),
                                &call.return_address) == 0)
            g_array_append_val(exits->calls, call);
    }
    address_sort(exits->calls);
    return exits;
}

/* The exits of the function that holds `address`, or NULL if DWARF does not describe it. */
static const struct exits *exits_at(struct image *image, uint64_t address)
{
    struct debug_function *function = debug_function_at(image_debug_info(image), address);
    if (!function)
        return NULL;
    if (!image->internal->tail_calls)
        image->internal->tail_calls = tail_calls_new(image);
    image->internal->free_tail_calls = free_tail_calls;
    struct tail_calls *tail_calls = image->internal->tail_calls;
    if (g_hash_table_add(tail_calls->units, function->unit))
        add_origins(image, function->unit);
    if (!g_hash_table_contains(tail_calls->exits, function))
        g_hash_table_insert(tail_calls->exits, function, read_exits(image, function->call_sites));
    return g_hash_table_lookup(tail_calls->exits, function);
}

/* The function that the call before `return_address` goes to. Decoding the call is faster than
 * reading DWARF, and answers most cases. On ARM a direct call may go through a linker's veneer, so
 * there only DWARF is trusted. */
static uint32_t first_target(struct image *image, uint64_t return_address, uint32_t callee)
{
    uint64_t target;
    enum call_kind kind =
        image->machine == EM_ARM
            ? CALL_UNKNOWN
            : instructions_call_before(&image->internal->object, return_address, false, &target);
    if (kind != CALL_UNKNOWN && kind != CALL_DIRECT)
        return TARGET_INDIRECT;
    uint32_t symbol = kind == CALL_DIRECT ? image_symbol_at(image, target) : GMON_NONE;
    if (symbol != GMON_NONE && image->symbols[symbol].kind != SYMBOL_PLT_STUB)
        return symbol;
    if (kind == CALL_DIRECT && callee == TARGET_ELSEWHERE)
        return TARGET_ELSEWHERE;
    const struct exits *exits = exits_at(image, return_address - 1);
    const struct call *call = exits ? address_find(exits->calls, return_address) : NULL;
    return call ? call->target : TARGET_INDIRECT;
}

/* The functions that jumps can reach from the first one. They are numbered in the order found,
 * except that number 0 is the callee. */
struct search {
    uint32_t symbols[MAX_FUNCTIONS];
    uint64_t jumps_to[MAX_FUNCTIONS]; /* for each function, a bit for each that it jumps to */
    unsigned count;
};

/* Adds the targets of the jumps of function `from`. Returns false if one of them is unknown. */
static bool follow_jumps(struct image *image, struct search *search, unsigned from)
{
    const struct exits *exits = exits_at(image, image->symbols[search->symbols[from]].address);
    for (guint i = 0; exits && i < exits->jumps->len; i++) {
        uint32_t target = g_array_index(exits->jumps, uint32_t, i);
        if (target == TARGET_ELSEWHERE && search->symbols[0] != TARGET_ELSEWHERE)
            continue;
        unsigned to = 0;
        while (to < search->count && search->symbols[to] != target)
            to++;
        if (target == TARGET_INDIRECT || to == MAX_FUNCTIONS)
            return false;
        search->symbols[to] = target;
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
    uint32_t first = first_target(image, return_address, callee);
    if (first >= image->symbol_count || first == callee)
        return;
    if (callee != TARGET_ELSEWHERE && image->symbols[callee].is_fragment)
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
