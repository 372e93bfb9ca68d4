/* `arcprof top --tree` and `--callers`: hot paths as an indented tree. */
#include "analyzer/graph/views/hot_paths.h"
#include "analyzer/report/terminal/row_names.h"
#include "analyzer/report/terminal/top_parts.h"

enum {
    MOST_AT_EACH_END = 8, /* of the functions that share a line */
    GUIDE_WIDTH = 2,
    WIDEST_PATH = 160, /* where the screen sets no limit */
    LEAST_TREE_WIDTH = 36,
};

struct drawing {
    const struct top *top;
    const struct hot_paths *hot;
    bool of_callers;
    char **names;      /* of the labels that may be shown */
    uint32_t *name_of; /* by label: an index of `names` */
};

#define LINE(hot, i) (&g_array_index((hot)->lines, struct path_line, i))

static uint32_t label_at(const struct hot_paths *hot, const struct path_line *line, uint32_t place)
{
    return g_array_index(hot->labels, uint32_t, line->first_label + place);
}

static const char *name_at(const struct drawing *drawing, const struct path_line *line,
                           uint32_t place)
{
    return drawing->names[drawing->name_of[label_at(drawing->hot, line, place)]];
}

static void find_names(struct drawing *drawing)
{
    const struct hot_paths *hot = drawing->hot;
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(uint32_t));
    bool has_other_labels = false;
    drawing->name_of = new_indexes((size_t)path_gap_label(drawing->top->graph) + 1);
    for (guint i = 0; i < hot->lines->len; i++) {
        const struct path_line *line = LINE(hot, i);
        for (uint32_t place = 0; place < line->label_count; place++) {
            uint32_t label = label_at(hot, line, place);
            if (drawing->name_of[label] != GMON_NONE ||
                MIN(place, line->label_count - 1 - place) >= MOST_AT_EACH_END)
                continue;
            drawing->name_of[label] = labels->len;
            g_array_append_val(labels, label);
            has_other_labels |= label >= drawing->top->graph->row_count;
        }
    }
    g_autoptr(PathLabels) others = has_other_labels ? path_labels_new(hot->paths) : NULL;
    drawing->names =
        row_names_new(drawing->top->graph, others, (const void *)labels->data, labels->len);
}

/* The place of the function that is `distance` away from the line's subject, which is its last
 * function from the top down, and its first among callers. */
static uint32_t place_at(const struct drawing *drawing, const struct path_line *line,
                         uint32_t distance)
{
    return drawing->of_callers ? distance : line->label_count - 1 - distance;
}

/* Joins the functions that are `shown`, by place, with a mark for each run of others. */
static char *join(const struct drawing *drawing, const struct path_line *line, const bool *shown)
{
    const struct screen *screen = &drawing->top->screen;
    const char *arrow = drawing->of_callers ? " < " : " > ";
    GString *text = g_string_new(NULL);
    for (uint32_t place = 0; place < line->label_count; place++) {
        if (!shown[place] && place > 0 && !shown[place - 1])
            continue;
        screen_append(text, screen, STYLE_DIM, place > 0 ? arrow : "");
        screen_append(text, screen, place == place_at(drawing, line, 0) ? STYLE_PLAIN : STYLE_DIM,
                      shown[place] ? name_at(drawing, line, place)
                                   : screen_symbol(screen, "…", ".."));
    }
    return g_string_free(text, false);
}

/* The distance from the subject to the nearest function of the user's own, or 0 if none is near. */
static uint32_t distance_to_own_code(const struct drawing *drawing, const struct path_line *line)
{
    const struct graph *graph = drawing->top->graph;
    for (uint32_t distance = 0; distance < MIN(line->label_count, MOST_AT_EACH_END); distance++) {
        uint32_t label = label_at(drawing->hot, line, place_at(drawing, line, distance));
        if (label < graph->row_count && graph_row_module(graph, label)->is_own_code)
            return distance;
    }
    return 0;
}

/* Shows as many of a line's functions as fit: the subject, the user's code nearest to it, the far
 * end, those beside the subject, and last those beside the far end. */
static char *format_path(const struct drawing *drawing, const struct path_line *line,
                         unsigned width)
{
    uint32_t count = line->label_count, reach = MIN(count, MOST_AT_EACH_END), wanted = 3;
    uint32_t distances[2 * MOST_AT_EACH_END + 1] = {0, distance_to_own_code(drawing, line),
                                                    count - 1};
    for (uint32_t i = 1; i < reach; i++)
        distances[wanted++] = i;
    for (uint32_t i = 1; i < reach; i++)
        distances[wanted++] = count - 1 - i;
    g_autofree bool *shown = g_new0(bool, count);
    char *best = NULL;
    for (uint32_t i = 0; i < wanted; i++) {
        shown[place_at(drawing, line, distances[i])] = true;
        g_autofree char *text = join(drawing, line, shown);
        if (screen_columns(text) > width)
            break;
        g_free(best);
        best = g_steal_pointer(&text);
    }
    if (best)
        return best;
    /* The subject alone is too wide, but an ellipsis must still tell of the others. */
    const struct screen *screen = &drawing->top->screen;
    const char *others = count > 1 ? screen_symbol(screen, "…", "..") : "";
    unsigned room = width - MIN(width, count > 1 ? screen_columns(others) + 1 : 0);
    g_autofree char *name =
        screen_cut(screen, name_at(drawing, line, place_at(drawing, line, 0)), room, room / 3);
    const char *space = count > 1 ? " " : "";
    return drawing->of_callers ? g_strconcat(name, space, others, NULL)
                               : g_strconcat(others, space, name, NULL);
}

/* `continues` tells for each depth whether more lines follow there. If the guides would take more
 * than half the width, the outer ones are left out. */
