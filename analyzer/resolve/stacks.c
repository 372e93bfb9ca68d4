#include "analyzer/resolve/stacks.h"

#include "analyzer/base/prefetch.h"
#include "gmon/base/row_index.h"

#define FRAME(resolver, i) (&g_array_index((resolver)->frames, struct frame, i))

/* What a frame of the source profile became. */
struct expansion {
    uint32_t outermost, innermost; /* the first and the last of the frames for its own address */
    uint32_t symbol;
    uint8_t mark; /* the mark that it is in or under, or 0 */
    bool has_samples_below;
};

/* A call that is known to reach its callee with no tail call on the way. */
struct plain_call {
    uint64_t address;
    const struct module *module, *callee_module;
    uint32_t callee_symbol;
};

enum { FRAMES_PER_PLAIN_CALL = 16 };

struct stack_resolver {
    const struct resolved_profile *profile;
    struct function_table *functions;
    struct expansion *expansions; /* by frame of the source */
    GArray *frames;
    GArray *functions_here, *tail_path; /* scratch space */
    struct plain_call *plain_calls; /* a cache, in which each entry may replace any earlier one */
    uint32_t plain_call_count;
};

static void find_callers(struct stack_resolver *resolver, const double *values)
{
    const struct gmon_profile *source = resolver->profile->source;
    for (guint i = source->frames->len; i-- > 0;) {
        uint32_t parent = GMON_FRAME(source, i)->parent;
        if (parent != GMON_NONE && (values[i] > 0 || resolver->expansions[i].has_samples_below))
            resolver->expansions[parent].has_samples_below = true;
    }
}

/* Adds the frames for a location below `parent`, and returns the innermost. */
static uint32_t add_frames(struct stack_resolver *resolver, uint32_t parent, uint32_t thread,
                           const struct location *location)
{
    GArray *functions = g_array_set_size(resolver->functions_here, 0);
    append_functions_at(resolver->functions, location, functions);
    for (guint i = 0; i < functions->len; i++) {
        struct frame frame = {parent, g_array_index(functions, uint32_t, i), thread,
                              location->address};
        parent = resolver->frames->len;
        g_array_append_val(resolver->frames, frame);
    }
    return parent;
}

/* Sets `tail_path`. A large tree has each call thousands of times, and finding that it made no tail
 * call means reading its instruction, or even debug information. */
static void find_tail_path(struct stack_resolver *resolver, const struct location *call,
                           const struct location *callee)
{
    uint32_t hash = (uint32_t)(row_hash(call->address, callee->symbol) >> 32);
    struct plain_call *known = &resolver->plain_calls[hash % resolver->plain_call_count];
    if (known->address == call->address && known->module == call->module &&
        known->callee_module == callee->module && known->callee_symbol == callee->symbol) {
        g_array_set_size(resolver->tail_path, 0);
        return;
    }
    find_tail_calls(resolver->profile, call, callee, resolver->tail_path);
    if (resolver->tail_path->len == 0)
        *known = (struct plain_call){call->address, call->module, callee->module, callee->symbol};
}

/* Restores the functions between the source's frame `call` and `callee`. Returns the frame that
 * calls `callee`. */
static uint32_t calling_frame(struct stack_resolver *resolver, uint32_t call,
                              const struct location *callee)
{
    const struct resolved_profile *profile = resolver->profile;
    const struct gmon_frame *recorded = GMON_FRAME(profile->source, call);
    const struct expansion *expansion = &resolver->expansions[call];
    struct location caller = {resolved_module(profile, recorded->module), recorded->address,
                              expansion->symbol};
    find_tail_path(resolver, &caller, callee);
    /* The second half of a split function takes the place of the first. */
    uint32_t parent = expansion->innermost;
    uint32_t above_caller = FRAME(resolver, expansion->outermost)->parent;
    for (guint i = 0; i < resolver->tail_path->len; i++) {
        struct location jumper =
            location_of_symbol(caller.module, g_array_index(resolver->tail_path, uint32_t, i));
        if (!location_continues_call(profile, &caller, &jumper))
            above_caller = parent;
        parent = add_frames(resolver, above_caller, recorded->thread, &jumper);
        caller = jumper;
    }
    return location_continues_call(profile, &caller, callee) ? above_caller : parent;
}

static void expand(struct stack_resolver *resolver, uint32_t index, const struct location *location)
{
    const struct gmon_frame *recorded = GMON_FRAME(resolver->profile->source, index);
    uint32_t parent = recorded->parent == GMON_NONE
                          ? GMON_NONE
                          : calling_frame(resolver, recorded->parent, location);
    struct expansion *expansion = &resolver->expansions[index];
    expansion->symbol = location->symbol;
    expansion->outermost = resolver->frames->len;
    expansion->innermost = add_frames(resolver, parent, recorded->thread, location);
}

