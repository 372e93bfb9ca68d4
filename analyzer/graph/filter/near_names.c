#include "analyzer/graph/filter/near_names.h"

#include "analyzer/base/base_name.h"
#include "analyzer/base/misspelling.h"
#include "analyzer/base/name_match.h"
#include "analyzer/graph/filter/symspec.h"

enum {
    MOST_SUGGESTIONS = 3,
    SHORTEST_FRAGMENT = 3,   /* shorter text is in too many names to be a hint */
    FRAGMENT_DISTANCE = 100, /* a name that only contains the text ranks after every misspelling */
};

struct suggestion {
    const char *name;
    size_t length, distance;
};

struct search {
    const char *wanted;
    size_t wanted_length;
    struct suggestion best[MOST_SUGGESTIONS]; /* the nearest first */
    size_t count;
};

/* A C++ or Rust name is also compared without its scopes. */
static size_t distance_to(const struct search *search, const char *name, size_t length)
{
    const char *colons = g_strrstr_len(name, (gssize)length, "::");
    const char *member = colons ? colons + 2 : name;
    size_t distance = misspelling_distance(search->wanted, search->wanted_length, name, length);
    if (colons)
        distance = MIN(distance, misspelling_distance(search->wanted, search->wanted_length, member,
                                                      length - (size_t)(member - name)));
    if (distance == UNLIKE && search->wanted_length >= SHORTEST_FRAGMENT &&
        g_strstr_len(name, (gssize)length, search->wanted))
        return FRAGMENT_DISTANCE + length;
    return distance;
}

static void consider(struct search *search, const char *name, size_t length)
{
    struct suggestion found = {name, length, distance_to(search, name, length)};
    if (found.distance == UNLIKE)
        return;
    for (size_t i = 0; i < search->count; i++)
        if (search->best[i].length == length && memcmp(search->best[i].name, name, length) == 0)
            return;
    size_t slot = search->count;
    for (; slot > 0 && search->best[slot - 1].distance > found.distance; slot--)
        if (slot < MOST_SUGGESTIONS)
            search->best[slot] = search->best[slot - 1];
    if (slot < MOST_SUGGESTIONS)
        search->best[slot] = found;
    search->count = MIN(search->count + 1, MOST_SUGGESTIONS);
}

bool fail_with_near_names(const struct resolved_profile *profile,
                          const struct profile_tables *tables, const char *symspec, GError **error)
{
    const char *wanted = symspec_name_part(symspec);
    struct search search = {.wanted = wanted, .wanted_length = strlen(wanted)};
    bool may_be_file = strchr(wanted, '.');
    for (uint32_t i = 0; i < tables->function_count; i++) {
        const char *name = function_name(profile, &tables->functions[i]);
        /* A symspec may leave out the parameter list, so the suggestions do. */
        consider(&search, name, name_length_before_parameters(name));
        const char *path =
            may_be_file ? function_position(profile, &tables->functions[i]).file : NULL;
        if (path)
            consider(&search, base_name(path), strlen(base_name(path)));
    }
    g_autoptr(GString) advice = g_string_new(NULL);
    if (search.count > 0)
        g_string_append(advice, "did you mean ");
    else if (search.wanted_length == 1 && g_ascii_isalpha(*wanted)) /* as the z of "-pz" */
        g_string_append_printf(advice, "if you meant the option -%s, give it as a word of its own",
                               wanted);
    else
        g_string_append(advice, "'arcprof -p -z' lists the functions");
    for (size_t i = 0; i < search.count; i++) {
        const char *separator = i == 0 ? "" : i + 1 < search.count ? ", " : " or ";
        g_string_append_printf(advice, "%s'%.*s'", separator, (int)search.best[i].length,
                               search.best[i].name);
    }
    bool knows_idle = resolved_module(profile, GMON_EXECUTABLE)->has_every_function;
    return gmon_fail(error, GMON_ERROR_INPUT, "'%s' matches no function%s; %s%s", symspec,
                     knows_idle ? "" : " that ran", advice->str, search.count > 0 ? "?" : "");
}
