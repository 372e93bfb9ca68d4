/* --line-times: the source of the hottest functions, with the time of each line. */
#ifndef ANALYZER_REPORT_LINE_TIMES_H
#define ANALYZER_REPORT_LINE_TIMES_H

#include "analyzer/report/report.h"

report_writer report_write_line_times;

void notice_missing_source(const struct report_options *options, const char *path);

#endif
