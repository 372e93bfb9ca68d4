/* Finds the two rows of each recorded call, and under -c of each call in the code. */
#include "analyzer/graph/read_ahead.h"
#include "analyzer/graph/rows.h"
#include "gmon/model/histogram.h"

#include <elf.h>

struct call_reader {
    struct builder *builder;
    GArray *tail_path; /* scratch */
    /* The profile's arcs into a function proper, by call site and family. Made on first use. */
    struct row_index whole_calls;
    bool indexed;
};

static void add_site(struct builder *builder, uint32_t caller_row, uint32_t callee_row,
                     const struct place *caller, uint64_t count)
{
    struct graph_site site = {.thread = caller->thread, .address = caller->address, .count = count};
    struct arc_ends ends = {caller_row, callee_row};
    g_array_append_val(builder->sites, site);
    g_array_append_val(builder->site_ends, ends);
}

static struct place callee_of(struct builder *builder, const struct gmon_arc *arc)
{
    return place_at(builder, arc->callee_module, arc->callee, arc->thread);
}

static bool has_exact_caller(const struct gmon_profile *profile, const struct gmon_arc *arc)
{
    return arc->thread != GMON_NONE || (profile->run.recorded && profile->threads->len == 0);
}

/* Without the bit that marks a return to Thumb code. */
static uint64_t return_address(const struct builder *builder, const struct gmon_arc *arc)
{
    bool is_arm = program_image(builder->graph->program, GMON_EXECUTABLE)->machine == EM_ARM;
    return is_arm ? arc->caller & ~UINT64_C(1) : arc->caller;
}

/* glibc rounds a return address down, so it counts as it stands, as in gprof. If that is in no
 * function, it may be just past a call that ends one. */
static struct place rounded_caller(struct builder *builder, const struct gmon_arc *arc)
{
    struct place place = place_at(builder, arc->caller_module, arc->caller, arc->thread);
    if (place.symbol != GMON_NONE || arc->caller == 0)
        return place;
    return place_at(builder, arc->caller_module, arc->caller - 1, arc->thread);
}

/* A function that is jumped to sees the return address of the call that began the jumps. */
static struct place exact_caller(struct call_reader *reader, const struct gmon_arc *arc,
                                 const struct place *callee)
{
    uint64_t returns_to = return_address(reader->builder, arc);
    struct place caller =
        place_at(reader->builder, arc->caller_module, returns_to - 1, arc->thread);
    GArray *path = reader->tail_path;
    find_tail_calls(reader->builder, &caller, callee, path);
    if (path->len == 0)
        return caller;
    return place_of_symbol(&caller, g_array_index(path, uint32_t, path->len - 1));
}

static uint32_t family_of(const struct place *place)
{
    return place->image->symbols[place->symbol].parent;
}

static bool is_part(const struct place *place)
{
    return place->symbol != GMON_NONE && place->image->symbols[place->symbol].is_part;
}

static bool find_whole_call(struct call_reader *reader, const struct gmon_arc *arc,
                            const struct place *callee, struct row_probe *probe)
{
    *probe = row_index_probe(&reader->whole_calls, row_hash(arc->caller, family_of(callee)));
    while (row_index_next(&reader->whole_calls, probe)) {
        const struct gmon_arc *other = GMON_ARC(reader->builder->profile, probe->row);
        struct place whole = callee_of(reader->builder, other);
        if (other->caller == arc->caller && other->caller_module == arc->caller_module &&
            whole.image == callee->image && family_of(&whole) == family_of(callee))
            return true;
    }
    return false;
}

/* When f jumps to f.part.0, both record a call from the same site. That needs no DWARF to see. */
static bool is_jump_to_part(struct call_reader *reader, const struct gmon_arc *arc,
                            const struct place *part)
{
    const struct gmon_profile *profile = reader->builder->profile;
    struct row_probe probe;
    for (guint i = 0; !reader->indexed && i < profile->arcs->len; i++) {
        struct place callee = callee_of(reader->builder, GMON_ARC(profile, i));
        if (callee.symbol != GMON_NONE && !is_part(&callee) &&
            !find_whole_call(reader, GMON_ARC(profile, i), &callee, &probe))
            row_index_insert(&reader->whole_calls, &probe, i);
    }
    reader->indexed = true;
    return find_whole_call(reader, arc, part, &probe);
}

