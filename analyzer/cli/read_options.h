/* The options of every command that reads a profile. */
#ifndef ANALYZER_CLI_READ_OPTIONS_H
#define ANALYZER_CLI_READ_OPTIONS_H

#include "gmon/read/read.h"

#include <getopt.h>

enum { OPTION_RATE = 0x1000, OPTION_MON_VARIANT, OPTION_DUMP, OPTION_FILE_FORMAT };

/* Rows for a command's table of long options, and the lines for its help. */
/* clang-format off */
#define READ_LONG_OPTIONS \
    {"rate", required_argument, NULL, OPTION_RATE}, \
    {"mon-variant", required_argument, NULL, OPTION_MON_VARIANT}, \
    {"dump", required_argument, NULL, OPTION_DUMP}, \
    {"file-format", required_argument, NULL, OPTION_FILE_FORMAT}
#define READ_OPTIONS_HELP \
    "  --file-format=NAME   auto, magic, bsd, 4.4bsd or prof (mon.out)\n" \
    "  --mon-variant=NAME   v7, v9, sysv, coherent286 or coherent386\n" \
    "  --rate=HZ            samples per second, for a file that states none\n" \
    "  --dump=N             the Nth dump of a console log, not the last whole one\n"
/* clang-format on */

static inline bool is_read_option(int option)
{
    return option >= OPTION_RATE && option <= OPTION_FILE_FORMAT;
}

/* Borrows `argument`. The error is a GMON_ERROR_USAGE. */
bool set_read_option(struct gmon_read_options *options, int option, const char *argument,
                     GError **error);

#endif
