#include "analyzer/graph/select/scope.h"

#include "analyzer/base/name_match.h"

#include <string.h>

struct selector {
    const char *noun;
    bool (*matches)(const struct resolved_profile *profile, uint32_t item, const char *wanted);
    /* By a short name or a pattern. It is tried if nothing matches otherwise. */
    bool (*resembles)(const struct resolved_profile *profile, uint32_t item, const char *wanted);
};

static bool is_number(const char *text, uint64_t number)
{
    return g_ascii_string_to_unsigned(text, 10, number, number, NULL, NULL);
}

/* True if `name` is `wanted`, or goes on from it with `tail`. So "libc" names "libc.so.6". */
static bool is_named(const char *name, const char *wanted, const char *tail)
{
    if (!name || !g_str_has_prefix(name, wanted))
        return false;
    const char *rest = name + strlen(wanted);
    return !*rest || g_str_has_prefix(rest, tail);
}

static bool module_matches(const struct resolved_profile *profile, uint32_t module,
                           const char *wanted)
{
    return is_named(resolved_module_name(profile, module), wanted, ".") ||
           g_strcmp0(GMON_MODULE(profile->source, module)->path, wanted) == 0;
}

static bool thread_matches(const struct resolved_profile *profile, uint32_t index,
                           const char *wanted)
{
    const struct thread *thread = &profile->threads[index];
    return is_number(wanted, (uint64_t)index + 1) || is_named(thread->function, wanted, "(") ||
           strcmp(thread->recorded->name, wanted) == 0 ||
           (thread->recorded->tid > profile->thread_count &&
            is_number(wanted, thread->recorded->tid));
}

/* An MPI rank is written as "rank3", "rank:3" or "rank 3". */
static bool is_rank(const struct gmon_thread *thread, const char *wanted)
{
    if (thread->rank == 0 || g_ascii_strncasecmp(wanted, "rank", strlen("rank")) != 0)
        return false;
    const char *number = wanted + strlen("rank");
    return is_number(number + strspn(number, ": "), thread->rank - 1);
}

static bool process_matches(const struct resolved_profile *profile, uint32_t index,
                            const char *wanted)
{
    const struct gmon_thread *thread = profile->threads[index].recorded;
    return is_number(wanted, (uint64_t)profile->threads[index].process + 1) ||
           (thread->pid > profile->process_count && is_number(wanted, thread->pid)) ||
           is_rank(thread, wanted) || module_matches(profile, thread->program, wanted);
}

static bool module_resembles(const struct resolved_profile *profile, uint32_t module,
                             const char *wanted)
{
    return text_matches_wildcard(wanted, resolved_module_name(profile, module));
}

static bool thread_resembles(const struct resolved_profile *profile, uint32_t index,
                             const char *wanted)
{
    const struct thread *thread = &profile->threads[index];
    return text_matches_wildcard(wanted, thread->recorded->name) ||
           (thread->function && (name_is_short_for(wanted, thread->function) ||
                                 name_matches_wildcard(wanted, thread->function)));
}

static bool process_resembles(const struct resolved_profile *profile, uint32_t index,
                              const char *wanted)
{
    return module_resembles(profile, profile->threads[index].recorded->program, wanted);
}

bool fail_without_threads(const struct resolved_profile *profile, const char *option,
                          GError **error)
{
    return gmon_fail(
        error, GMON_ERROR_INPUT, "--%s: this profile does not record %s", option,
        gmon_profile_is_firmware(profile->source)
            ? "tasks or interrupts; build the firmware with stacks, as by arcprof_profile(TARGET "
              "STACKS)"
            : "threads or processes; link the program with -larcprof, or use 'arcprof record'");
}

/* Takes out of `selected` each of the `count` items that no word of `wanted` names. */
static bool narrow(const struct resolved_profile *profile, struct selector selector,
                   const GPtrArray *wanted, uint32_t count, bool **selected, GError **error)
{
    if (!wanted || wanted->len == 0)
        return true;
    if (count == 0)
        return fail_without_threads(profile, selector.noun, error);
    g_autofree bool *named = g_new0(bool, count);
    for (guint w = 0; w < wanted->len; w++) {
        const char *word = wanted->pdata[w];
        bool found = false;
        for (uint32_t item = 0; item < count; item++)
            if (selector.matches(profile, item, word))
                found = named[item] = true;
        bool is_exact = found;
        for (uint32_t item = 0; item < count && !is_exact; item++)
            if (selector.resembles(profile, item, word))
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

bool scope_init(struct scope *scope, const struct resolved_profile *profile,
                const GPtrArray *threads, const GPtrArray *processes, const GPtrArray *modules,
                GError **error)
{
    *scope = (struct scope){.module_count = profile->module_count};
    return narrow(profile, (struct selector){"thread", thread_matches, thread_resembles}, threads,
                  profile->thread_count, &scope->threads, error) &&
           narrow(profile, (struct selector){"process", process_matches, process_resembles},
                  processes, profile->thread_count, &scope->threads, error) &&
           narrow(profile, (struct selector){"module", module_matches, module_resembles}, modules,
                  profile->module_count, &scope->modules, error);
}

void scope_clear(struct scope *scope)
{
    g_clear_pointer(&scope->threads, g_free);
    g_clear_pointer(&scope->modules, g_free);
}