static void read_call(struct call_reader *reader, const struct gmon_arc *arc)
{
    struct builder *builder = reader->builder;
    enum graph_grouping grouping = builder->options->grouping;
    struct place callee = callee_of(builder, arc);
    uint32_t callee_row = function_row(builder, &callee);
    bool has_caller = arc->caller_module != GMON_MODULE_MARK;
    if (has_caller) {
        struct place caller = has_exact_caller(builder->profile, arc)
                                  ? exact_caller(reader, arc, &callee)
                                  : rounded_caller(builder, arc);
        if (!builder->options->clones_apart && is_part(&callee) &&
            (continues_call(builder, &caller, &callee) || is_jump_to_part(reader, arc, &callee)))
            return;
        if (grouping != GROUP_BY_THREAD && grouping != GROUP_BY_PROCESS) {
            add_site(builder, code_row(builder, &caller, NULL), callee_row, &caller, arc->count);
            return;
        }
    }
    struct graph_row *row = ROW(builder, callee_row);
    row->calls = gmon_saturating_add(row->calls, arc->count);
}

/* Looks up a batch of arcs in a loop short enough for the waits for memory to overlap. */
static void read_calls_ahead(struct builder *builder, guint first)
{
    const struct image *image = executable_place(builder).image;
    const uint32_t *rows = builder->modules[GMON_EXECUTABLE].of_symbol;
    for (guint i = first; i < MIN(first + READ_AHEAD_BATCH, builder->profile->arcs->len); i++) {
        const struct gmon_arc *arc = GMON_ARC(builder->profile, i);
        for (int end = 0; end < 2; end++) {
            uint32_t symbol = image_symbol_from(image, end ? arc->callee : arc->caller);
            if (symbol < image->symbol_count) {
                prefetch(&rows[symbol]);
                prefetch(&image->symbols[symbol]);
                prefetch(&image->symbols[symbol].is_part);
            }
        }
    }
}

void collect_calls(struct builder *builder)
{
    g_autoptr(GArray) tail_path = g_array_new(false, false, sizeof(uint32_t));
    struct call_reader reader = {.builder = builder, .tail_path = tail_path};
    for (guint i = 0; i < builder->profile->arcs->len; i++) {
        if (i % READ_AHEAD_BATCH == 0)
            read_calls_ahead(builder, i);
        const struct gmon_arc *arc = GMON_ARC(builder->profile, i);
        if (is_selected(builder, arc->thread, arc->callee_module))
            read_call(&reader, arc);
        if (builder->site_records && builder->site_records->len < builder->sites->len)
            g_array_append_val(builder->site_records, i);
    }
    row_index_clear(&reader.whole_calls);
    builder->recorded_sites = builder->sites->len;
}

/* gprof looks only at the code that was sampled. Our runtimes sample all of it. */
static bool was_sampled(const struct gmon_profile *profile, uint64_t address)
{
    for (guint i = 0; i < profile->histograms->len; i++)
        if (GMON_HISTOGRAM(profile, i)->low <= address &&
            address < GMON_HISTOGRAM(profile, i)->high)
            return true;
    return profile->run.recorded;
}

static void add_static_call(struct builder *builder, struct place caller,
                            const struct direct_call *call)
{
    struct place callee = place_at(builder, GMON_EXECUTABLE, call->target, GMON_NONE);
    if (callee.symbol == GMON_NONE)
        return;
    const struct symbol *symbol = &callee.image->symbols[callee.symbol];
    if (symbol->address != call->target || (symbol->is_fragment && !builder->options->clones_apart))
        return;
    caller.address = call->site;
    if (was_sampled(builder->profile, call->site) && was_sampled(builder->profile, call->target) &&
        !continues_call(builder, &caller, &callee)) {
        uint32_t caller_row = code_row(builder, &caller, NULL);
        add_site(builder, caller_row, function_row(builder, &callee), &caller, 0);
    }
}

void collect_static_calls(struct builder *builder)
{
    if (builder->options->grouping != GROUP_NONE ||
        (builder->module_selected && !builder->module_selected[GMON_EXECUTABLE]))
        return;
    struct place executable = executable_place(builder);
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(struct direct_call));
    for (uint32_t symbol = 0; symbol < executable.image->symbol_count; symbol++) {
        if (!image_direct_calls(executable.image, symbol, g_array_set_size(calls, 0))) {
            gmon_notice(builder->notices, "%s: -c cannot read this machine's code, and is ignored",
                        executable.image->path);
            return;
        }
        for (guint i = 0; i < calls->len; i++)
            add_static_call(builder, place_of_symbol(&executable, symbol),
                            &g_array_index(calls, struct direct_call, i));
    }
}
