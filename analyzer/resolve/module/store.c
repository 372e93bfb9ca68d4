#include "analyzer/resolve/module/store.h"

#include "analyzer/resolve/module/stored_module.h"
#include "analyzer/symbols/image.h"

#include <string.h>

#define RANGE(ranges, i) (&g_array_index(ranges, struct address_range, i))

struct storer {
    const struct module *module;
    struct gmon_names *names;
    bool *is_used; /* by symbol: it holds one of the ranges, or is the parent of one that does */
    GHashTable *interned; /* the module's strings, by pointer, to their copies in `names` */
    GArray *chain;        /* scratch space */
    struct address_range last_position; /* the last that was stored */
};

/* A file's path comes up thousands of times, and a pointer is quicker to hash than its text. */
static const char *intern(struct storer *storer, const char *text)
{
    const char *copy = g_hash_table_lookup(storer->interned, text);
    if (text && !copy) {
        copy = gmon_names_intern(storer->names, text);
        g_hash_table_insert(storer->interned, (char *)text, (char *)copy);
    }
    return copy;
}

/* Returns NULL if a reader can work out the readable name from `name` alone, as for C++ and Rust.
 * Those names are most of a profile's size, and demangling them would be most of packing's time. */
static const char *readable_name(struct storer *storer, const char *name, uint64_t address)
{
    if (g_str_has_prefix(name, "_Z") || g_str_has_prefix(name, "_R"))
        return NULL;
    const char *readable = module_readable_name(storer->module, name, address, NULL);
    return strcmp(readable, name) == 0 ? NULL : gmon_names_intern(storer->names, readable);
}

static void find_used_symbols(struct storer *storer, const GArray *ranges)
{
    const struct module *module = storer->module;
    for (guint i = 0; i < ranges->len; i++) {
        for (uint32_t s = module_symbol_from(module, RANGE(ranges, i)->start);
             s < module->symbol_count && module->symbols[s].address < RANGE(ranges, i)->end; s++)
            storer->is_used[s] = storer->is_used[module->symbols[s].parent] = true;
    }
}

/* prof sizes its first column by the longest name of all, up to a limit. */
static uint32_t widest_symbol(const struct module *module)
{
    enum { WIDEST_COLUMN = 32 };
    uint32_t widest = 0;
    size_t width = 0;
    for (uint32_t i = 0; i < module->symbol_count && width < WIDEST_COLUMN; i++) {
        size_t length = strnlen(module->symbols[i].name, WIDEST_COLUMN);
        if (length > width) {
            widest = i;
            width = length;
        }
    }
    return widest;
}

static void store_function(struct storer *storer, uint32_t index, uint32_t listing_position)
{
    const struct module *module = storer->module;
    const struct symbol *symbol = &module->symbols[index];
    g_autofree char *base = g_strndup(symbol->name, symbol->base_length);
    bool may_fold = storer->is_used[index] && module->is_own_code;
    struct gmon_function function = {
        .address = symbol->address,
        .end = symbol->end,
        .parent = module->symbols[symbol->parent].address,
        .name = gmon_names_intern(storer->names, symbol->name),
        .readable = readable_name(storer, base, symbol->address),
        .folded = may_fold ? intern(storer, module_folded_names(module, index)) : NULL,
        .module = module->index,
        .base_length = symbol->base_length,
        .flags = stored_function_flags(symbol, listing_position)};
    g_array_append_val(storer->names->functions, function);
}

static void store_functions(struct storer *storer, bool every_function)
{
    const struct module *module = storer->module;
    g_autofree uint32_t *listing_order = every_function ? module_listing_order(module) : NULL;
    uint32_t widest = module->index == GMON_EXECUTABLE ? widest_symbol(module) : GMON_NONE;
    for (uint32_t i = 0; i < module->symbol_count; i++)
        if (every_function || storer->is_used[i] || i == widest)
            store_function(storer, i, listing_order ? listing_order[i] : i);
}

static void store_line(struct storer *storer, const struct line_entry *entry)
{
    struct gmon_line line = {entry->address,
                             entry->end,
                             intern(storer, entry->function),
                             intern(storer, entry->position.file),
                             storer->module->index,
                             entry->position.line};
    g_array_append_val(storer->names->lines, line);
}

/* Stores the position at `address`, unless the last one covers it, and returns where it ends. */
static uint64_t store_position(struct storer *storer, uint64_t address)
{
    if (storer->last_position.start <= address && address < storer->last_position.end)
        return storer->last_position.end;
    struct line_entry entry = {.address = address,
                               .end = module_position_end(storer->module, address),
                               .position = module_position(storer->module, address)};
    if (entry.position.file) {
        storer->last_position = (struct address_range){address, entry.end};
        store_line(storer, &entry);
    }
    return entry.end;
}

