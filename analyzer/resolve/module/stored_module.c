#include "analyzer/resolve/module/stored_module.h"

#include "analyzer/base/address_order.h"

/* The bits of a stored function's flags. Files hold them, so none may change. */
enum {
    FLAG_STATIC = 1,
    FLAG_LABEL = 2, /* the symbol table does not call it a function */
    FLAG_FRAGMENT = 4,
    FLAG_PART = 8,
    KIND_SHIFT = 4,  /* two bits of enum symbol_kind */
    ROLES_SHIFT = 6, /* three bits of enum symbol_role */
    POSITION_SHIFT = 12,
};

uint32_t stored_function_flags(const struct symbol *symbol, uint32_t listing_position)
{
    return (symbol->is_static ? FLAG_STATIC : 0U) | (symbol->is_function ? 0U : FLAG_LABEL) |
           (symbol->is_fragment ? FLAG_FRAGMENT : 0U) | (symbol->is_part ? FLAG_PART : 0U) |
           (uint32_t)symbol->kind << KIND_SHIFT | (uint32_t)symbol->roles << ROLES_SHIFT |
           MIN(listing_position, UINT32_MAX >> POSITION_SHIFT) << POSITION_SHIFT;
}

uint32_t stored_listing_position(const struct stored_module *stored, uint32_t symbol)
{
    return stored->functions.rows[symbol].flags >> POSITION_SHIFT;
}

/* The index of the first of `count` rows whose member at `offset` is at least `least`. The member
 * has `width` bytes, which is 4 or 8, and ascends through the rows. */
