#include "analyzer/resolve/calls.h"

#include "analyzer/base/prefetch.h"
#include "gmon/base/row_index.h"

#include <elf.h>

struct call_resolver {
    const struct resolved_profile *profile;
    struct function_table *functions;
    const struct module *executable;
    GArray *calls;     /* struct call */
    GArray *tail_path; /* scratch space */
    /* The source's arcs into a function proper, by call site and family. Made on first use. */
    struct row_index whole_calls;
    bool has_whole_calls;
};

static struct location callee_of(const struct call_resolver *resolver, const struct gmon_arc *arc)
{
    return location_at(resolver->profile, arc->callee_module, arc->callee);
}

static bool has_exact_caller(const struct gmon_profile *source, const struct gmon_arc *arc)
{
    return arc->thread != GMON_NONE || gmon_profile_is_firmware(source);
}

/* glibc rounds a return address down, so it counts as it stands, as in gprof. If that is in no
 * function, it may be just past a call that ends one. */
static struct location rounded_caller(const struct call_resolver *resolver,
                                      const struct gmon_arc *arc)
{
    struct location caller = location_at(resolver->profile, arc->caller_module, arc->caller);
    if (caller.symbol != GMON_NONE || arc->caller == 0)
        return caller;
    return location_at(resolver->profile, arc->caller_module, arc->caller - 1);
}

/* A function that is jumped to sees the return address of the call that began the jumps. Its caller
 * is the last function that jumped. */
static struct location exact_caller(const struct call_resolver *resolver,
                                    const struct gmon_arc *arc, const struct location *callee)
{
    /* On ARM the lowest bit marks a return to Thumb code. */
    uint64_t returns_to =
        resolver->executable->machine == EM_ARM ? arc->caller & ~UINT64_C(1) : arc->caller;
    struct location caller = location_at(resolver->profile, arc->caller_module, returns_to - 1);
    GArray *path = resolver->tail_path;
    find_tail_calls(resolver->profile, &caller, callee, path);
    if (path->len == 0)
        return caller;
    return location_of_symbol(caller.module, g_array_index(path, uint32_t, path->len - 1));
}

static bool is_part(const struct location *location)
{
    return location->symbol != GMON_NONE && location_symbol(location)->is_part;
}

/* A call site, and the family of clones that it calls. */
struct family_call {
    const struct gmon_arc *arc;
    uint32_t family;
};

static bool is_family_call(const void *context, uint32_t index, const void *wanted)
{
    const struct call_resolver *resolver = context;
    const struct family_call *key = wanted;
    const struct gmon_arc *arc = GMON_ARC(resolver->profile->source, index);
    if (arc->caller != key->arc->caller || arc->caller_module != key->arc->caller_module ||
        arc->callee_module != key->arc->callee_module)
        return false;
    struct location callee = callee_of(resolver, arc);
    return location_symbol(&callee)->parent == key->family;
}

static void index_whole_calls(struct call_resolver *resolver)
{
    const struct gmon_profile *source = resolver->profile->source;
    for (guint i = 0; i < source->arcs->len; i++) {
        struct location callee = callee_of(resolver, GMON_ARC(source, i));
        if (callee.symbol == GMON_NONE || is_part(&callee))
            continue;
        struct family_call key = {GMON_ARC(source, i), location_symbol(&callee)->parent};
        row_index_find_or_add(&resolver->whole_calls, row_hash(key.arc->caller, key.family),
                              is_family_call, resolver, &key, i);
    }
    resolver->has_whole_calls = true;
}

/* When f jumps to f.part.0, both record a call from the same site. That shows without DWARF. */
static bool is_jump_to_part(struct call_resolver *resolver, const struct gmon_arc *arc,
                            const struct location *part)
{
    if (!resolver->has_whole_calls)
        index_whole_calls(resolver);
    struct family_call key = {arc, location_symbol(part)->parent};
    return row_index_find(&resolver->whole_calls, row_hash(arc->caller, key.family), is_family_call,
                          resolver, &key) != ROW_INDEX_NONE;
}

/* Without symbols, `record --calls` cannot always tell a jump to f.cold from a tail call. No hook
 * records the very start of a fragment. */
static bool is_jump_to_fragment(const struct call_resolver *resolver, const struct gmon_arc *arc,
                                const struct location *callee)
{
    const struct symbol *symbol = arc->thread == GMON_NONE ? NULL : location_symbol(callee);
    if (!symbol || !symbol->is_fragment || symbol->address != arc->callee ||
        arc->caller_module != arc->callee_module)
        return false;
    struct location caller = location_at(resolver->profile, arc->caller_module, arc->caller - 1);
    return caller.symbol != GMON_NONE && location_symbol(&caller)->parent == symbol->parent;
}

static bool needs_callers(const struct resolved_profile *profile)
{
    bool is_all_measured = profile->has_stacks && profile->source->histograms->len == 0;
    return !profile->options.no_callers && !(profile->options.no_call_sites && is_all_measured);
}

