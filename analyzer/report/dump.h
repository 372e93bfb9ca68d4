#ifndef ANALYZER_REPORT_DUMP_H
#define ANALYZER_REPORT_DUMP_H

#include "gmon/model/profile.h"

#include <stdio.h>

/* Lists a profile, one record a line: a keyword, then NAME=VALUE fields. */
void report_write_dump(const struct gmon_profile *profile, const char *path, FILE *out);

#endif
