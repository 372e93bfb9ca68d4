/* --thread, --process and --module. Each keeps the samples taken, and the calls that arrived, in
 * what it names. */
#include "analyzer/graph/builder.h"

struct selector {
    const char *noun;
    bool (*matches)(const struct graph *graph, uint32_t item, const char *wanted);
};

static bool is_number(const char *text, uint64_t number)
{
    return g_ascii_string_to_unsigned(text, 10, number, number, NULL, NULL);
}

/* Whether `name` is `wanted`, or goes on from it with `tail`: "libc.so.6" is "libc". */
static bool is_named(const char *name, const char *wanted, const char *tail)
{
    if (!name || !g_str_has_prefix(name, wanted))
        return false;
    const char *rest = name + strlen(wanted);
    return !*rest || g_str_has_prefix(rest, tail);
}

static bool module_matches(const struct graph *graph, uint32_t module, const char *wanted)
{
    return is_named(program_module_name(graph->program, module), wanted, ".") ||
           g_strcmp0(GMON_MODULE(graph->profile, module)->path, wanted) == 0;
}

static bool thread_matches(const struct graph *graph, uint32_t thread, const char *wanted)
{
    return is_number(wanted, (uint64_t)thread + 1) ||
           is_named(graph->private->threads[thread].function, wanted, "(") ||
           strcmp(GMON_THREAD(graph->profile, thread)->name, wanted) == 0;
}

static bool process_matches(const struct graph *graph, uint32_t thread, const char *wanted)
{
    const struct gmon_thread *member = GMON_THREAD(graph->profile, thread);
    return is_number(wanted, (uint64_t)graph->private->threads[thread].process + 1) ||
           (member->pid > graph->process_count && is_number(wanted, member->pid)) ||
           module_matches(graph, member->program, wanted);
}

/* Deselects each of the `count` items that no word of `wanted` names. */
static bool narrow(const struct graph *graph, struct selector selector, const GPtrArray *wanted,
                   uint32_t count, bool **selected, GError **error)
{
    if (!wanted || wanted->len == 0)
        return true;
    if (count == 0)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "--%s: this profile does not record threads or processes; link the "
                         "program with -larcprof, or use 'arcprof record'",
                         selector.noun);
    g_autofree bool *named = g_new0(bool, count);
    for (guint w = 0; w < wanted->len; w++) {
        const char *word = wanted->pdata[w];
        bool found = false;
        for (uint32_t item = 0; item < count; item++)
            if (selector.matches(graph, item, word))
                found = named[item] = true;
        if (!found)
            return gmon_fail(error, GMON_ERROR_INPUT,
                             "the profile has no %s '%s'; --by=%s lists those that it has",
                             selector.noun, word, selector.noun);
    }
    for (uint32_t item = 0; *selected && item < count; item++)
        named[item] = named[item] && (*selected)[item];
    g_free(*selected);
    *selected = g_steal_pointer(&named);
    return true;
}

bool select_threads_and_modules(struct builder *builder, GError **error)
{
    const struct graph *graph = builder->graph;
    const struct graph_options *options = builder->options;
    uint32_t threads = builder->profile->threads->len;
    return narrow(graph, (struct selector){"thread", thread_matches}, options->threads, threads,
                  &builder->thread_selected, error) &&
           narrow(graph, (struct selector){"process", process_matches}, options->processes, threads,
                  &builder->thread_selected, error) &&
           narrow(graph, (struct selector){"module", module_matches}, options->modules,
                  builder->profile->modules->len, &builder->module_selected, error);
}

bool is_selected(const struct builder *builder, uint32_t thread, uint32_t module)
{
    if (builder->thread_selected && (thread == GMON_NONE || !builder->thread_selected[thread]))
        return false;
    return !builder->module_selected ||
           (module < builder->profile->modules->len && builder->module_selected[module]);
}
