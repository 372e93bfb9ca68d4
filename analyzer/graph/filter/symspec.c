#include "analyzer/graph/filter/symspec.h"

#include "analyzer/base/base_name.h"
#include "analyzer/base/name_match.h"

/* The ways of comparing a name, from the strictest. Each is tried if those before it match nothing.
 */
enum strictness { RAW_NAME, READABLE_NAME, SHORT_NAME, WILDCARD, WILDCARD_ANYWHERE };

/* A condition that is NULL or 0 always holds. */
struct symspec {
    const char *file, *name;
    size_t file_length;
    uint64_t line;
    enum strictness strictness;
};

/* `colon` ends the file's name; NULL if none is given. */
static struct symspec split_at(const char *text, const char *colon)
{
    struct symspec spec = {0};
    const char *rest = colon ? colon + 1 : text;
    if (colon && colon > text) {
        spec.file = text;
        spec.file_length = (size_t)(colon - text);
    }
    if (g_ascii_isdigit(*rest))
        spec.line = g_ascii_strtoull(rest, NULL, 10);
    else if (*rest)
        spec.name = rest;
    return spec;
}

static struct symspec parse_raw(const char *text)
{
    const char *colon = strrchr(text, ':');
    if (!colon && strchr(text, '.'))
        return (struct symspec){.file = text, .file_length = strlen(text)};
    return split_at(text, colon);
}

/* A readable name may hold dots and double colons. */
static struct symspec parse_readable(const char *text)
{
    const char *colon = strchr(text, ':');
    return split_at(text, colon && colon[1] != ':' ? colon : NULL);
}

const char *symspec_name_part(const char *text)
{
    const char *name = parse_readable(text).name;
    return name ? name : text;
}

static bool name_fits(const struct resolved_profile *profile, struct function *function,
                      const struct symspec *spec)
{
    if (spec->strictness == RAW_NAME)
        return strcmp(function->raw_name, spec->name) == 0;
    const char *name = function_name(profile, function);
    size_t length = strlen(spec->name);
    switch (spec->strictness) {
    case READABLE_NAME:
        return strncmp(name, spec->name, length) == 0 &&
               (name[length] == '\0' || length == name_length_before_parameters(name));
    case SHORT_NAME:
        return name_is_short_for(spec->name, name);
    case WILDCARD:
        return name_matches_wildcard(spec->name, name);
    default:
        return text_matches_wildcard(spec->name, name);
    }
}

static bool position_fits(struct source_position position, const struct symspec *spec)
{
    if (!position.file || (spec->line && position.line != spec->line))
        return false;
    if (!spec->file)
        return true;
    const char *base = base_name(position.file);
    if (spec->strictness < WILDCARD)
        return strncmp(base, spec->file, spec->file_length) == 0 && base[spec->file_length] == '\0';
    g_autofree char *pattern = g_strndup(spec->file, spec->file_length);
    return text_matches_wildcard(pattern, base);
}

/* As in gprof, the first line of a function stands for all of it, under -l too. */
static bool source_fits(const struct resolved_profile *profile, struct function *function,
                        const struct symspec *spec)
{
    if (position_fits(function_position(profile, function), spec))
        return true;
    if (!spec->line || function->kind != FUNCTION_LINE)
        return false;
    const struct module *module = resolved_module(profile, function->module);
    return position_fits(module_position(module, module->symbols[function->symbol].address), spec);
}

static bool *match(const struct resolved_profile *profile, const struct profile_tables *tables,
                   struct symspec spec, enum strictness strictness)
{
    bool *named = NULL;
    spec.strictness = strictness;
    for (uint32_t i = 0; i < tables->function_count; i++) {
        if ((spec.name && !name_fits(profile, &tables->functions[i], &spec)) ||
            ((spec.file || spec.line) && !source_fits(profile, &tables->functions[i], &spec)))
            continue;
        if (!named)
            named = g_new0(bool, tables->function_count);
        named[i] = true;
    }
    return named;
}

bool *symspec_match(const struct resolved_profile *profile, const struct profile_tables *tables,
                    const char *text)
{
    struct symspec raw = parse_raw(text), readable = parse_readable(text);
    enum strictness loosest = has_wildcard(text) ? WILDCARD_ANYWHERE : SHORT_NAME;
    /* What looks like a file may be part of a name, as in "f[abi:cxx11]" or "JS:run app.js:3:17".
     */
    struct symspec whole = {.name = text};
    bool *named = NULL;
    for (enum strictness next = RAW_NAME; !named && next <= loosest; next++) {
        struct symspec parsed = next == RAW_NAME ? raw : readable;
        named = match(profile, tables, parsed, next);
        if (!named && parsed.name != text)
            named = match(profile, tables, whole, next);
    }
    /* Only gprof's own rules take "*.c" for a file. */
    if (!named && has_wildcard(text) && raw.file && !raw.name)
        named = match(profile, tables, raw, WILDCARD);
    return named;
}