static uint32_t first_at_least(const void *rows, uint32_t count, size_t row_size, size_t offset,
                               size_t width, uint64_t least)
{
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const void *member = (const char *)rows + middle * row_size + offset;
        if ((width == 4 ? *(const uint32_t *)member : *(const uint64_t *)member) < least)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#define FIRST_AT_LEAST(rows, count, member, least)                                                 \
    first_at_least(rows, count, sizeof *(rows), offsetof(__typeof__(*(rows)), member),             \
                   sizeof(rows)->member, least)

/* Points `range`, a STORED_ROWS, at the rows of `array` that belong to the module `index`. */
#define FIND_ROWS(range, array, index)                                                             \
    do {                                                                                           \
        (range).rows = (const void *)(array)->data;                                                \
        uint32_t first = FIRST_AT_LEAST((range).rows, (array)->len, module, index);                \
        (range).count = FIRST_AT_LEAST((range).rows, (array)->len, module, (index) + 1) - first;   \
        (range).rows = (range).count > 0 ? (range).rows + first : NULL;                            \
    } while (0)

/* The index of the function that starts at `address`, or GMON_NONE. */
static uint32_t function_starting_at(const struct stored_module *stored, uint64_t address)
{
    const struct gmon_function *rows = stored->functions.rows;
    uint32_t index = FIRST_AT_LEAST(rows, stored->functions.count, address, address);
    return index < stored->functions.count && rows[index].address == address ? index : GMON_NONE;
}

/* The rows come from a file, so this makes them obey the rules of struct symbol whatever they are.
 */
static struct symbol symbol_of(const struct stored_module *stored, uint32_t index)
{
    const struct gmon_function *function = &stored->functions.rows[index];
    uint64_t limit = index + 1 < stored->functions.count ? function[1].address : UINT64_MAX;
    uint32_t parent = function->parent == function->address
                          ? index
                          : function_starting_at(stored, function->parent);
    return (struct symbol){.address = function->address,
                           .end = CLAMP(function->end, function->address, limit),
                           .name = function->name,
                           .parent = parent == GMON_NONE ? index : parent,
                           .base_length = (uint32_t)strnlen(function->name, function->base_length),
                           .kind = function->flags >> KIND_SHIFT & 3,
                           .roles = function->flags >> ROLES_SHIFT & 7,
                           .is_static = function->flags & FLAG_STATIC,
                           .is_function = !(function->flags & FLAG_LABEL),
                           .is_fragment = function->flags & FLAG_FRAGMENT,
                           .is_part = function->flags & FLAG_PART};
}

static void add_readable_name(struct stored_module *stored, const char *name, size_t length,
                              const char *readable)
{
    if (readable)
        g_hash_table_insert(stored->readable_names, g_strndup(name, length), (char *)readable);
}

static void make_symbols(struct stored_module *stored)
{
    stored->symbol_count = stored->functions.count;
    stored->symbols = g_new(struct symbol, (size_t)stored->symbol_count + 1);
    for (uint32_t i = 0; i < stored->symbol_count; i++) {
        struct symbol symbol = stored->symbols[i] = symbol_of(stored, i);
        add_readable_name(stored, symbol.name, symbol.base_length,
                          stored->functions.rows[i].readable);
    }
}

static void split_lines(struct stored_module *stored, const GArray *all_lines, uint32_t module)
{
    STORED_ROWS(struct gmon_line) lines;
    FIND_ROWS(lines, all_lines, module);
    stored->stretches = g_array_new(false, false, sizeof(struct line_entry));
    stored->positions = g_array_new(false, false, sizeof(struct line_entry));
    for (uint32_t i = 0; i < lines.count; i++) {
        const struct gmon_line *line = &lines.rows[i];
        struct line_entry entry = {
            line->address, line->end, line->function, {line->file, line->line}};
        g_array_append_val(line->function ? stored->stretches : stored->positions, entry);
    }
}

struct stored_module *stored_module_new(const struct gmon_names *names, uint32_t module)
{
    struct stored_module *stored = g_new0(struct stored_module, 1);
    FIND_ROWS(stored->functions, names->functions, module);
    FIND_ROWS(stored->inlined_calls, names->inlined_calls, module);
    FIND_ROWS(stored->tail_calls, names->tail_calls, module);
    FIND_ROWS(stored->code_ranges, names->code_ranges, module);
    stored->readable_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    make_symbols(stored);
    split_lines(stored, names->lines, module);
    for (uint32_t i = 0; i < stored->inlined_calls.count; i++) {
        const struct gmon_inlined_call *call = &stored->inlined_calls.rows[i];
        if (call->name && call->readable)
            add_readable_name(stored, call->name, strlen(call->name), call->readable);
    }
    return stored;
}

void stored_module_free(struct stored_module *stored)
{
    g_free(stored->symbols);
    g_array_unref(stored->stretches);
    g_array_unref(stored->positions);
    g_hash_table_unref(stored->readable_names);
    g_free(stored);
}

uint32_t stored_symbol_from(const struct stored_module *stored, uint64_t address)
{
    if (address == UINT64_MAX)
        return stored->symbol_count;
    return FIRST_AT_LEAST(stored->symbols, stored->symbol_count, end, address + 1);
}

uint32_t stored_symbol_at(const struct stored_module *stored, uint64_t address)
{
    uint32_t index = stored_symbol_from(stored, address);
    return index < stored->symbol_count && stored->symbols[index].address <= address ? index
                                                                                     : GMON_NONE;
}

bool stored_has_code(const struct stored_module *stored, uint64_t start, uint64_t end)
{
    uint32_t before =
        FIRST_AT_LEAST(stored->code_ranges.rows, stored->code_ranges.count, address, end);
    return before > 0 && start < stored->code_ranges.rows[before - 1].end;
}

const char *stored_readable_name(const struct stored_module *stored, const char *name)
{
    return g_hash_table_lookup(stored->readable_names, name);
}

struct source_position stored_position(const struct stored_module *stored, uint64_t address)
{
    const struct line_entry *entry = address_find_range(stored->positions, address);
    return entry ? entry->position : (struct source_position){0};
}

uint64_t stored_position_end(const struct stored_module *stored, uint64_t address)
{
    const GArray *positions = stored->positions;
    const struct line_entry *entry = address_find_range(positions, address);
    if (entry)
        return entry->end;
    uint32_t next = address_rank(positions, address);
    return next < positions->len ? g_array_index(positions, struct line_entry, next).address
                                 : UINT64_MAX;
}

void stored_line_entries(const struct stored_module *stored, uint32_t symbol, GArray *entries)
{
    const struct symbol *owner = &stored->symbols[symbol];
    const struct line_entry *rows = (const void *)stored->stretches->data;
    uint32_t count = stored->stretches->len;
    for (uint32_t i = address_rank_before(stored->stretches, owner->address);
         i < count && rows[i].address < owner->end; i++)
        g_array_append_val(entries, rows[i]);
}

void stored_inline_chain(const struct stored_module *stored, uint64_t address, GArray *frames)
{
    const struct gmon_inlined_call *rows = stored->inlined_calls.rows;
    uint32_t count = stored->inlined_calls.count;
    for (uint32_t i = FIRST_AT_LEAST(rows, count, address, address);
         i < count && rows[i].address == address; i++) {
        struct inline_frame frame = {rows[i].name ? rows[i].name : "<inlined>",
                                     {rows[i].declared_file, rows[i].declared_line},
                                     {rows[i].call_file, rows[i].call_line}};
        g_array_append_val(frames, frame);
    }
}

void stored_tail_call_path(const struct stored_module *stored, uint64_t return_address,
                           uint32_t callee, GArray *symbols)
{
    const struct gmon_tail_call *rows = stored->tail_calls.rows;
    uint32_t count = stored->tail_calls.count;
    uint64_t target =
        callee == GMON_NONE ? STORED_CALLEE_ELSEWHERE : stored->symbols[callee].address;
    for (uint32_t i = FIRST_AT_LEAST(rows, count, address, return_address);
         i < count && rows[i].address == return_address; i++) {
        uint32_t jumper =
            rows[i].callee == target ? function_starting_at(stored, rows[i].jumper) : GMON_NONE;
        if (jumper != GMON_NONE)
            g_array_append_val(symbols, jumper);
    }
}
