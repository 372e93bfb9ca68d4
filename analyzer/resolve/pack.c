/* To learn what reports will ask of each module, this resolves the profile and notes every symbol
 * and address that the result refers to. */
#include "analyzer/resolve/pack.h"

#include "analyzer/base/address_order.h"
#include "analyzer/resolve/module/store.h"
#include "analyzer/resolve/resolve.h"
#include "analyzer/symbols/jit.h"
#include "analyzer/symbols/program.h"

#include <string.h>

/* Up to so many bytes of code, the functions that never ran are stored too. */
enum { SMALL_CODE = 1 << 20, SMALL_CODE_QUICKLY = 128 << 10 };

struct packer {
    const struct resolved_profile *profile;
    GArray **ranges; /* by module: the struct address_range items that reports may ask about */
};

static void note_range(struct packer *packer, uint32_t module, uint64_t start, uint64_t end)
{
    if (module >= packer->profile->module_count || start >= end)
        return;
    if (!packer->ranges[module])
        packer->ranges[module] = g_array_new(false, false, sizeof(struct address_range));
    struct address_range range = {start, end};
    g_array_append_val(packer->ranges[module], range);
}

static void note_address(struct packer *packer, uint32_t module, uint64_t address)
{
    note_range(packer, module, address, address + 1);
}

/* The source's own frames are noted too, because a stub of the hook leaves no resolved frame. */
static void note_samples(struct packer *packer)
{
    const struct gmon_profile *source = packer->profile->source;
    const struct profile_tables *tables = &packer->profile->tables;
    for (guint i = 0; i < source->frames->len; i++)
        note_address(packer, GMON_FRAME(source, i)->module, GMON_FRAME(source, i)->address);
    for (uint32_t i = 0; i < tables->sample_count; i++) {
        const struct sample *sample = &tables->samples[i];
        if (sample->thread == GMON_NONE)
            note_range(packer, GMON_EXECUTABLE, sample->address, sample->end);
    }
}

static void note_everything(struct packer *packer)
{
    const struct resolved_profile *profile = packer->profile;
    const struct profile_tables *tables = &profile->tables;
    note_samples(packer);
    for (uint32_t i = 0; i < tables->function_count; i++)
        if (tables->functions[i].symbol != GMON_NONE)
            note_address(packer, tables->functions[i].module, tables->functions[i].address);
    for (uint32_t i = 0; i < tables->call_count; i++)
        if (tables->calls[i].caller != GMON_NONE)
            note_address(packer, tables->functions[tables->calls[i].caller].module,
                         tables->calls[i].address);
    for (guint i = 0; i < profile->source->arcs->len; i++)
        if (arc_is_only_mark(GMON_ARC(profile->source, i)))
            note_address(packer, GMON_ARC(profile->source, i)->callee_module,
                         GMON_ARC(profile->source, i)->callee);
    for (uint32_t i = 0; i < tables->block_count; i++)
        note_address(packer, GMON_EXECUTABLE, tables->blocks[i].address);
    for (uint32_t i = 0; i < profile->thread_count; i++)
        if (profile->threads[i].recorded->start != 0)
            note_address(packer, profile->threads[i].recorded->start_module,
                         profile->threads[i].recorded->start);
    for (guint i = 0; i < profile->tail_calls->len; i++) {
        const struct gmon_tail_call *step =
            &g_array_index(profile->tail_calls, struct gmon_tail_call, i);
        note_address(packer, step->module, step->address - 1);
        note_address(packer, step->module, step->jumper);
    }
}

/* Reports of functions that never ran (-z, -A, -r) are possible only for a small executable, so
 * that packing a large one takes time in step with its samples. But without stacks the names are
 * always needed: gprof's index numbers count them, and a bin is shared out by the symbols around
 * it.
 */
static enum idle_detail idle_detail_of(const struct resolved_profile *profile,
                                       const struct module *module, enum pack_effort effort)
{
    const struct gmon_profile *source = profile->source;
    if (module->index != GMON_EXECUTABLE)
        return IDLE_NOTHING;
    bool is_estimated = source->histograms->len > 0 || source->basic_blocks->len > 0 ||
                        (!profile->has_stacks && source->arcs->len > 0);
    if (module_code_size(module) > (effort == PACK_QUICKLY ? SMALL_CODE_QUICKLY : SMALL_CODE))
        return is_estimated ? IDLE_NAMES : IDLE_NOTHING;
    return is_estimated && effort == PACK_THOROUGHLY ? IDLE_LINES : IDLE_STARTS;
}

