#include "analyzer/symbols/table/symbol_table.h"

#include "analyzer/base/address_order.h"
#include "analyzer/symbols/code/instructions.h"
#include "analyzer/symbols/table/folding.h"

struct candidate {
    uint64_t address;
    const struct object_symbol *symbol;
};

struct table_builder {
    struct symbol_table *table;
    struct object *object;
    const struct symbol_table_options *options;
    GArray *candidates; /* struct candidate, ascending */
    guint next;         /* the first candidate that has not been taken */
    GString *name;      /* the module's name and "+0x", which start each made-up name */
};

void symbol_table_init(struct symbol_table *table)
{
    GArray *symbols = g_array_sized_new(false, false, sizeof(struct symbol), 1);
    *table = (struct symbol_table){
        .symbols = symbols, .unmerged = g_array_ref(symbols), .folded = folded_new()};
}

void symbol_table_clear(struct symbol_table *table)
{
    g_array_unref(table->symbols);
    g_array_unref(table->unmerged);
    g_array_unref(table->folded);
    g_free(table->buckets.firsts);
}

/* Of the symbols at one address, the one with the highest value names the code. The first listed
 * wins a tie. */
static unsigned preference(const struct object_symbol *symbol)
{
    if (symbol->kind == SYMBOL_UNNAMED)
        return 0;
    unsigned underscores = symbol->name[0] != '_' ? 0 : symbol->name[1] != '_' ? 1 : 2;
    return (symbol->is_static ? 0 : 8) + (symbol->is_function ? 4U : 0) + 3 - underscores;
}

/* Takes all candidates at the next address. Returns the preferred one, with the largest of their
 * sizes, and sets `may_be_folded` if any of the others may be a different function. */
static struct object_symbol take_aliases(struct table_builder *builder, bool *may_be_folded)
{
    const struct candidate *all = &g_array_index(builder->candidates, struct candidate, 0);
    guint first = builder->next, end = first + 1;
    const struct object_symbol *best = all[first].symbol;
    for (; end < builder->candidates->len && all[end].address == best->address; end++)
        if (preference(all[end].symbol) > preference(best))
            best = all[end].symbol;
    builder->next = end;
    struct object_symbol merged = *best;
    for (guint i = first; end - first > 1 && i < end; i++) {
        const struct object_symbol *alias = all[i].symbol;
        merged.size = MAX(merged.size, alias->size);
        merged.is_function |= alias->is_function;
        merged.is_thumb |= alias->is_thumb;
        *may_be_folded |= folded_consider(builder->table->folded, best, alias);
    }
    return merged;
}

static GArray *sorted_candidates(GArray *symbols)
{
    GArray *candidates = g_array_sized_new(false, false, sizeof(struct candidate), symbols->len);
    g_array_set_size(candidates, symbols->len);
    for (guint i = 0; i < symbols->len; i++) {
        const struct object_symbol *symbol = &g_array_index(symbols, struct object_symbol, i);
        g_array_index(candidates, struct candidate, i) =
            (struct candidate){symbol->address, symbol};
    }
    address_sort(candidates);
    return candidates;
}

/* Where the symbol ends if no other symbol starts before that. */
static uint64_t furthest_end(const struct table_builder *builder,
                             const struct object_symbol *symbol)
{
    if (symbol->size)
        return gmon_saturating_add(symbol->address, symbol->size);
    const struct code_range *code = object_code_at(builder->object, symbol->address);
    if (code)
        return code->end;
    /* A listing may describe code that the executable lacks. */
    return builder->options->source == SYMBOLS_FROM_LISTING ? UINT64_MAX : symbol->address;
}

/* Ends the symbol at or before `next`, where the following symbol starts. */
static void cut_at(const struct object *object, struct symbol *symbol, bool sized, uint64_t next)
{
    if (symbol->end < next)
        return;
    symbol->end = sized ? next : instructions_end_before_padding(object, symbol->address, next);
}

static uint8_t roles_of(const struct object_symbol *symbol)
{
    if (symbol->kind != SYMBOL_PLT_STUB)
        return (uint8_t)symbol_roles_of(symbol->name);
    g_autofree char *target = g_strndup(symbol->name, strcspn(symbol->name, "@"));
    return symbol_roles_of(target) & SYMBOL_ROLE_RUNTIME;
}

/* A stripped library can have 100,000 functions, and printf() would take most of its time. */
static void name_by_address(struct table_builder *builder, struct symbol *symbol)
{
    GString *name = builder->name;
    gsize prefix_length = name->len;
    for (int shift = (63 - __builtin_clzll(symbol->address | 1)) & ~3; shift >= 0; shift -= 4)
        g_string_append_c(name, "0123456789abcdef"[symbol->address >> shift & 15]);
    symbol->name =
        g_string_chunk_insert_len(builder->object->strings, name->str, (gssize)name->len);
    symbol->base_length = (uint32_t)name->len;
    g_string_truncate(name, prefix_length);
}

