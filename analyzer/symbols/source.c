/* Where in the source an address is: its line, and the functions inlined there. */
#include "analyzer/symbols/address_order.h"
#include "analyzer/symbols/debug_info.h"
#include "analyzer/symbols/image_private.h"

#include <dwarf.h>

#define ROW(table, i) (&g_array_index((table)->rows, struct line_row, i))
#define SPAN(found, i) (&g_array_index((found)->spans, struct scope_span, i))
#define SCOPE(found, i) (&g_array_index((found)->scopes, struct scope, i))

/* `rank` is as address_rank() gives it. */
static struct source_position position_before(struct line_table *table, uint32_t rank)
{
    if (rank == 0 || ROW(table, rank - 1)->line == 0)
        return (struct source_position){0};
    const struct line_row *row = ROW(table, rank - 1);
    return (struct source_position){line_table_file(table, row->file), row->line};
}

static struct scope *scope_before(struct unit_scopes *found, uint32_t rank)
{
    uint32_t scope = rank ? SPAN(found, rank - 1)->scope : GMON_NONE;
    return scope == GMON_NONE ? NULL : SCOPE(found, scope);
}

struct source_position image_position(struct image *image, uint64_t address)
{
    struct debug_unit *unit = debug_unit_at(image, address);
    if (!unit)
        return (struct source_position){0};
    struct line_table *table = debug_unit_lines(image, unit);
    return position_before(table, address_rank(table->rows, address));
}

uint64_t image_position_end(struct image *image, uint64_t address)
{
    struct debug_unit *unit = debug_unit_at(image, address);
    if (!unit)
        return UINT64_MAX;
    struct line_table *table = debug_unit_lines(image, unit);
    uint32_t rank = address_rank(table->rows, address);
    return rank < table->rows->len ? ROW(table, rank)->address : UINT64_MAX;
}

static const char *inlined_name(struct scope *scope)
{
    bool is_linkage_name;
    if (!scope->name)
        scope->name = debug_die_name(&scope->die, &is_linkage_name);
    return scope->name ? scope->name : "<inlined>";
}

void image_line_entries(struct image *image, uint32_t index, GArray *entries)
{
    const struct symbol *symbol = &image->symbols[index];
    struct debug_unit *unit = debug_unit_at(image, symbol->address);
    if (!unit)
        return;
    struct line_table *table = debug_unit_lines(image, unit);
    struct unit_scopes *found = debug_unit_scopes(image, unit);
    const char *own_name = symbol->name;
    if (own_name[symbol->base_length])
        own_name = g_string_chunk_insert_len(image->private->object.strings, own_name,
                                             symbol->base_length);

    uint32_t row = address_rank(table->rows, symbol->address);
    uint32_t span = address_rank(found->spans, symbol->address);
    struct line_entry *last = NULL;
    for (uint64_t address = symbol->address; address < symbol->end;) {
        struct scope *scope = scope_before(found, span);
        const char *name = scope && scope->parent != GMON_NONE ? inlined_name(scope) : own_name;
        struct line_entry entry = {address, symbol->end, name, position_before(table, row)};
        /* Code without a line stays with the line before. */
        if (!last || (entry.position.file && (entry.position.line != last->position.line ||
                                              entry.position.file != last->position.file ||
                                              strcmp(name, last->function) != 0))) {
            if (last)
                last->end = address;
            g_array_append_val(entries, entry);
            last = &g_array_index(entries, struct line_entry, entries->len - 1);
        }
        uint64_t next_row = row < table->rows->len ? ROW(table, row)->address : UINT64_MAX;
        uint64_t next_span = span < found->spans->len ? SPAN(found, span)->address : UINT64_MAX;
        address = MIN(next_row, next_span);
        row += next_row == address;
        span += next_span == address;
    }
}

void image_inline_chain(struct image *image, uint64_t address, GArray *frames)
{
    struct debug_unit *unit = debug_unit_at(image, address);
    if (!unit)
        return;
    struct unit_scopes *found = debug_unit_scopes(image, unit);
    struct scope *innermost = scope_before(found, address_rank(found->spans, address));
    guint place = frames->len;
    for (struct scope *scope = innermost; scope && scope->parent != GMON_NONE;
         scope = SCOPE(found, scope->parent))
        place++;
    g_array_set_size(frames, place);
    for (struct scope *scope = innermost; scope && scope->parent != GMON_NONE;
         scope = SCOPE(found, scope->parent)) {
        place--;
        g_array_index(frames, struct inline_frame, place) = (struct inline_frame){
            inlined_name(scope),
            debug_die_position(image, unit, &scope->die, DW_AT_decl_file, DW_AT_decl_line),
            debug_die_position(image, unit, &scope->die, DW_AT_call_file, DW_AT_call_line),
        };
    }
}
