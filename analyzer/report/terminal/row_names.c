#include "analyzer/report/terminal/row_names.h"

#include "analyzer/base/base_name.h"
#include "analyzer/report/export/short_name.h"

static void replace(char **name, char *text)
{
    g_free(*name);
    *name = text;
}

/* Returns a new array that tells which of the names occur more than once. */
static bool *find_repeated(char **names, size_t count)
{
    bool *repeated = g_new0(bool, count + 1);
    g_autoptr(GHashTable) last = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        void *earlier;
        if (g_hash_table_lookup_extended(last, names[i], NULL, &earlier))
            repeated[i] = repeated[GPOINTER_TO_SIZE(earlier)] = true;
        g_hash_table_insert(last, names[i], GSIZE_TO_POINTER(i));
    }
    return repeated;
}

/* What may tell functions of one name apart, in the order in which they are tried. */
enum detail { DETAIL_INLINED, DETAIL_FILE, DETAIL_LINE };

static char *with_detail(const char *name, const struct graph *graph, uint32_t row,
                         enum detail detail)
{
    if (detail == DETAIL_INLINED)
        return g_strconcat(
            name, graph_function(graph, row)->kind == FUNCTION_INLINED ? " (inlined)" : "", NULL);
    struct source_position position = graph_row_position(graph, row);
    if (!position.file)
        return g_strdup_printf("%s (%s)", name, graph_row_module(graph, row)->name);
    if (detail == DETAIL_LINE)
        return g_strdup_printf("%s (%s:%u)", name, base_name(position.file), position.line);
    return g_strdup_printf("%s (%s)", name, base_name(position.file));
}

/* A detail is added only to the names that it makes unique. */
static void add_details(char **names, const struct graph *graph, const uint32_t *labels,
                        size_t count, enum detail detail)
{
    g_autofree bool *repeated = find_repeated(names, count);
    g_auto(GStrv) detailed = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        detailed[i] = repeated[i] && labels[i] < graph->row_count
                          ? with_detail(names[i], graph, labels[i], detail)
                          : g_strdup(names[i]);
    g_autofree bool *still_repeated = find_repeated(detailed, count);
    for (size_t i = 0; i < count; i++)
        if (repeated[i] && !still_repeated[i])
            replace(&names[i], g_strdup(detailed[i]));
}

/* Numbers the names that are repeated, each series from 1, within `width` columns. */
static void add_numbers(char **names, size_t count, const struct screen *screen, unsigned width)
{
    g_autofree bool *repeated = find_repeated(names, count);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < count; i++) {
        if (!repeated[i])
            continue;
        unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(counts, names[i])) + 1;
        g_hash_table_insert(counts, g_strdup(names[i]), GUINT_TO_POINTER(number));
        g_autofree char *suffix = g_strdup_printf(" #%u", number);
        unsigned room = width - MIN(screen_columns(suffix), width);
        g_autofree char *start = screen ? screen_cut(screen, names[i], room, room / 3) : NULL;
        replace(&names[i], g_strconcat(start ? start : names[i], suffix, NULL));
    }
}

char **row_names_new(const struct graph *graph, const struct path_labels *others,
                     const uint32_t *labels, size_t count)
{
    g_autofree const char **whole = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        whole[i] = labels[i] < graph->row_count ? graph_row_name(graph, labels[i])
                                                : path_label_name(others, labels[i]);
    char **names = short_names_new(whole, count);
    for (enum detail detail = graph->profile->options.by_line ? DETAIL_LINE : DETAIL_INLINED;
         detail <= DETAIL_LINE; detail++)
        add_details(names, graph, labels, count, detail);
    for (size_t i = 0; i < count; i++)
        replace(&names[i], screen_clean(names[i]));
    add_numbers(names, count, NULL, SCREEN_UNLIMITED);
    return names;
}

unsigned row_names_widest(char **names)
{
    unsigned widest = 0;
    for (; *names; names++)
        widest = MAX(widest, screen_columns(*names));
    return widest;
}

/* The end of a name says the most, so the first cut keeps twice as much of it. A name takes the
 * first cut that leaves it unlike all the others, cut in the same place. */
void row_names_cut(char **names, const struct screen *screen, unsigned width)
{
    size_t count = g_strv_length(names);
    g_auto(GStrv) whole = g_strdupv(names);
    for (unsigned attempt = 0; attempt <= width && row_names_widest(names) > width; attempt++) {
        g_auto(GStrv) cut = g_new0(char *, count + 1);
        for (size_t i = 0; i < count; i++)
            cut[i] = screen_cut(screen, whole[i], width, (width / 3 + attempt) % MAX(width, 1));
        g_autofree bool *repeated = find_repeated(cut, count);
        for (size_t i = 0; i < count; i++)
            if (screen_columns(names[i]) > width && (!repeated[i] || attempt == width))
                replace(&names[i], g_strdup(cut[i]));
    }
    add_numbers(names, count, screen, width);
}
