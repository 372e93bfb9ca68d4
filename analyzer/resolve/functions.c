#include "analyzer/resolve/functions.h"

#include "analyzer/base/address_order.h"
#include "analyzer/base/prefetch.h"
#include "analyzer/resolve/marks.h"
#include "gmon/base/row_index.h"
#include "gmon/format/trustzone_format.h"

#include <string.h>

#define FUNCTION(table, i) (&g_array_index((table)->functions, struct function, i))

/* A stretch of code under -l, and its function once it has one. */
struct line {
    struct line_entry entry;
    uint32_t function;
};

/* The functions made so far for one module. Both arrays go by symbol, and are made on first use. */
struct module_functions {
    uint32_t unknown;
    uint32_t *of_symbol;
    GArray **lines_of_symbol; /* struct line */
};

struct function_table {
    const struct resolved_profile *profile;
    const struct module *executable;
    GArray *functions;                /* struct function */
    struct module_functions *modules; /* the profile's, then one for code in no module */
    uint32_t marks[ARCPROF_MARK_LIMIT];
    GArray *inlinings; /* struct inlining; the host is GMON_NONE if the profile has stacks */
    struct row_index inlining_index;
    GArray *inline_chain; /* scratch space */
};

struct function_table *function_table_new(const struct resolved_profile *profile)
{
    const struct module *executable = resolved_module(profile, GMON_EXECUTABLE);
    struct function_table *table = g_new(struct function_table, 1);
    *table = (struct function_table){
        .profile = profile,
        .executable = executable,
        .functions =
            g_array_sized_new(false, false, sizeof(struct function), executable->symbol_count),
        .modules = g_new0(struct module_functions, (size_t)profile->module_count + 1),
        .inlinings = g_array_new(false, false, sizeof(struct inlining)),
        .inline_chain = g_array_new(false, false, sizeof(struct inline_frame)),
    };
    for (uint32_t i = 0; i <= profile->module_count; i++)
        table->modules[i].unknown = GMON_NONE;
    table->modules[GMON_EXECUTABLE].of_symbol = new_indexes(executable->symbol_count);
    memset(table->marks, 0xff, sizeof table->marks);
    return table;
}

const struct resolved_profile *function_table_profile(const struct function_table *table)
{
    return table->profile;
}

static uint32_t add_function(struct function_table *table, enum function_kind kind,
                             const char *raw_name, const struct location *location)
{
    struct function function = {.raw_name = raw_name,
                                .address = location->address,
                                .module = location->module->index,
                                .symbol = location->symbol,
                                .kind = (uint8_t)kind};
    /* Under -l and --inlines the name need not be the symbol's, so the name decides. */
    function.is_hidden_by_gprof =
        !table->profile->source->run.recorded &&
        (kind == FUNCTION_SYMBOL ? location_symbol(location)->roles : symbol_roles_of(raw_name)) &
            SYMBOL_ROLE_HIDDEN_BY_GPROF;
    g_array_append_val(table->functions, function);
    return table->functions->len - 1;
}

static void set_position(struct function *function, struct source_position position)
{
    function->position = position;
    function->has_position = true;
}

uint32_t function_of_mark(struct function_table *table, uint64_t mark)
{
    mark = mark_shown_for(mark);
    if (table->marks[mark] == GMON_NONE) {
        struct location location = location_at(table->profile, GMON_MODULE_MARK, mark);
        table->marks[mark] = add_function(table, FUNCTION_MARK, mark_name(mark), &location);
    }
    return table->marks[mark];
}

static uint32_t unknown_function(struct function_table *table, const struct module *module)
{
    uint32_t *function = &table->modules[MIN(module->index, table->profile->module_count)].unknown;
    if (*function != GMON_NONE)
        return *function;
    const char *name = "<unknown>";
    if (module->index == GMON_MODULE_UNKNOWN)
        name = "<unknown module>";
    else if (module != table->executable || !module_has_code(module, 0, UINT64_MAX))
        name = resolved_keep_string(table->profile, "<unknown in %s>", module->name);
    *function =
        add_function(table, FUNCTION_UNKNOWN, name, &(struct location){module, 0, GMON_NONE});
    return *function;
}

static uint32_t symbol_function(struct function_table *table, const struct module *module,
                                uint32_t index)
{
    uint32_t **of_symbol = &table->modules[module->index].of_symbol;
    if (!*of_symbol)
        *of_symbol = new_indexes(module->symbol_count);
    uint32_t *functions = *of_symbol;
    if (functions[index] != GMON_NONE)
        return functions[index];

    bool joins_clones = !table->profile->options.clones_apart;
    uint32_t head = joins_clones ? module->symbols[index].parent : index;
    if (functions[head] == GMON_NONE) {
        const struct symbol *symbol = &module->symbols[head];
        const char *name = symbol->name;
        if (joins_clones && name[symbol->base_length] != '\0')
            name = g_string_chunk_insert_len(table->profile->strings, name, symbol->base_length);
        struct location start = location_of_symbol(module, head);
        functions[head] = add_function(table, FUNCTION_SYMBOL, name, &start);
        FUNCTION(table, functions[head])->is_static = symbol->is_static;
    }
    return functions[index] = functions[head];
}