/* Appends to `units` the source file of each symbol that it adds. */
static void fill_table(struct table_builder *builder, GPtrArray *units)
{
    GArray *table = builder->table->symbols;
    g_array_set_size(table, builder->candidates->len);
    struct symbol *symbols = &g_array_index(table, struct symbol, 0);
    guint count = 0;
    bool last_sized = false;
    uint64_t function_end = 0; /* of the last function that stated its size */
    while (builder->next < builder->candidates->len) {
        bool may_be_folded = false;
        struct object_symbol taken = take_aliases(builder, &may_be_folded);
        bool inside = taken.address < function_end;
        if (inside && (!taken.is_function || taken.kind == SYMBOL_UNNAMED))
            continue;
        /* A second entry point gets the rest of the function that contains it. */
        uint64_t end = inside && !taken.size ? function_end : furthest_end(builder, &taken);
        if (inside || (taken.is_function && taken.size))
            end = function_end = MAX(end, function_end);
        if (count)
            cut_at(builder->object, &symbols[count - 1], last_sized, taken.address);
        last_sized = inside || taken.size;
        symbols[count++] = (struct symbol){
            .name = taken.name,
            .address = taken.address,
            .end = end,
            .kind = taken.kind,
            .roles = roles_of(&taken),
            .is_static = taken.is_static,
            .is_function = taken.is_function,
            .is_thumb = taken.is_thumb,
            .may_be_folded = may_be_folded,
        };
        if (taken.kind == SYMBOL_UNNAMED)
            name_by_address(builder, &symbols[count - 1]);
        g_ptr_array_add(units, (char *)taken.unit);
    }
    if (count && symbols[count - 1].end == UINT64_MAX)
        symbols[count - 1].end = symbols[count - 1].address;
    g_array_set_size(table, count);
}

/* Removes the symbols that -a and -D exclude, and gives their code to the symbol before them. */
static void merge_unwanted(GArray *table, const struct symbol_table_options *options)
{
    struct symbol *symbols = &g_array_index(table, struct symbol, 0);
    g_autofree uint32_t *moved_to = g_new(uint32_t, table->len);
    uint32_t count = 0;
    for (guint i = 0; i < table->len; i++) {
        const struct symbol *head = &symbols[symbols[i].parent];
        bool unwanted = head->is_static &&
                        (options->no_static || (options->functions_only && !head->is_function));
        moved_to[i] = unwanted ? GMON_NONE : count++;
    }
    count = 0;
    for (guint i = 0; i < table->len; i++) {
        if (moved_to[i] != GMON_NONE) {
            symbols[count] = symbols[i];
            symbols[count].parent = moved_to[symbols[i].parent];
            count++;
        } else if (count) {
            symbols[count - 1].end = symbols[i].end;
        }
    }
    g_array_set_size(table, count);
}

/* The buckets span the code and not the symbols, so that a far-off label does not stretch them. */
static void fill_buckets(struct symbol_table *table, GArray *code)
{
    const struct code_range *ranges = &g_array_index(code, struct code_range, 0);
    uint64_t start = code->len ? ranges[0].start : 0;
    uint64_t span = code->len ? ranges[code->len - 1].end - start : 0;
    uint32_t symbol_count = table->symbols->len;
    unsigned shift = 1;
    while (span >> shift > symbol_count + 1)
        shift++;
    uint32_t count = (uint32_t)(span >> shift);
    uint32_t *firsts = g_new(uint32_t, count + 1);
    for (uint32_t bucket = 0, symbol = 0; bucket <= count; bucket++) {
        while (symbol < symbol_count &&
               symbol_table_get(table, symbol)->end <= start + ((uint64_t)bucket << shift))
            symbol++;
        firsts[bucket] = symbol;
    }
    table->buckets = (struct symbol_buckets){start, shift, count, firsts};
}

void symbol_table_build(struct symbol_table *table, struct object *object,
                        const struct symbol_table_options *options)
{
    symbol_table_clear(table);
    symbol_table_init(table);
    g_autoptr(GPtrArray) units = g_ptr_array_sized_new(object->symbols->len);
    g_autoptr(GString) name = g_string_append(g_string_new(options->module_name), "+0x");
    struct table_builder builder = {table, object, options, sorted_candidates(object->symbols),
                                    0,     name};
    fill_table(&builder, units);
    g_array_unref(builder.candidates);
    if (options->source == SYMBOLS_FROM_JIT)
        clones_link_by_name(table->symbols);
    else
        clones_link(table->symbols, (const char *const *)units->pdata, options->comparer);

    if ((options->no_static || options->functions_only) && options->source == SYMBOLS_FROM_FILE) {
        g_array_unref(table->unmerged);
        table->unmerged = g_array_copy(table->symbols);
        merge_unwanted(table->symbols, options);
    }
    fill_buckets(table, object->code);
}

const struct symbol *symbol_table_unmerged_at(const struct symbol_table *table, uint64_t address)
{
    if (table->unmerged != table->symbols)
        return address_find_range(table->unmerged, address);
    uint32_t index = symbol_table_at(table, address);
    return index == GMON_NONE ? NULL : symbol_table_get(table, index);
}
