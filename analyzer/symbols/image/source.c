/* Where in the source an address is: its line, and the functions inlined there. */
#include "analyzer/base/address_order.h"
#include "analyzer/symbols/dwarf/debug_functions.h"
#include "analyzer/symbols/image/image_private.h"

#define ROW(table, i) (&g_array_index((table)->rows, struct line_row, i))
#define SPAN(function, i) (&g_array_index((function)->spans, struct inlined_span, i))

/* The position in the last of the first `rank` rows, as address_rank() counts them. */
static struct source_position position_before(struct line_table *table, uint32_t rank)
{
    const struct line_row *row = rank ? ROW(table, rank - 1) : NULL;
    const char *file = row && row->line ? line_table_file(table, row->file) : NULL;
    return (struct source_position){file, file ? row->line : 0};
}

static struct inlined_copy *copy_numbered(struct debug_function *function, uint32_t number)
{
    return number == GMON_NONE ? NULL
                               : &g_array_index(function->copies, struct inlined_copy, number);
}

static struct inlined_copy *copy_before(struct debug_function *function, uint32_t rank)
{
    return rank ? copy_numbered(function, SPAN(function, rank - 1)->copy) : NULL;
}

/* As in gprof, the symbols of a listing have no lines. */
static struct debug_unit *unit_with_lines(struct image *image, uint64_t address)
{
    return image->internal->options.symbol_listing
               ? NULL
               : debug_unit_at(image_debug_info(image), address);
}

struct source_position image_position(struct image *image, uint64_t address)
{
    struct debug_unit *unit = unit_with_lines(image, address);
    if (!unit)
        return (struct source_position){0};
    struct line_table *table = debug_unit_lines(image_debug_info(image), unit);
    return position_before(table, address_rank(table->rows, address));
}

uint64_t image_position_end(struct image *image, uint64_t address)
{
    struct debug_unit *unit = unit_with_lines(image, address);
    if (!unit)
        return UINT64_MAX;
    struct line_table *table = debug_unit_lines(image_debug_info(image), unit);
    uint32_t rank = address_rank(table->rows, address);
    return rank < table->rows->len ? ROW(table, rank)->address : UINT64_MAX;
}

/* The function name for the lines that are not inlined. Of a constructor's several symbols, gprof
 * takes the one that DWARF names. */
static const char *name_of_own_code(struct image *image, const struct symbol *symbol,
                                    struct debug_function *function)
{
    const char *name = function ? debug_die_linkage_name(&function->die) : NULL;
    if (name && strlen(name) == symbol->base_length)
        return name;
    if (!symbol->name[symbol->base_length])
        return symbol->name;
    return g_string_chunk_insert_len(image->internal->object.strings, symbol->name,
                                     symbol->base_length);
}

/* True if `entry` only extends `last`. Code without a line stays with the line before it. */
static bool continues(const struct line_entry *last, const struct line_entry *entry)
{
    return !entry->position.file || (entry->position.line == last->position.line &&
                                     entry->position.file == last->position.file &&
                                     strcmp(entry->function, last->function) == 0);
}

static void append_line_entries(struct image *image, const struct symbol *symbol, GArray *entries)
{
    struct debug_unit *unit = unit_with_lines(image, symbol->address);
    if (!unit)
        return;
    struct line_table *table = debug_unit_lines(image_debug_info(image), unit);
    struct debug_function *function = debug_function_at(image_debug_info(image), symbol->address);
    const char *own_name = name_of_own_code(image, symbol, function);

    uint32_t row = address_rank(table->rows, symbol->address);
    uint32_t span = function ? address_rank(function->spans, symbol->address) : 0;
    uint32_t span_count = function ? function->spans->len : 0;
    struct line_entry *last = NULL;
    for (uint64_t address = symbol->address; address < symbol->end;) {
        struct inlined_copy *copy = copy_before(function, span);
        struct line_entry entry = {address, symbol->end, copy ? inlined_copy_name(copy) : own_name,
                                   position_before(table, row)};
        if (!last || !continues(last, &entry)) {
            if (last)
                last->end = address;
            g_array_append_val(entries, entry);
            last = &g_array_index(entries, struct line_entry, entries->len - 1);
        }
        uint64_t next_row = row < table->rows->len ? ROW(table, row)->address : UINT64_MAX;
        uint64_t next_span = span < span_count ? SPAN(function, span)->address : UINT64_MAX;
        address = MIN(next_row, next_span);
        row += next_row == address;
        span += next_span == address;
    }
}

void image_line_entries(struct image *image, uint32_t index, GArray *entries)
{
    const struct symbol *symbol = &image->symbols[index];
    GArray *pieces = image->internal->table.unmerged;
    if (pieces == image->internal->table.symbols) {
        append_line_entries(image, symbol, entries);
        return;
    }
    /* As in gprof, a function that -a or -D merged into this one keeps its own lines. */
    guint first = entries->len;
    for (uint32_t i = address_rank(pieces, symbol->address) - 1; i < pieces->len; i++) {
        const struct symbol *piece = &g_array_index(pieces, struct symbol, i);
        if (piece->address >= symbol->end)
            break;
        guint before = entries->len;
        append_line_entries(image, piece, entries);
        if (entries->len == first) {
            struct line_entry whole = {.address = symbol->address, .function = symbol->name};
            g_array_append_val(entries, whole);
        }
        if (before > first && entries->len > before)
            g_array_index(entries, struct line_entry, before - 1).end = piece->address;
        g_array_index(entries, struct line_entry, entries->len - 1).end = symbol->end;
    }
}

void image_inline_chain(struct image *image, uint64_t address, GArray *frames)
{
    struct debug_function *function = debug_function_at(image_debug_info(image), address);
    struct inlined_copy *copy =
        function ? copy_before(function, address_rank(function->spans, address)) : NULL;
    guint first = frames->len;
    g_array_set_size(frames, first + (copy ? copy->depth : 0));
    for (; copy; copy = copy_numbered(function, copy->parent))
        g_array_index(frames, struct inline_frame, first + copy->depth - 1) =
            inlined_copy_frame(image_debug_info(image), function, copy);
}