uint32_t function_at(struct function_table *table, const struct location *location)
{
    if (location->symbol != GMON_NONE)
        return symbol_function(table, location->module, location->symbol);
    if (location->module->index == GMON_MODULE_MARK)
        return function_of_mark(table, location->address);
    if ((location->address == ARCPROF_SECURE_PC || location->address == ARCPROF_NON_SECURE_PC) &&
        gmon_profile_is_firmware(table->profile->source))
        return function_of_mark(table, location->address == ARCPROF_SECURE_PC
                                           ? ARCPROF_MARK_SECURE
                                           : ARCPROF_MARK_NON_SECURE);
    return unknown_function(table, location->module);
}

static GArray *lines_of_symbol(struct function_table *table, const struct module *module,
                               uint32_t symbol)
{
    struct module_functions *known = &table->modules[module->index];
    if (!known->lines_of_symbol)
        known->lines_of_symbol = g_new0(GArray *, module->symbol_count);
    GArray **lines = &known->lines_of_symbol[symbol];
    if (*lines)
        return *lines;

    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct line_entry));
    module_line_entries(module, symbol, entries);
    *lines = g_array_sized_new(false, false, sizeof(struct line), entries->len);
    for (guint i = 0; i < entries->len; i++) {
        struct line line = {g_array_index(entries, struct line_entry, i), GMON_NONE};
        g_array_append_val(*lines, line);
    }
    return *lines;
}

/* The symbol's own function stands for its first stretch. */
static uint32_t function_of_line(struct function_table *table, const struct module *module,
                                 uint32_t index, struct line *line)
{
    if (line->function != GMON_NONE)
        return line->function;
    const struct symbol *symbol = &module->symbols[index];
    bool has_own_function = table->profile->options.clones_apart || symbol->parent == index;
    if (line->entry.address == symbol->address && has_own_function)
        return line->function = symbol_function(table, module, index);
    struct location start = {module, line->entry.address, index};
    line->function = add_function(table, FUNCTION_LINE, line->entry.function, &start);
    set_position(FUNCTION(table, line->function), line->entry.position);
    return line->function;
}

static uint32_t line_function_at(struct function_table *table, const struct location *location,
                                 uint64_t *end)
{
    GArray *lines = lines_of_symbol(table, location->module, location->symbol);
    struct line *line = address_find_range(lines, location->address);
    if (!line)
        return function_at(table, location);
    if (end)
        *end = MIN(*end, line->entry.end);
    return function_of_line(table, location->module, location->symbol, line);
}

struct inlining_key {
    uint32_t host, module;
    const struct inline_frame *frame;
};

static bool is_same_inlining(const void *context, uint32_t index, const void *wanted)
{
    const struct function_table *table = context;
    const struct inlining_key *key = wanted;
    struct inlining known = g_array_index(table->inlinings, struct inlining, index);
    const struct function *function = FUNCTION(table, known.inlined);
    return known.host == key->host && function->module == key->module &&
           function->position.file == key->frame->declared.file &&
           function->position.line == key->frame->declared.line &&
           strcmp(function->raw_name, key->frame->name) == 0;
}

/* With stacks, an inlined function is one function for its whole module. Without them it is one for
 * each host that holds a copy, because only that tells whose time it is. */
static uint32_t inlined_function(struct function_table *table, const struct location *location,
                                 uint32_t host, const struct inline_frame *frame)
{
    struct inlining_key key = {table->profile->has_stacks ? GMON_NONE : host,
                               location->module->index, frame};
    uint64_t hash = row_hash(row_hash(g_str_hash(frame->name), key.host),
                             row_hash((uintptr_t)frame->declared.file, frame->declared.line));
    uint32_t index = row_index_find_or_add(&table->inlining_index, hash, is_same_inlining, table,
                                           &key, table->inlinings->len);
    if (index == table->inlinings->len) {
        struct inlining added = {key.host,
                                 add_function(table, FUNCTION_INLINED, frame->name, location)};
        set_position(FUNCTION(table, added.inlined), frame->declared);
        g_array_append_val(table->inlinings, added);
    }
    return g_array_index(table->inlinings, struct inlining, index).inlined;
}

/* Returns the innermost function that is inlined into `host` at the location, or else `host`.
 * Appends each inlined function to `functions`, unless that is NULL. */
static uint32_t inlined_functions_at(struct function_table *table, const struct location *location,
                                     uint32_t host, GArray *functions)
{
    GArray *chain = g_array_set_size(table->inline_chain, 0);
    module_inline_chain(location->module, location->address, chain);
    for (guint i = 0; i < chain->len; i++) {
        const struct inline_frame *frame = &g_array_index(chain, struct inline_frame, i);
        /* The part that a compiler splits off a function may be inlined back into it. */
        if (strcmp(frame->name, FUNCTION(table, host)->raw_name) == 0)
            continue;
        host = inlined_function(table, location, host, frame);
        if (functions)
            g_array_append_val(functions, host);
    }
    return host;
}

