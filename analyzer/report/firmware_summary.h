/* The parts of the summary that only firmware has. Each function appends newly allocated lines. */
#ifndef ANALYZER_REPORT_FIRMWARE_SUMMARY_H
#define ANALYZER_REPORT_FIRMWARE_SUMMARY_H

#include "analyzer/graph/graph.h"

/* Says which samples may be biased, and what to do about it. */
void summarize_firmware_bias(const struct graph *graph, GPtrArray *lines);

/* Says why stacks are missing or cut, and how deep each stack was. */
void summarize_firmware_stacks(const struct graph *graph, GPtrArray *lines);

#endif
