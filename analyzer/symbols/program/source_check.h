#ifndef ANALYZER_SYMBOLS_SOURCE_CHECK_H
#define ANALYZER_SYMBOLS_SOURCE_CHECK_H

#include "analyzer/symbols/image.h"

/* The fields are the arguments of program_check_source(). */
struct source_text {
    const char *recorded_path, *found_path;
    const char *text;
    size_t size;
};

/* Does the work of program_check_source(). `image` is NULL if the module's file is not at hand. */
void source_check(const struct source_text *source, struct image *image, const struct gmon_run *run,
                  GPtrArray *notices);

#endif