/* Returns false if the record is no call. */
static bool resolve_call(struct call_resolver *resolver, uint32_t record, struct call *call)
{
    const struct resolved_profile *profile = resolver->profile;
    const struct gmon_arc *arc = GMON_ARC(profile->source, record);
    if (arc_is_only_mark(arc))
        return false;
    struct location callee = callee_of(resolver, arc);
    if (is_jump_to_fragment(resolver, arc, &callee))
        return false;
    *call = (struct call){
        GMON_NONE, function_at(resolver->functions, &callee), arc->thread, record, 0, arc->count};
    bool may_be_jump = !profile->options.clones_apart && is_part(&callee);
    if (arc->caller_module != GMON_MODULE_MARK && (may_be_jump || needs_callers(profile))) {
        struct location caller = has_exact_caller(profile->source, arc)
                                     ? exact_caller(resolver, arc, &callee)
                                     : rounded_caller(resolver, arc);
        if (may_be_jump && (location_continues_call(profile, &caller, &callee) ||
                            is_jump_to_part(resolver, arc, &callee)))
            return false;
        call->caller = innermost_function_at(resolver->functions, &caller, NULL);
        call->address = caller.address;
    }
    return true;
}

static void resolve_recorded_calls(struct call_resolver *resolver)
{
    const struct gmon_profile *source = resolver->profile->source;
    struct call *calls = (void *)g_array_set_size(resolver->calls, source->arcs->len)->data;
    guint count = 0;
    for (uint32_t first = 0; first < source->arcs->len; first += PREFETCH_BATCH) {
        uint32_t end = first + MIN(source->arcs->len - first, PREFETCH_BATCH);
        for (uint32_t i = first; i < end && needs_callers(resolver->profile); i++) {
            function_table_prefetch(resolver->functions, GMON_ARC(source, i)->caller);
            function_table_prefetch(resolver->functions, GMON_ARC(source, i)->callee);
        }
        for (uint32_t i = first; i < end; i++)
            count += resolve_call(resolver, i, &calls[count]);
    }
    g_array_set_size(resolver->calls, count);
}

/* gprof looks only at the code that was sampled. Our runtimes sample all of it. */
static bool was_sampled(const struct gmon_profile *source, uint64_t address)
{
    for (guint i = 0; i < source->histograms->len; i++)
        if (GMON_HISTOGRAM(source, i)->low <= address && address < GMON_HISTOGRAM(source, i)->high)
            return true;
    return source->run.recorded;
}

/* The symbol whose code is being searched for calls. */
struct code_scan {
    struct call_resolver *resolver;
    uint32_t symbol;
};

static void add_static_call(void *context, uint64_t site, uint64_t target)
{
    const struct code_scan *scan = context;
    struct call_resolver *resolver = scan->resolver;
    const struct resolved_profile *profile = resolver->profile;
    struct location caller = {resolver->executable, site, scan->symbol};
    struct location callee = location_at(profile, GMON_EXECUTABLE, target);
    const struct symbol *symbol = location_symbol(&callee);
    if (!symbol || symbol->address != target ||
        (symbol->is_fragment && !profile->options.clones_apart) ||
        !was_sampled(profile->source, site) || !was_sampled(profile->source, target) ||
        location_continues_call(profile, &caller, &callee))
        return;
    struct call call = {.thread = GMON_NONE, .record = GMON_NONE, .address = site};
    call.caller = innermost_function_at(resolver->functions, &caller, NULL);
    call.callee = function_at(resolver->functions, &callee);
    g_array_append_val(resolver->calls, call);
}

static void resolve_static_calls(struct call_resolver *resolver)
{
    const struct module *executable = resolver->executable;
    for (struct code_scan scan = {resolver, 0}; scan.symbol < executable->symbol_count;
         scan.symbol++) {
        if (!module_visit_direct_calls(executable, scan.symbol, add_static_call, &scan)) {
            gmon_notice(resolver->profile->notices, "%s: -c %s, and is ignored",
                        executable->path ? executable->path : executable->name,
                        executable->origin == MODULE_FROM_BINARY ? "cannot read this machine's code"
                                                                 : "needs the executable itself");
            return;
        }
    }
}

void resolve_calls(struct function_table *functions, struct profile_tables *tables)
{
    const struct resolved_profile *profile = function_table_profile(functions);
    g_autoptr(GArray) tail_path = g_array_new(false, false, sizeof(uint32_t));
    struct call_resolver resolver = {
        .profile = profile,
        .functions = functions,
        .executable = resolved_module(profile, GMON_EXECUTABLE),
        .calls = g_array_new(false, false, sizeof(struct call)),
        .tail_path = tail_path,
    };
    resolve_recorded_calls(&resolver);
    if (profile->options.static_calls)
        resolve_static_calls(&resolver);
    row_index_clear(&resolver.whole_calls);
    tables->calls = take_elements(resolver.calls, &tables->call_count);
}
