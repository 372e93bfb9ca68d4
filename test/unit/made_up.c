#include "test/unit/made_up.h"

#include "analyzer/resolve/module/stored_module.h"
#include "analyzer/resolve/resolve.h"
#include "analyzer/symbols/program.h"
#include "gmon/model/histogram.h"

enum { CODE_START = 0x1000, CALL_OFFSET = 8 };

uint64_t made_up_address(const struct made_up *made_up, const char *name)
{
    const GArray *functions = made_up->source->names.functions;
    guint i = 0;
    while (strcmp(g_array_index(functions, struct gmon_function, i).name, name) != 0)
        g_assert(++i < functions->len);
    return g_array_index(functions, struct gmon_function, i).address;
}

static void add_function(struct made_up *made_up, const char *name)
{
    struct gmon_names *names = &made_up->source->names;
    g_autofree char *base = g_strndup(name, strcspn(name, "."));
    g_autofree char *target = g_strndup(name, strcspn(name, "@"));
    struct symbol symbol = {.kind = strchr(name, '@') ? SYMBOL_PLT_STUB : SYMBOL_NAMED,
                            .roles = (uint8_t)symbol_roles_of(target),
                            .is_function = true,
                            .is_fragment = g_str_has_suffix(name, ".cold"),
                            .is_part = strstr(name, ".part.") != NULL};
    uint64_t address = CODE_START + (uint64_t)names->functions->len * MADE_UP_FUNCTION_SIZE;
    struct gmon_function function = {.address = address,
                                     .end = address + MADE_UP_FUNCTION_SIZE,
                                     .parent = strchr(name, '.') ? made_up_address(made_up, base)
                                                                 : address,
                                     .name = gmon_names_intern(names, name),
                                     .base_length = (uint32_t)strlen(base),
                                     .flags = stored_function_flags(&symbol, 0)};
    g_array_append_val(names->functions, function);
}

struct made_up made_up_new(const char *names)
{
    struct made_up made_up = {.source = gmon_profile_new()};
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    for (char **name = list; *name; name++)
        add_function(&made_up, *name);
    struct gmon_code_range code = {CODE_START, 2 * (uint64_t)CODE_START, GMON_EXECUTABLE};
    g_array_append_val(made_up.source->names.code_ranges, code);
    GMON_MODULE(made_up.source, GMON_EXECUTABLE)->path = g_strdup("/nonexistent/app");
    GMON_MODULE(made_up.source, GMON_EXECUTABLE)->names =
        GMON_NAMES_FUNCTIONS | GMON_NAMES_LINES | GMON_NAMES_EVERY_FUNCTION;
    made_up.program = program_new(NULL, made_up.source, &(struct image_options){0}, NULL);
    return made_up;
}

void made_up_clear(struct made_up *made_up)
{
    g_clear_pointer(&made_up->resolved, resolved_profile_free);
    g_clear_pointer(&made_up->program, program_free);
    g_clear_pointer(&made_up->source, gmon_profile_free);
}

uint32_t made_up_thread(struct made_up *made_up, const char *name, uint32_t rate)
{
    struct gmon_thread thread = {.rate = rate, .threads = 1};
    g_strlcpy(thread.name, name, sizeof thread.name);
    made_up->source->run.recorded = true;
    return g_array_append_val(made_up->source->threads, thread)->len - 1;
}

static uint64_t mark_named(const char *name)
{
    return strcmp(name, "<profiler>") == 0 ? ARCPROF_MARK_PROFILER
           : strcmp(name, "<cut>") == 0    ? ARCPROF_MARK_CUT
                                           : ARCPROF_MARK_STATIC;
}

void made_up_stack(struct made_up *made_up, uint32_t thread, const char *stack, uint64_t samples)
{
    g_auto(GStrv) names = g_strsplit(stack, " ", -1);
    struct gmon_frame frame = {.parent = GMON_NONE, .thread = thread};
    for (char **name = names; *name; name++) {
        bool is_mark = **name == '<';
        frame.module = is_mark ? GMON_MODULE_MARK : GMON_EXECUTABLE;
        frame.address =
            is_mark ? mark_named(*name) : made_up_address(made_up, *name) + CALL_OFFSET - 1;
        frame.weight = name[1] ? 0 : samples;
        g_array_append_val(made_up->source->frames, frame);
        frame.parent = made_up->source->frames->len - 1;
    }
    if (frame.module != GMON_MODULE_MARK || !arcprof_mark_is_unsampled(frame.address))
        GMON_THREAD(made_up->source, thread)->samples += samples;
}

void made_up_bin(struct made_up *made_up, uint64_t start, uint64_t size, uint64_t samples)
{
    struct gmon_histogram shape = gmon_histogram_shape(start, start + size, 1, MADE_UP_RATE);
    struct gmon_bin bin = {0, samples};
    g_array_append_val(gmon_histogram_append(made_up->source, &shape)->bins, bin);
}

void made_up_samples(struct made_up *made_up, const char *name, uint64_t samples)
{
    made_up_bin(made_up, made_up_address(made_up, name), 4, samples);
}

void made_up_call(struct made_up *made_up, uint32_t thread, const char *caller, const char *callee,
                  uint64_t count)
{
    struct gmon_arc arc = {.caller = made_up_address(made_up, caller) + CALL_OFFSET,
                           .callee = made_up_address(made_up, callee) + 4,
                           .count = count,
                           .thread = thread};
    g_array_append_val(made_up->source->arcs, arc);
}

const struct profile_tables *made_up_resolve(struct made_up *made_up,
                                             struct resolve_options options)
{
    resolved_profile_free(made_up->resolved);
    made_up->resolved = resolve_profile(made_up->source, made_up->program, &options, NULL, NULL);
    g_assert(made_up->resolved);
    return &made_up->resolved->tables;
}

uint32_t function_named(const struct profile_tables *tables, const char *name)
{
    for (uint32_t i = 0; i < tables->function_count; i++)
        if (strcmp(tables->functions[i].raw_name, name) == 0)
            return i;
    return GMON_NONE;
}

double value_of(const struct profile_tables *tables, const char *name)
{
    uint32_t function = function_named(tables, name);
    double value = 0;
    for (uint32_t i = 0; i < tables->sample_count; i++)
        value += tables->samples[i].function == function ? tables->samples[i].value : 0;
    return value;
}
