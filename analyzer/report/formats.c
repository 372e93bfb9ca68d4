#include "analyzer/report/formats.h"

#include "analyzer/base/name_match.h"

const struct report_format report_formats[] = {
    {"text", "gprof's flat profile and call graph", false, false, report_write_text,
     comparison_write_text},
    {"html", "one page with a flame graph, tables and source", false, true, report_write_html,
     comparison_write_html},
    {"json", "everything, for scripts", false, false, report_write_json, comparison_write_json},
    {"pprof", "gzipped profile.proto", true, true, report_write_pprof, NULL},
    {"callgrind", "for KCachegrind", false, true, report_write_callgrind, NULL},
    {"speedscope", "for speedscope", false, true, report_write_speedscope, NULL},
    {"folded", "one stack a line, for flamegraph.pl", false, false, report_write_folded,
     comparison_write_folded},
    {"dot", "the main functions, for Graphviz", false, false, report_write_dot, NULL},
    {0},
};

/* The first that matches counts. A format's own name is an extension too. */
static const struct {
    const char *pattern, *format;
} file_names[] = {
    {"*.speedscope.json", "speedscope"},
    {"*.htm", "html"},
    {"*.pb.gz", "pprof"},
    {"*.pb", "pprof"},
    {"*.pprof.gz", "pprof"},
    {"*.collapsed", "folded"},
    {"*.gv", "dot"},
    {"callgrind.out", "callgrind"},
    {"callgrind.out.*", "callgrind"},
};

/* Whoever asks for one of these does not expect the text report. */
static const char *const foreign_extensions[] = {"svg", "png", "jpg", "jpeg", "gif", "pdf", "ps",
                                                 "csv", "tsv", "xml", "yaml", "gz",  NULL};

const struct report_format *report_format_named(const char *name)
{
    for (const struct report_format *format = report_formats; format->name; format++)
        if (g_ascii_strcasecmp(format->name, name) == 0)
            return format;
    return NULL;
}

const struct report_format *report_format_for_path(const char *path, GError **error)
{
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *name = g_ascii_strdown(base, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(file_names); i++)
        if (text_matches_wildcard(file_names[i].pattern, name))
            return report_format_named(file_names[i].format);
    const char *dot = strrchr(name, '.');
    if (dot && g_strv_contains(foreign_extensions, dot + 1)) {
        gmon_fail(error, GMON_ERROR_USAGE,
                  "%s: there is no %s format; for a picture, write an .html page, or a .dot file "
                  "for Graphviz; for data, .json; or choose with --format",
                  path, dot + 1);
        return NULL;
    }
    const struct report_format *format = dot ? report_format_named(dot + 1) : NULL;
    return format ? format : report_formats;
}
