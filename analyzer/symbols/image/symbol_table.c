/* From the symbols as a file lists them to one for each address, with its extent. */
#include "analyzer/symbols/address_order.h"
#include "analyzer/symbols/code/instructions.h"
#include "analyzer/symbols/image/image_private.h"

struct candidate {
    uint64_t address;
    const struct object_symbol *symbol;
};

/* Among aliases the highest wins, and then the first listed. */
static unsigned preference(const struct object_symbol *symbol)
{
    unsigned underscores = symbol->name[0] != '_' ? 0 : symbol->name[1] != '_' ? 1 : 2;
    return (symbol->is_static ? 0 : 8) + (symbol->is_function ? 4U : 0) + 2 - underscores;
}

/* The best of the aliases at `*next`, with the largest of their sizes. Steps over them. */
static struct object_symbol take_aliases(GArray *candidates, guint *next)
{
    const struct candidate *all = &g_array_index(candidates, struct candidate, 0);
    const struct object_symbol *best = all[*next].symbol;
    uint64_t size = best->size;
    bool is_function = best->is_function, is_thumb = best->is_thumb;
    while (++*next < candidates->len && all[*next].address == best->address) {
        const struct object_symbol *alias = all[*next].symbol;
        if (preference(alias) > preference(best))
            best = alias;
        size = MAX(size, alias->size);
        is_function |= alias->is_function;
        is_thumb |= alias->is_thumb;
    }
    struct object_symbol merged = *best;
    merged.size = size;
    merged.is_function = is_function;
    merged.is_thumb = is_thumb;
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

/* Where the symbol ends unless another comes first. */
static uint64_t furthest_end(const struct image *image, const struct object_symbol *symbol)
{
    if (symbol->size)
        return gmon_saturating_add(symbol->address, symbol->size);
    const struct code_range *code = image_code_at(image, symbol->address);
    if (code)
        return code->end;
    /* A listing may describe code that the executable lacks. */
    return image->internal->options.symbol_listing ? UINT64_MAX : symbol->address;
}

/* `next` is the address of the following symbol. */
static void cut_at(const struct image *image, struct symbol *symbol, bool sized, uint64_t next)
{
    if (symbol->end < next)
        return;
    symbol->end = sized ? next : instructions_end_before_padding(image, symbol->address, next);
}

static uint8_t roles_of(const struct object_symbol *symbol)
{
    if (symbol->kind != SYMBOL_PLT_STUB)
        return (uint8_t)symbol_roles_of(symbol->name);
    g_autofree char *target = g_strndup(symbol->name, strcspn(symbol->name, "@"));
    return symbol_roles_of(target) & SYMBOL_ROLE_RUNTIME;
}

static void fill_table(struct image *image, GPtrArray *units)
{
    GArray *table = image->internal->symbols;
    g_autoptr(GArray) candidates = sorted_candidates(image->internal->object.symbols);
    g_array_set_size(table, candidates->len);
    struct symbol *symbols = &g_array_index(table, struct symbol, 0);
    guint count = 0;
    bool last_sized = false;
    uint64_t function_end = 0; /* of the last function that stated its size */
    for (guint next = 0; next < candidates->len;) {
        struct object_symbol taken = take_aliases(candidates, &next);
        bool inside = taken.address < function_end;
        if (inside && !taken.is_function)
            continue;
        /* A second entry point has the rest of the function around it. */
        uint64_t end = inside && !taken.size ? function_end : furthest_end(image, &taken);
        if (inside || (taken.is_function && taken.size))
            end = function_end = MAX(end, function_end);
        if (count)
            cut_at(image, &symbols[count - 1], last_sized, taken.address);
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
        };
        g_ptr_array_add(units, (char *)taken.unit);
    }
    if (count && symbols[count - 1].end == UINT64_MAX)
        symbols[count - 1].end = symbols[count - 1].address;
    g_array_set_size(table, count);
}

