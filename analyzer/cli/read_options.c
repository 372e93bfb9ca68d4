#include "analyzer/cli/read_options.h"

#include "analyzer/cli/cli.h"

/* As in gprof, only the first character counts. */
static bool set_format(struct gmon_read_options *options, const char *name, GError **error)
{
    static const char initials[] = {
        [GMON_READ_AUTO] = 'a',  [GMON_READ_TAGGED] = 'm', [GMON_READ_BSD] = 'b',
        [GMON_READ_BSD44] = '4', [GMON_READ_MON] = 'p',
    };
    for (unsigned format = 0; format < sizeof initials; format++) {
        if (name[0] == initials[format]) {
            options->format = format;
            return true;
        }
    }
    return gmon_fail(error, GMON_ERROR_USAGE,
                     "unknown file format '%s': use auto, magic, bsd, 4.4bsd or prof", name);
}

bool set_read_option(struct gmon_read_options *options, int option, const char *argument,
                     GError **error)
{
    if (option == OPTION_FILE_FORMAT)
        return set_format(options, argument, error);
    if (option == OPTION_MON_VARIANT) {
        options->mon_variant = argument;
        return true;
    }
    uint64_t number;
    if (!cli_parse_uint(option == OPTION_RATE ? "--rate" : "--dump", argument, 1, UINT32_MAX,
                        &number, error))
        return false;
    *(option == OPTION_RATE ? &options->rate : &options->dump) = (uint32_t)number;
    return true;
}
