#include "analyzer/graph/rows.h"

static struct module_rows *module_rows(const struct builder *builder, uint32_t module)
{
    return &builder->modules[MIN(module, builder->profile->modules->len)];
}

void rows_init(struct builder *builder)
{
    uint32_t modules = builder->profile->modules->len + 1;
    builder->modules = g_new(struct module_rows, modules);
    for (uint32_t i = 0; i < modules; i++)
        builder->modules[i] = (struct module_rows){.unknown = GMON_NONE, .group = GMON_NONE};
    memset(builder->mark_rows, 0xff, sizeof builder->mark_rows);
    builder->group_rows = new_indexes((size_t)builder->profile->threads->len + 1);
    builder->modules[GMON_EXECUTABLE].is_own_code = true;
    for (guint i = 0; i < builder->profile->threads->len; i++)
        module_rows(builder, GMON_THREAD(builder->profile, i)->program)->is_own_code = true;
    for (guint i = 0; modules > 2 && i < builder->profile->arcs->len; i++)
        module_rows(builder, GMON_ARC(builder->profile, i)->callee_module)->is_own_code = true;
}

void rows_clear(struct builder *builder)
{
    for (uint32_t i = 0; i <= builder->profile->modules->len; i++) {
        struct module_rows *module = &builder->modules[i];
        for (uint32_t s = 0; module->lines_of_symbol && s < module->image->symbol_count; s++)
            g_clear_pointer(&module->lines_of_symbol[s], g_array_unref);
        g_free(module->lines_of_symbol);
        g_free(module->of_symbol);
    }
    g_free(builder->modules);
    g_free(builder->group_rows);
    row_index_clear(&builder->inlined_index);
    g_clear_pointer(&builder->inlined, g_array_unref);
    g_clear_pointer(&builder->inline_chain, g_array_unref);
}

struct place place_at(struct builder *builder, uint32_t module, uint64_t address, uint32_t thread)
{
    struct module_rows *rows = module_rows(builder, module);
    if (!rows->opened) {
        rows->opened = true;
        rows->image = program_image(builder->graph->program, module);
        if (rows->image)
            rows->of_symbol = new_indexes(rows->image->symbol_count);
    }
    uint32_t symbol = rows->image ? image_symbol_at(rows->image, address) : GMON_NONE;
    return (struct place){address, module, thread, symbol, rows->image};
}

struct place executable_place(struct builder *builder)
{
    struct place place = place_at(builder, GMON_EXECUTABLE, 0, GMON_NONE);
    g_assert(place.image);
    return place;
}

struct place place_of_symbol(const struct place *near, uint32_t symbol)
{
    struct place place = *near;
    place.symbol = symbol;
    place.address = near->image->symbols[symbol].address;
    return place;
}

uint32_t add_row(struct builder *builder, enum row_kind kind, const char *raw_name,
                 const struct place *place)
{
    struct graph_row row = {.raw_name = raw_name,
                            .address = place->address,
                            .module = place->module,
                            .symbol = place->symbol,
                            .kind = kind,
                            .cycle = GMON_NONE};
    struct row_details details = {0};
    g_array_append_val(builder->rows, row);
    g_array_append_val(builder->graph->private->details, details);
    return builder->rows->len - 1;
}

void set_row_position(struct builder *builder, uint32_t row, struct source_position position)
{
    DETAILS(builder->graph, row)->position = position;
    DETAILS(builder->graph, row)->located = true;
}

static uint32_t add_codeless_row(struct builder *builder, enum row_kind kind, const char *name,
                                 uint32_t module)
{
    return add_row(builder, kind, name, &(struct place){.module = module, .symbol = GMON_NONE});
}

static uint32_t mark_row(struct builder *builder, uint64_t address)
{
    static const char *const names[ARCPROF_MARK_LIMIT] = {
        [0] = "<unrecorded>",
        [ARCPROF_MARK_CUT] = "<cut stack>",
        [ARCPROF_MARK_UNSAMPLED] = "<unsampled>",
        [ARCPROF_MARK_PROFILER] = "<profiler>",
    };
    uint64_t mark = address < ARCPROF_MARK_LIMIT ? address : 0;
    if (arcprof_mark_is_unsampled(mark))
        mark = ARCPROF_MARK_UNSAMPLED;
    uint32_t *row = &builder->mark_rows[mark];
    if (*row == GMON_NONE) {
        *row = add_codeless_row(builder, ROW_MARK, names[mark], GMON_MODULE_MARK);
        ROW(builder, *row)->address = mark;
    }
    return *row;
}

static uint32_t unknown_row(struct builder *builder, uint32_t module)
{
    uint32_t *row = &module_rows(builder, module)->unknown;
    if (*row != GMON_NONE)
        return *row;
    const char *name = "<unknown>";
    if (module == GMON_MODULE_UNKNOWN)
        name = "<unknown module>";
    else if (module != GMON_EXECUTABLE || executable_place(builder).image->code_count == 0)
        name = keep_string(builder->graph, "<unknown in %s>",
                           program_module_name(builder->graph->program, module));
    return *row = add_codeless_row(builder, ROW_UNKNOWN, name, module);
}

static uint32_t module_group_row(struct builder *builder, uint32_t module)
{
    uint32_t *row = &module_rows(builder, module)->group;
    if (*row == GMON_NONE)
        *row = add_codeless_row(builder, ROW_GROUP,
                                program_module_name(builder->graph->program, module), module);
    return *row;
}