/* -a and -D ask that the code of these symbols count as that of the one before. */
static void absorb_unwanted(GArray *table, const struct image_options *options)
{
    struct symbol *symbols = &g_array_index(table, struct symbol, 0);
    g_autofree uint32_t *places = g_new(uint32_t, table->len);
    uint32_t count = 0;
    for (guint i = 0; i < table->len; i++) {
        const struct symbol *head = &symbols[symbols[i].parent];
        bool unwanted = head->is_static &&
                        (options->no_static || (options->functions_only && !head->is_function));
        places[i] = unwanted ? GMON_NONE : count++;
    }
    count = 0;
    for (guint i = 0; i < table->len; i++) {
        if (places[i] != GMON_NONE) {
            symbols[count] = symbols[i];
            symbols[count].parent = places[symbols[i].parent];
            count++;
        } else if (count) {
            symbols[count - 1].end = symbols[i].end;
        }
    }
    g_array_set_size(table, count);
}

/* They span the code, so that a far-off label does not stretch them. */
static void fill_buckets(const struct image *image, struct symbol_buckets *buckets)
{
    uint64_t start = image->code_count ? image->code[0].start : 0;
    uint64_t span = image->code_count ? image->code[image->code_count - 1].end - start : 0;
    unsigned shift = 1;
    while (span >> shift > image->symbol_count + 1)
        shift++;
    uint32_t count = (uint32_t)(span >> shift);
    *buckets =
        (struct symbol_buckets){start, shift, count, g_renew(uint32_t, buckets->firsts, count + 1)};
    for (uint32_t bucket = 0, symbol = 0; bucket <= count; bucket++) {
        while (symbol < image->symbol_count &&
               image->symbols[symbol].end <= start + ((uint64_t)bucket << shift))
            symbol++;
        buckets->firsts[bucket] = symbol;
    }
}

void symbol_table_build(struct image *image)
{
    struct image_private *internal = image->internal;
    g_autoptr(GPtrArray) units = g_ptr_array_sized_new(internal->object.symbols->len);
    fill_table(image, units);
    image->symbols = &g_array_index(internal->symbols, struct symbol, 0);
    image->symbol_count = internal->symbols->len;
    internal->buckets.count = 0;
    clones_link(image, (const char *const *)units->pdata);

    const struct image_options *options = &internal->options;
    if ((options->no_static || options->functions_only) && !options->symbol_listing) {
        g_clear_pointer(&internal->pieces, g_array_unref);
        internal->pieces = g_array_copy(internal->symbols);
        absorb_unwanted(internal->symbols, options);
    }
    image->symbol_count = internal->symbols->len;
    fill_buckets(image, &internal->buckets);
}

static uint32_t search_ends(const struct image *image, uint32_t low, uint32_t high,
                            uint64_t address)
{
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (image->symbols[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t image_symbol_from(const struct image *image, uint64_t address)
{
    const struct symbol_buckets *buckets = &image->internal->buckets;
    uint64_t bucket = (address - buckets->start) >> buckets->shift;
    if (bucket >= buckets->count)
        return search_ends(image, 0, image->symbol_count, address);
    return search_ends(image, buckets->firsts[bucket], buckets->firsts[bucket + 1], address);
}

uint32_t image_symbol_at(const struct image *image, uint64_t address)
{
    uint32_t index = image_symbol_from(image, address);
    bool holds = index < image->symbol_count && image->symbols[index].address <= address;
    return holds ? index : GMON_NONE;
}

uint32_t *image_listed_places(const struct image *image)
{
    GArray *listed = image->internal->object.symbols;
    uint32_t *places = g_new0(uint32_t, image->symbol_count + 1);
    for (guint i = listed->len; i-- > 0;) {
        uint64_t address = g_array_index(listed, struct object_symbol, i).address;
        uint32_t symbol = image_symbol_at(image, address);
        if (symbol != GMON_NONE && image->symbols[symbol].address == address)
            places[symbol] = i;
    }
    return places;
}
