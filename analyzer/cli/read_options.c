#include "analyzer/cli/read_options.h"

/* The choices are in the order of the enum. As in gprof, only the first character counts. */
static bool set_format(void *target, const struct cli_setting *setting, GError **error)
{
    g_auto(GStrv) choices = cli_choices(setting->option);
    for (unsigned format = GMON_READ_AUTO; choices[format]; format++) {
        if (setting->argument[0] == choices[format][0]) {
            *(enum gmon_read_format *)target = format;
            return true;
        }
    }
    g_autofree char *list = g_strjoinv(", ", choices);
    return gmon_fail(error, GMON_ERROR_USAGE, "unknown file format '%s': use one of %s",
                     setting->argument, list);
}

static bool set_positive(void *target, const struct cli_setting *setting, GError **error)
{
    uint64_t number = 0;
    bool parsed = cli_parse_uint(setting, 1, UINT32_MAX, &number, error);
    *(uint32_t *)target = (uint32_t)number;
    return parsed;
}

const struct cli_option read_options[] = {
    {'O', "file-format", "auto|magic|bsd|4.4bsd|prof", "prof is for a mon.out", .set = set_format,
     .offset = offsetof(struct gmon_read_options, format)},
    {0, "mon-variant", "v7|v9|sysv|coherent286|coherent386", "the layout of a mon.out",
     CLI_FIELD(struct gmon_read_options, mon_variant)},
    {0, "rate", "HZ", "samples per second, for a file that states none", .set = set_positive,
     .offset = offsetof(struct gmon_read_options, rate)},
    {0, "dump", "N", "the Nth dump of a console log, not the last whole one", .set = set_positive,
     .offset = offsetof(struct gmon_read_options, dump)},
    {0},
};
