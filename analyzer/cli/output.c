#include "analyzer/cli/output.h"

#include "analyzer/cli/cli.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_input(const struct cli_call *call, const char *path)
{
    struct stat output, input;
    if (strcmp(path, "-") == 0 || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return false;
    for (guint i = 0; i < call->input_paths->len; i++)
        if (stat(call->input_paths->pdata[i], &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return true;
    return false;
}

bool output_check_report(const struct cli_call *call, const char *path, GError **error)
{
    if (is_input(call, path))
        return gmon_fail(error, GMON_ERROR_USAGE,
                         "%s is one of the inputs; give --output another name", path);
    return gmon_output_check(path, GMON_OUTPUT_REPORT, error);
}

struct filling {
    gmon_file_filler *fill;
    void *context;
};

/* A progress line would be mixed into a report that goes to the terminal. */
static bool fill_with_progress(FILE *out, void *context, GError **error)
{
    const struct filling *filling = context;
    cli_progress(isatty(fileno(out)) ? NULL : "writing the report");
    return filling->fill(out, filling->context, error);
}

bool output_write_report(const struct cli_call *call, const char *path, gmon_file_filler *fill,
                         void *context, GError **error)
{
    return output_check_report(call, path, error) &&
           gmon_file_save(path, fill_with_progress, &(struct filling){fill, context}, error);
}