static void store_inline_chain(struct storer *storer, uint64_t address)
{
    GArray *chain = g_array_set_size(storer->chain, 0);
    module_inline_chain(storer->module, address, chain);
    for (guint depth = 0; depth < chain->len; depth++) {
        const struct inline_frame *frame = &g_array_index(chain, struct inline_frame, depth);
        struct gmon_inlined_call call = {.address = address,
                                         .name = intern(storer, frame->name),
                                         .readable = readable_name(storer, frame->name, address),
                                         .declared_file = intern(storer, frame->declared.file),
                                         .call_file = intern(storer, frame->called_at.file),
                                         .module = storer->module->index,
                                         .depth = depth,
                                         .declared_line = frame->declared.line,
                                         .call_line = frame->called_at.line};
        g_array_append_val(storer->names->inlined_calls, call);
    }
}

/* Reports ask for the inlined calls at the start of a range, and at each line within it. */
static void store_source_of_ranges(struct storer *storer, const GArray *ranges)
{
    for (guint i = 0; i < ranges->len; i++) {
        const struct address_range *range = RANGE(ranges, i);
        if (i > 0 && range[-1].start == range->start && range[-1].end >= range->end)
            continue;
        for (uint64_t address = range->start; address < range->end;) {
            store_inline_chain(storer, address);
            address = MAX(store_position(storer, address), address + 1);
        }
    }
}

/* Stores the stretches of -l that overlap the ranges, or with `all` every one. */
static void store_stretches(struct storer *storer, const GArray *ranges, bool all)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct line_entry));
    guint next = 0;
    uint64_t reach = 0; /* the furthest end of the ranges before `next` */
    for (uint32_t symbol = 0; symbol < storer->module->symbol_count; symbol++) {
        if (!all && !storer->is_used[symbol])
            continue;
        module_line_entries(storer->module, symbol, g_array_set_size(entries, 0));
        for (guint i = 0; i < entries->len; i++) {
            const struct line_entry *entry = &g_array_index(entries, struct line_entry, i);
            for (; next < ranges->len && RANGE(ranges, next)->start < entry->end; next++)
                reach = MAX(reach, RANGE(ranges, next)->end);
            if (all || reach > entry->address)
                store_line(storer, entry);
        }
    }
}

/* Reports name the line on which a function starts. */
static void store_starts(struct storer *storer, bool all)
{
    for (uint32_t i = 0; i < storer->module->symbol_count; i++)
        if (all || storer->is_used[i])
            store_position(storer, storer->module->symbols[i].address);
}

static void store_code_ranges(struct storer *storer)
{
    const struct image *image = storer->module->image;
    for (uint32_t i = 0; i < image->code_count; i++) {
        struct gmon_code_range range = {image->code[i].start, image->code[i].end,
                                        storer->module->index};
        g_array_append_val(storer->names->code_ranges, range);
    }
}

uint64_t module_code_size(const struct module *module)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < module->image->code_count; i++)
        size = gmon_saturating_add(size, module->image->code[i].end - module->image->code[i].start);
    return size;
}

struct gmon_module module_store(const struct module *module, const struct store_request *request,
                                struct gmon_names *names)
{
    g_autofree bool *is_used = g_new0(bool, (size_t)module->symbol_count + 1);
    g_autoptr(GHashTable) interned = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) chain = g_array_new(false, false, sizeof(struct inline_frame));
    struct storer storer = {
        .module = module, .names = names, .is_used = is_used, .interned = interned, .chain = chain};
    /* Code ranges serve to share out histogram bins, which only the executable has. */
    if (module->index == GMON_EXECUTABLE)
        store_code_ranges(&storer);
    find_used_symbols(&storer, request->ranges);
    store_functions(&storer, request->idle >= IDLE_NAMES);
    if (request->lines) {
        store_source_of_ranges(&storer, request->ranges);
        store_starts(&storer, request->idle >= IDLE_STARTS);
        store_stretches(&storer, request->ranges, request->idle >= IDLE_LINES);
    }
    return (struct gmon_module){
        .path = g_canonicalize_filename(module->image->path, NULL),
        .build_id = g_strdup(module->image->build_id),
        .names = GMON_NAMES_FUNCTIONS | (request->lines ? GMON_NAMES_LINES : 0U) |
                 (request->idle >= IDLE_STARTS ? GMON_NAMES_EVERY_FUNCTION : 0U) |
                 (module->stripped ? GMON_NAMES_STRIPPED : 0U) |
                 (module->is_coherent ? GMON_NAMES_COHERENT : 0U),
        .machine = module->machine};
}