uint32_t innermost_function_at(struct function_table *table, const struct location *location,
                               uint64_t *end)
{
    const struct resolve_options *options = &table->profile->options;
    if (options->by_line && location->symbol != GMON_NONE)
        return line_function_at(table, location, end);
    uint32_t function = function_at(table, location);
    if (options->inlines && location->symbol != GMON_NONE)
        return inlined_functions_at(table, location, function, NULL);
    return function;
}

void append_functions_at(struct function_table *table, const struct location *location,
                         GArray *functions)
{
    const struct symbol *symbol = location_symbol(location);
    uint32_t function = function_at(table, location);
    if (symbol && symbol->is_fragment) {
        /* A fragment is jumped to, so the function that it belongs to is on no sampled stack. */
        uint32_t whole = symbol_function(table, location->module, symbol->parent);
        if (whole != function)
            g_array_append_val(functions, whole);
    }
    g_array_append_val(functions, function);
    if (symbol && table->profile->options.by_line) {
        uint32_t line = line_function_at(table, location, NULL);
        if (line != function)
            g_array_append_val(functions, line);
    } else if (symbol && table->profile->options.inlines) {
        inlined_functions_at(table, location, function, functions);
    }
}

void function_table_prefetch(const struct function_table *table, uint64_t address)
{
    const struct module *executable = table->executable;
    uint32_t symbol = module_symbol_from(executable, address);
    if (symbol < executable->symbol_count) {
        prefetch(&table->modules[GMON_EXECUTABLE].of_symbol[symbol]);
        prefetch(&executable->symbols[symbol]);
        prefetch(&executable->symbols[symbol].is_part);
    }
}

static void add_idle_functions(struct function_table *table)
{
    const struct module *executable = table->executable;
    bool by_line = table->profile->options.by_line;
    uint32_t count = executable->symbol_count;
    /* Under -l gprof does not number a last label that has no code, such as data_start. */
    if (by_line && count > 0 && symbol_is_bare_label(&executable->symbols[count - 1]))
        count--;
    for (uint32_t symbol = 0; symbol < count; symbol++) {
        symbol_function(table, executable, symbol);
        GArray *lines = by_line ? lines_of_symbol(table, executable, symbol) : NULL;
        for (guint i = 0; lines && i < lines->len; i++)
            function_of_line(table, executable, symbol, &g_array_index(lines, struct line, i));
    }
}

/* The function for an arc's callee if there is one already, or else GMON_NONE. A fragment is never
 * called, so a doubt about it says nothing of its function. */
static uint32_t find_callee(const struct function_table *table, const struct gmon_arc *arc)
{
    const struct module_functions *known =
        &table->modules[MIN(arc->callee_module, table->profile->module_count)];
    if (!known->of_symbol)
        return known->unknown;
    struct location callee = location_at(table->profile, arc->callee_module, arc->callee);
    const struct symbol *symbol = location_symbol(&callee);
    if (!symbol || symbol->is_fragment)
        return symbol ? GMON_NONE : known->unknown;
    return known->of_symbol[table->profile->options.clones_apart ? callee.symbol : symbol->parent];
}

static void mark_incomplete_counts(struct function_table *table)
{
    const struct gmon_profile *source = table->profile->source;
    for (guint i = 0; i < source->arcs->len; i++) {
        const struct gmon_arc *arc = GMON_ARC(source, i);
        uint32_t callee = arc->may_be_incomplete ? find_callee(table, arc) : GMON_NONE;
        if (callee != GMON_NONE)
            FUNCTION(table, callee)->may_be_incomplete = true;
    }
}

static void free_module_functions(struct module_functions *known, const struct module *module)
{
    for (uint32_t i = 0; known->lines_of_symbol && i < module->symbol_count; i++)
        g_clear_pointer(&known->lines_of_symbol[i], g_array_unref);
    g_free(known->lines_of_symbol);
    g_free(known->of_symbol);
}

void function_table_finish(struct function_table *table, struct profile_tables *tables)
{
    const struct resolved_profile *profile = table->profile;
    tables->listed_count = table->functions->len;
    if (profile->options.idle_functions)
        add_idle_functions(table);
    mark_incomplete_counts(table);
    tables->functions = take_elements(table->functions, &tables->function_count);
    if (profile->has_stacks)
        g_array_set_size(table->inlinings, 0);
    tables->inlinings = take_elements(table->inlinings, &tables->inlining_count);

    for (uint32_t i = 0; i < profile->module_count; i++)
        free_module_functions(&table->modules[i], &profile->modules[i]);
    g_free(table->modules);
    row_index_clear(&table->inlining_index);
    g_array_unref(table->inline_chain);
    g_free(table);
}
