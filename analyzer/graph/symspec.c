#include "analyzer/graph/symspec.h"

#include "analyzer/symbols/base_name.h"

/* A condition that is NULL or 0 always holds. */
struct symspec {
    const char *file, *name;
    size_t file_length;
    uint64_t line;
    bool readable;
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
    struct symspec spec = split_at(text, colon && colon[1] != ':' ? colon : NULL);
    spec.readable = true;
    return spec;
}

static bool name_fits(const struct graph *graph, uint32_t row, const struct symspec *spec)
{
    if (!spec->readable)
        return strcmp(graph->rows[row].raw_name, spec->name) == 0;
    const char *name = graph_row_name(graph, row);
    size_t length = strlen(spec->name);
    return strncmp(name, spec->name, length) == 0 && (name[length] == '\0' || name[length] == '(');
}

static bool position_fits(struct source_position position, const struct symspec *spec)
{
    if (!position.file || (spec->line && position.line != spec->line))
        return false;
    const char *base = base_name(position.file);
    return !spec->file ||
           (strncmp(base, spec->file, spec->file_length) == 0 && base[spec->file_length] == '\0');
}

/* As in gprof, the first line of a function stands for all of it, under -l too. */
static bool place_fits(const struct graph *graph, uint32_t index, const struct symspec *spec)
{
    const struct graph_row *row = &graph->rows[index];
    if (position_fits(graph_row_position(graph, index), spec))
        return true;
    if (!spec->line || row->kind != ROW_LINE)
        return false;
    struct image *image = program_image(graph->program, row->module);
    return position_fits(image_position(image, image->symbols[row->symbol].address), spec);
}

static bool *match(const struct graph *graph, struct symspec spec)
{
    bool *named = NULL;
    for (uint32_t row = 0; row < graph->row_count; row++) {
        if ((spec.name && !name_fits(graph, row, &spec)) ||
            ((spec.file || spec.line) && !place_fits(graph, row, &spec)))
            continue;
        if (!named)
            named = g_new0(bool, graph->row_count);
        named[row] = true;
    }
    return named;
}

bool *symspec_match(const struct graph *graph, const char *text)
{
    bool *named = match(graph, parse_raw(text));
    return named ? named : match(graph, parse_readable(text));
}