static uint32_t thread_group_row(struct builder *builder, uint32_t thread)
{
    const struct graph *graph = builder->graph;
    bool by_thread = builder->options->grouping == GROUP_BY_THREAD;
    uint32_t group = builder->profile->threads->len;
    if (thread != GMON_NONE)
        group = by_thread ? thread : graph->private->threads[thread].process;
    uint32_t *row = &builder->group_rows[group];
    if (*row != GMON_NONE)
        return *row;
    const char *name = "<unrecorded>";
    if (thread != GMON_NONE && by_thread)
        name = keep_string(graph, "thread %u: %s", group + 1, graph_thread_name(graph, thread));
    else if (thread != GMON_NONE)
        name = keep_string(graph, "process %u: %s", group + 1, process_name(graph, thread));
    return *row = add_codeless_row(builder, ROW_GROUP, name, GMON_MODULE_MARK);
}

static uint32_t symbol_row(struct builder *builder, const struct place *place)
{
    uint32_t *rows = module_rows(builder, place->module)->of_symbol;
    if (rows[place->symbol] != GMON_NONE)
        return rows[place->symbol];

    bool fold = !builder->options->clones_apart;
    uint32_t head = fold ? place->image->symbols[place->symbol].parent : place->symbol;
    if (rows[head] == GMON_NONE) {
        const struct symbol *symbol = &place->image->symbols[head];
        const char *name = symbol->name;
        if (fold && name[symbol->base_length] != '\0')
            name = keep_string(builder->graph, "%.*s", (int)symbol->base_length, name);
        struct place start = place_of_symbol(place, head);
        rows[head] = add_row(builder, ROW_FUNCTION, name, &start);
        ROW(builder, rows[head])->is_static = symbol->is_static;
    }
    return rows[place->symbol] = rows[head];
}

uint32_t function_row(struct builder *builder, const struct place *place)
{
    enum graph_grouping grouping = builder->options->grouping;
    if (grouping == GROUP_BY_THREAD || grouping == GROUP_BY_PROCESS)
        return thread_group_row(builder, place->thread);
    if (place->module == GMON_MODULE_MARK)
        return mark_row(builder, place->address);
    if (grouping == GROUP_BY_MODULE)
        return module_group_row(builder, place->module);
    if (place->symbol == GMON_NONE)
        return unknown_row(builder, place->module);
    return symbol_row(builder, place);
}

static bool is_in_function(const struct builder *builder, const struct place *place)
{
    return place->symbol != GMON_NONE && builder->options->grouping == GROUP_NONE;
}

uint32_t code_row(struct builder *builder, const struct place *place, uint64_t *end)
{
    if (builder->options->by_line && is_in_function(builder, place))
        return line_row(builder, place, end);
    uint32_t row = function_row(builder, place);
    if (builder->options->inlines && is_in_function(builder, place))
        return inlined_row(builder, place, row, NULL);
    return row;
}

void append_rows_at(struct builder *builder, const struct place *place, GArray *rows)
{
    uint32_t row = function_row(builder, place);
    bool in_function = is_in_function(builder, place);
    if (in_function && place->image->symbols[place->symbol].is_fragment) {
        /* A fragment is jumped to, so its function is on no stack. */
        struct place whole = place_of_symbol(place, place->image->symbols[place->symbol].parent);
        uint32_t whole_row = function_row(builder, &whole);
        if (whole_row != row)
            g_array_append_val(rows, whole_row);
    }
    g_array_append_val(rows, row);
    if (in_function && builder->options->by_line) {
        uint32_t line = line_row(builder, place, NULL);
        if (line != row)
            g_array_append_val(rows, line);
    } else if (in_function && builder->options->inlines) {
        inlined_row(builder, place, row, rows);
    }
}

void add_remaining_rows(struct builder *builder)
{
    if (builder->options->grouping != GROUP_NONE ||
        (builder->module_selected && !builder->module_selected[GMON_EXECUTABLE]))
        return;
    struct place executable = executable_place(builder);
    const struct symbol *symbols = executable.image->symbols;
    uint32_t count = executable.image->symbol_count;
    /* Under -l gprof does not number a last label that has no code, such as data_start. */
    if (builder->options->by_line && count > 0 && symbol_is_bare_label(&symbols[count - 1]))
        count--;
    for (uint32_t symbol = 0; symbol < count; symbol++) {
        struct place place = place_of_symbol(&executable, symbol);
        function_row(builder, &place);
        while (builder->options->by_line && place.address < symbols[symbol].end) {
            uint64_t end = symbols[symbol].end;
            line_row(builder, &place, &end);
            place.address = end;
        }
    }
}

bool continues_call(const struct builder *builder, const struct place *from, const struct place *to)
{
    if (builder->options->clones_apart || from->image != to->image || from->symbol == GMON_NONE ||
        to->symbol == GMON_NONE)
        return false;
    const struct symbol *first = &from->image->symbols[from->symbol];
    const struct symbol *second = &to->image->symbols[to->symbol];
    return first->parent == second->parent && second->is_part && !first->is_part;
}

void find_tail_calls(const struct builder *builder, const struct place *call,
                     const struct place *callee, GArray *symbols)
{
    g_array_set_size(symbols, 0);
    if (call->symbol == GMON_NONE || !builder->modules[call->module].is_own_code)
        return;
    bool same_image = call->image == callee->image;
    if (same_image && callee->symbol == GMON_NONE)
        return;
    bool leaves =
        !same_image || strchr(callee->image->symbols[callee->symbol].name, '@'); /* by a stub */
    image_tail_call_path(call->image, call->address + 1, leaves ? GMON_NONE : callee->symbol,
                         symbols);
}