static void store_tail_calls(const struct resolved_profile *profile, struct gmon_names *names)
{
    for (guint i = 0; i < profile->tail_calls->len; i++) {
        const struct gmon_tail_call *step =
            &g_array_index(profile->tail_calls, struct gmon_tail_call, i);
        if (resolved_module(profile, step->module)->origin == MODULE_FROM_BINARY)
            g_array_append_vals(names->tail_calls, step, 1);
    }
}

/* Fills `names`, and `stored` with what each module's entry should become. Its `names` stay 0 for a
 * module that keeps what it has. */
static void collect_names(const struct resolved_profile *profile, enum pack_effort effort,
                          struct gmon_names *names, struct gmon_module *stored)
{
    g_autofree GArray **ranges = g_new0(GArray *, profile->module_count);
    struct packer packer = {profile, ranges};
    ranges[GMON_EXECUTABLE] = g_array_new(false, false, sizeof(struct address_range));
    note_everything(&packer);
    for (uint32_t i = 0; i < profile->module_count; i++) {
        g_autoptr(GArray) noted = ranges[i];
        const struct module *module = noted ? resolved_module(profile, i) : NULL;
        if (!module || module->origin != MODULE_FROM_BINARY)
            continue;
        address_sort(noted);
        struct store_request request = {.ranges = noted,
                                        .lines = effort == PACK_THOROUGHLY ||
                                                 !module_is_system_library(module),
                                        .idle = idle_detail_of(profile, module, effort)};
        stored[i] = module_store(module, &request, names);
    }
    store_tail_calls(profile, names);
}

/* A profile from another profiler does not say which file its module is. From now on it does, so
 * that another executable is refused. */
static void update_module(struct gmon_profile *profile, uint32_t index, struct gmon_module stored)
{
    struct gmon_module *module = GMON_MODULE(profile, index);
    if (module->names)
        gmon_profile_drop_names(profile, index);
    module->names = stored.names;
    module->machine = stored.machine;
    if (!module->path)
        module->path = g_steal_pointer(&stored.path);
    if (!module->build_id)
        module->build_id = g_steal_pointer(&stored.build_id);
    g_free(stored.path);
    g_free(stored.build_id);
}

bool pack_profile(struct gmon_profile *profile, struct program *program, enum pack_effort effort,
                  GPtrArray *notices, GError **error)
{
    /* With clones apart, every symbol that the profile touches is a function. */
    struct resolve_options options = {.metric = profile_has_waits(profile) ? METRIC_WALL : NULL,
                                      .clones_apart = true};
    struct resolved_profile *resolved = resolve_profile(profile, program, &options, notices, error);
    if (!resolved)
        return false;
    /* The resolved profile may borrow the old rows, so the new ones wait until it is freed. They
     * share the profile's strings. */
    struct gmon_names fresh;
    gmon_names_init(&fresh);
    GStringChunk *unused_strings = fresh.strings;
    fresh.strings = profile->names.strings;
    g_autofree struct gmon_module *stored = g_new0(struct gmon_module, profile->modules->len);
    collect_names(resolved, effort, &fresh, stored);
    profile->run.delayed_samples = resolved->bias.delayed;
    resolved_profile_free(resolved);

    for (uint32_t i = 0; i < profile->modules->len; i++)
        if (stored[i].names)
            update_module(profile, i, stored[i]);
    for (const struct gmon_name_set *set = gmon_name_sets;
         set < gmon_name_sets + GMON_NAME_SET_COUNT; set++)
        g_array_append_vals(gmon_name_rows(&profile->names, set), gmon_name_rows(&fresh, set)->data,
                            gmon_name_rows(&fresh, set)->len);
    gmon_names_sort(&profile->names);
    fresh.strings = unused_strings;
    gmon_names_clear(&fresh);
    return true;
}

void pack_recording(struct gmon_profile *sum, GPtrArray *notices)
{
    jit_add_modules(sum, notices);
    /* A report gives its own notices about the binaries, when they matter. */
    struct program *program = program_new(NULL, sum, &(struct image_options){0}, NULL);
    g_autoptr(GError) error = NULL;
    if (!pack_profile(sum, program, PACK_QUICKLY, NULL, &error))
        gmon_notice(notices, "no names were stored in the profile: %s", error->message);
    program_free(program);
}