static char *format_guides(const struct screen *screen, const struct path_line *line,
                           const bool *continues, unsigned width)
{
    uint32_t shown = MIN(line->depth, width / 2 / GUIDE_WIDTH);
    GString *guides = g_string_new(NULL);
    for (uint32_t depth = line->depth - shown + 1; depth <= line->depth; depth++) {
        if (depth == line->depth)
            g_string_append(guides, line->is_last ? screen_symbol(screen, "└ ", "` ")
                                                  : screen_symbol(screen, "├ ", "+ "));
        else if (shown < line->depth && guides->len == 0)
            g_string_append(guides, screen_symbol(screen, "… ", ".."));
        else
            g_string_append(guides, continues[depth] ? screen_symbol(screen, "│ ", "| ") : "  ");
    }
    return g_string_free(guides, false);
}

static const char *recursion_mark(const struct screen *screen)
{
    return screen_symbol(screen, " ↺", " @");
}

/* Returns true if any line has the mark of a recursion. */
static bool add_paths(const struct drawing *drawing, struct column *column, unsigned width)
{
    const struct screen *screen = &drawing->top->screen;
    g_autofree bool *continues = g_new0(bool, (size_t)drawing->hot->lines->len + 1);
    bool any_recurs = false;
    for (guint i = 0; i < drawing->hot->lines->len; i++) {
        const struct path_line *line = LINE(drawing->hot, i);
        const char *mark = line->recurs && !drawing->of_callers ? recursion_mark(screen) : "";
        continues[line->depth] = !line->is_last;
        any_recurs |= *mark != '\0';
        g_autofree char *guides = format_guides(screen, line, continues, width);
        unsigned taken = screen_columns(guides) + screen_columns(mark);
        g_autofree char *path = format_path(drawing, line, width - MIN(taken, width));
        GString *cell = g_string_new(NULL);
        screen_append(cell, screen, STYLE_DIM, guides);
        screen_append(g_string_append(cell, path), screen, STYLE_DIM, mark);
        column_add(column, STYLE_PLAIN, g_string_free(cell, false));
    }
    return any_recurs;
}

/* Fills the column of paths, in the room that the others leave. */
static bool draw(const struct top *top, const struct hot_paths *hot, bool of_callers,
                 struct table *table, struct column *column)
{
    struct drawing drawing = {.top = top, .hot = hot, .of_callers = of_callers};
    find_names(&drawing);
    unsigned width = MIN(table_make_room(table, LEAST_TREE_WIDTH), WIDEST_PATH);
    bool any_recurs = add_paths(&drawing, column, width);
    g_strfreev(drawing.names);
    g_free(drawing.name_of);
    return any_recurs;
}

static void add_totals(const struct top *top, const struct hot_paths *hot, struct table *table)
{
    struct share_columns totals =
        top_add_share_columns(table, "total", hot->lines->len ? LINE(hot, 0)->total : 0);
    for (guint i = 0; i < hot->lines->len; i++)
        top_add_share(top, totals, LINE(hot, i)->total);
}

static const char *estimate_remark(const struct graph *graph)
{
    return graph->measured || graph->graph_total <= 0 ? "" : ", estimated from call counts";
}

bool top_write_tree(const struct top *top, GString *out, GError **error)
{
    (void)error;
    g_autoptr(HotPaths) hot = hot_paths_from_top(top->graph, top_row_limit(top, 1));
    g_autoptr(Table) table = table_new(&top->screen);
    add_totals(top, hot, table);
    struct column *self = table_add_column(table, "self", COLUMN_FIGURES, KEEP_SECOND_SHARE);
    for (guint i = 0; i < hot->lines->len; i++)
        column_add(self, STYLE_PLAIN, format_share(top_share(top, LINE(hot, i)->self)));
    bool any_recurs = draw(top, hot, false, table,
                           table_add_column(table, "path", COLUMN_TEXT, COLUMN_ESSENTIAL));
    top_print_title(top, out, "the hot paths%s", estimate_remark(top->graph));
    table_print(table, out);
    g_autofree char *legend =
        g_strdup_printf("%s marks a recursion, whose deeper rounds are added to it",
                        recursion_mark(&top->screen) + 1);
    if (any_recurs)
        top_print_legend(top, out, legend);
    return true;
}

bool top_write_callers(const struct top *top, GString *out, GError **error)
{
    const struct graph *graph = top->graph;
    g_autoptr(HotPaths) hot =
        hot_paths_of_callers(graph, top_row_limit(top, graph->tables.call_count > 0));
    if (hot->lines->len == 0)
        return gmon_fail(error, GMON_ERROR_INPUT, "'%s' has no samples and no counted calls",
                         (const char *)graph->options->filters[FILTER_CALLERS].include->pdata[0]);
    g_autoptr(Table) table = table_new(&top->screen);
    add_totals(top, hot, table);
    struct call_columns calls = top_add_call_columns(table);
    struct column *paths =
        table_add_column(table, "function and its callers", COLUMN_TEXT, COLUMN_ESSENTIAL);
    struct column *sites = table_add_column(table, "called at", COLUMN_TEXT, KEEP_CALL_SITE);
    for (guint i = 0, callee = 0; i < hot->lines->len; i++) {
        const struct path_line *line = LINE(hot, i);
        callee = line->depth == 0 ? label_at(hot, line, 0) : callee;
        top_add_calls(top, &calls, callee, line->calls, line->total);
        column_add(sites, STYLE_DIM, top_format_place(top, line->called_at, top->screen.width / 4));
    }
    draw(top, hot, true, table, paths);
    top_print_title(top, out, "callers%s", estimate_remark(graph));
    table_print(table, out);
    top_explain_calls(top, &calls, out);
    return true;
}
