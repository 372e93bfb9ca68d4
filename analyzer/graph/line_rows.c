/* The rows of -l: one for each stretch of code with one function, file and line. */
#include "analyzer/graph/rows.h"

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

static int compare_address_with_line(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct line_entry *entry = &((const struct line *)element)->entry;
    return (address >= entry->end) - (address < entry->address);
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
    struct line *line = NULL;
    if (lines->len > 0)
        line = bsearch(&place->address, lines->data, lines->len, sizeof *line,
                       compare_address_with_line);
    if (!line)
        return function_row(builder, place);
    if (end)
        *end = MIN(*end, line->entry.end);
    if (line->row == GMON_NONE)
        line->row = add_line_row(builder, *place, &line->entry);
    return line->row;
}
