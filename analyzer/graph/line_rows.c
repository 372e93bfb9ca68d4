/* The rows of -l: one for each stretch of code with one function, file and line. */
#include "analyzer/graph/rows.h"
#include "analyzer/symbols/address_order.h"

struct line {
    struct line_entry entry;
    uint32_t row;
};

static GArray *lines_of_symbol(struct builder *builder, const struct place *place)
{
    struct module_rows *module = &builder->modules[place->module];
    if (!module->lines_of_symbol)
        module->lines_of_symbol = g_new0(GArray *, place->image->symbol_count);
    GArray **lines = &module->lines_of_symbol[place->symbol];
    if (*lines)
        return *lines;

    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct line_entry));
    image_line_entries(place->image, place->symbol, entries);
    *lines = g_array_sized_new(false, false, sizeof(struct line), entries->len);
    for (guint i = 0; i < entries->len; i++) {
        struct line line = {g_array_index(entries, struct line_entry, i), GMON_NONE};
        g_array_append_val(*lines, line);
    }
    return *lines;
}

static uint32_t add_line_row(struct builder *builder, struct place place,
                             const struct line_entry *entry)
{
    /* A function's own row stands for its first stretch. */
    const struct symbol *symbol = &place.image->symbols[place.symbol];
    bool has_own_row = builder->options->clones_apart || symbol->parent == place.symbol;
    if (entry->address == symbol->address && has_own_row)
        return function_row(builder, &place);
    place.address = entry->address;
    uint32_t row = add_row(builder, ROW_LINE, entry->function, &place);
    set_row_position(builder, row, entry->position);
    return row;
}

uint32_t line_row(struct builder *builder, const struct place *place, uint64_t *end)
{
    GArray *lines = lines_of_symbol(builder, place);
    uint32_t rank = address_rank(lines, place->address);
    if (rank == 0)
        return function_row(builder, place);
    struct line *line = &g_array_index(lines, struct line, rank - 1);
    if (end)
        *end = MIN(*end, line->entry.end);
    if (line->row == GMON_NONE)
        line->row = add_line_row(builder, *place, &line->entry);
    return line->row;
}