/* The PLT stub through which a module calls the hook lies in that module, so the runtime cannot
 * mark its samples as the profiler's. Nor can firmware mark any of its own without a table. */
static bool is_unmarked_profiler(const struct resolved_profile *profile,
                                 const struct location *location)
{
    return location_is_runtime(profile, location) &&
           (location_symbol(location)->kind == SYMBOL_PLT_STUB ||
            gmon_profile_is_firmware(profile->source));
}

static struct sample resolve_sample(struct stack_resolver *resolver, uint32_t index, double value)
{
    const struct resolved_profile *profile = resolver->profile;
    const struct gmon_frame *recorded = GMON_FRAME(profile->source, index);
    const struct expansion *expansion = &resolver->expansions[index];
    struct location location = location_at(profile, recorded->module, recorded->address);
    struct sample sample = {.frame = GMON_NONE,
                            .thread = recorded->thread,
                            .mark = expansion->mark,
                            .wait = gmon_frame_is_wait(recorded) ? (uint8_t)recorded->address : 0};
    bool in_profiler = is_unmarked_profiler(profile, &location);
    /* A stub can still be a caller: that of a signal handler. */
    if (profile->has_stacks && (!in_profiler || expansion->has_samples_below))
        expand(resolver, index, &location);
    if (in_profiler) {
        sample.mark = ARCPROF_MARK_PROFILER;
        location = location_at(profile, GMON_MODULE_MARK, ARCPROF_MARK_PROFILER);
    }
    if (profile->has_stacks) {
        sample.frame = in_profiler ? add_frames(resolver, GMON_NONE, recorded->thread, &location)
                                   : expansion->innermost;
        sample.function = FRAME(resolver, sample.frame)->function;
    } else {
        sample.function = innermost_function_at(resolver->functions, &location, NULL);
    }
    sample.address = location.address;
    sample.end = location.address + 1;
    sample.value = sample.whole_value = value;
    return sample;
}

static uint8_t mark_of(const struct stack_resolver *resolver, const struct gmon_frame *frame)
{
    if (frame->module == GMON_MODULE_MARK && frame->address < ARCPROF_MARK_LIMIT &&
        !gmon_frame_is_wait(frame))
        return (uint8_t)frame->address;
    return frame->parent == GMON_NONE ? 0 : resolver->expansions[frame->parent].mark;
}

/* Starts to load what expand() will read of the parent of the source's frame `index`. */
static void prefetch_parent(const struct stack_resolver *resolver, uint32_t index)
{
    const struct gmon_profile *source = resolver->profile->source;
    uint32_t parent = index < source->frames->len ? GMON_FRAME(source, index)->parent : GMON_NONE;
    if (parent != GMON_NONE) {
        prefetch(GMON_FRAME(source, parent));
        prefetch(&resolver->expansions[parent]);
    }
}

GArray *resolve_stacks(struct function_table *functions, const double *values, GArray *samples)
{
    const struct resolved_profile *profile = function_table_profile(functions);
    uint32_t count = profile->source->frames->len;
    g_autofree struct expansion *expansions = g_new0(struct expansion, count);
    g_autoptr(GArray) functions_here = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) tail_path = g_array_new(false, false, sizeof(uint32_t));
    GArray *frames =
        g_array_sized_new(false, false, sizeof(struct frame), profile->has_stacks ? count : 0);
    uint32_t plain_call_count = count / FRAMES_PER_PLAIN_CALL + 1;
    g_autofree struct plain_call *plain_calls = g_new0(struct plain_call, plain_call_count);
    struct stack_resolver resolver = {.profile = profile,
                                      .functions = functions,
                                      .expansions = expansions,
                                      .frames = frames,
                                      .functions_here = functions_here,
                                      .tail_path = tail_path,
                                      .plain_calls = plain_calls,
                                      .plain_call_count = plain_call_count};
    if (profile->has_stacks)
        find_callers(&resolver, values);
    for (uint32_t i = 0; i < count; i++) {
        const struct gmon_frame *recorded = GMON_FRAME(profile->source, i);
        prefetch_parent(&resolver, i + PREFETCH_BATCH);
        expansions[i].mark = mark_of(&resolver, recorded);
        if (values[i] > 0) {
            struct sample sample = resolve_sample(&resolver, i, values[i]);
            g_array_append_val(samples, sample);
        } else if (expansions[i].has_samples_below) {
            struct location location = location_at(profile, recorded->module, recorded->address);
            expand(&resolver, i, &location);
        }
    }
    return frames;
}
