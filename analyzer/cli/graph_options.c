#include "analyzer/cli/graph_options.h"

#include <demangle.h>

bool is_graph_option(int option)
{
    return (option >= OPTION_CLONES && option <= OPTION_NO_DEMANGLE) ||
           (option < 128 && g_ascii_isalpha(option) && strchr(GRAPH_SHORT_OPTIONS, option));
}

void add_to_list(GPtrArray **list, char *argument)
{
    if (!*list)
        *list = g_ptr_array_new();
    g_ptr_array_add(*list, argument);
}

static bool set_grouping(struct graph_options *graph, const char *name, GError **error)
{
    static const char *const names[] = {
        [GROUP_BY_THREAD] = "thread", [GROUP_BY_PROCESS] = "process", [GROUP_BY_MODULE] = "module"};
    for (unsigned grouping = GROUP_BY_THREAD; grouping < G_N_ELEMENTS(names); grouping++) {
        if (g_ascii_strcasecmp(name, names[grouping]) == 0) {
            graph->grouping = grouping;
            return true;
        }
    }
    return gmon_fail(error, GMON_ERROR_USAGE, "--by needs thread, process or module, not '%s'",
                     name);
}

static bool set_style(struct graph_options *graph, const char *style, GError **error)
{
    graph->raw_names = false;
    graph->demangle_style = style;
    return !style || cplus_demangle_name_to_style(style) != unknown_demangling ||
           gmon_fail(error, GMON_ERROR_USAGE,
                     "unknown demangling style '%s': use auto, gnu-v3, rust, dlang, gnat or java",
                     style);
}

static bool set_directory(const char **directory, const char *path, GError **error)
{
    *directory = path;
    return g_file_test(path, G_FILE_TEST_IS_DIR) ||
           gmon_fail(error, GMON_ERROR_USAGE, "%s: no such directory", path);
}

static void add_symspec(struct symspec_lists *filters, int option, char *symspec)
{
    if (strchr("fF", option))
        add_to_list(&filters[FILTER_GRAPH].include, symspec);
    if (strchr("eE", option))
        add_to_list(&filters[FILTER_GRAPH].exclude, symspec);
    if (strchr("nF", option))
        add_to_list(&filters[FILTER_TIME].include, symspec);
    if (strchr("NE", option))
        add_to_list(&filters[FILTER_TIME].exclude, symspec);
    if (option == 'k')
        add_to_list(&filters[FILTER_ARCS].exclude, symspec);
}

bool set_graph_option(struct graph_options *graph, struct inputs *inputs, int option,
                      char *argument, GError **error)
{
    struct image_options *images = &inputs->image_options;
    switch (option) {
    case 'a':
        return images->no_static = true;
    case 'D':
        return images->functions_only = true;
    case 'c':
        return graph->static_calls = true;
    case 'l':
        return graph->by_line = true;
    case OPTION_CLONES:
        return graph->clones_apart = true;
    case OPTION_INLINES:
        return graph->inlines = true;
    case OPTION_NO_DEMANGLE:
        return graph->raw_names = true;
    case OPTION_DEMANGLE:
        return set_style(graph, argument, error);
    case OPTION_DEBUG_DIR:
        return set_directory(&images->debug_directory, argument, error);
    case OPTION_SYSROOT:
        return set_directory(&images->sysroot, argument, error);
    case OPTION_BY:
        inputs->processes_apart |= g_ascii_strcasecmp(argument, "process") == 0;
        inputs->threads_apart |= g_ascii_strcasecmp(argument, "thread") == 0;
        return set_grouping(graph, argument, error);
    case OPTION_PROCESS:
        add_to_list(&graph->processes, argument);
        return inputs->processes_apart = true;
    case OPTION_THREAD:
        add_to_list(&graph->threads, argument);
        return inputs->threads_apart = true;
    case OPTION_MODULE:
        add_to_list(&graph->modules, argument);
        return true;
    default:
        add_symspec(graph->filters, option, argument);
        return true;
    }
}

void graph_options_clear(struct graph_options *graph)
{
    for (size_t i = 0; i < FILTER_KINDS; i++) {
        g_clear_pointer(&graph->filters[i].include, g_ptr_array_unref);
        g_clear_pointer(&graph->filters[i].exclude, g_ptr_array_unref);
    }
    g_clear_pointer(&graph->threads, g_ptr_array_unref);
    g_clear_pointer(&graph->processes, g_ptr_array_unref);
    g_clear_pointer(&graph->modules, g_ptr_array_unref);
}
