/* The options of every command that reads a profile. */
#ifndef ANALYZER_CLI_READ_OPTIONS_H
#define ANALYZER_CLI_READ_OPTIONS_H

#include "analyzer/cli/options.h"
#include "gmon/read/read.h"

/* They set a struct gmon_read_options. */
extern const struct cli_option read_options[];

#endif
