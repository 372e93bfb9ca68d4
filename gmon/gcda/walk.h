/* Finds the .gcda files in a folder and below it, following symbolic links. */
#ifndef GMON_GCDA_WALK_H
#define GMON_GCDA_WALK_H

#include "gmon/base/error.h"

/* The strings last until the visitor returns. */
struct gcda_found {
    int folder; /* open */
    const char *name;
    const char *path;
    const char *relative_path; /* from the root */
};

typedef bool gcda_visitor(const struct gcda_found *file, void *context, GError **error);

/* Visits the files in no fixed order, and stops at the first failure. */
bool gcda_walk(const char *root, gcda_visitor *visit, void *context, GError **error);

#endif
