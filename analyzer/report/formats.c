/* PLACEHOLDER */
#include "analyzer/report/formats.h"

const struct report_format report_formats[] = {
    {"text", "gprof's flat profile and call graph", false, report_write_text},
    {0},
};

const struct report_format *report_format_named(const char *name)
{
    return strcmp(name, "text") == 0 ? report_formats : NULL;
}

const struct report_format *report_format_for_path(const char *path)
{
    (void)path;
    return report_formats;
}
