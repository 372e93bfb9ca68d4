/* What the fuzz targets share. A parser's output is followed all the way into the reports. */
#ifndef TEST_FUZZ_FUZZ_H
#define TEST_FUZZ_FUZZ_H

#include "analyzer/report/report.h"
#include "analyzer/symbols/program.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file with these bytes, until the next call. */
const char *fuzz_file(const uint8_t *data, size_t size);

/* A small executable with debug information; NULL if `listing`, an nm text or NULL, is refused. */
struct image *fuzz_subject(const char *listing);

/* Options for the graph, which vary with `choice`. */
struct graph_options fuzz_graph_options(size_t choice);

/* Writes every format, and closes the image. */
void fuzz_reports(struct image *image, const struct gmon_profile *profile,
                  const struct graph_options *options);

/* The same, for a sample in each of the image's first symbols and calls from each to the next. */
void fuzz_image(struct image *image, const struct graph_options *options);

#endif
