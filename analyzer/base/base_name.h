#ifndef ANALYZER_BASE_BASE_NAME_H
#define ANALYZER_BASE_BASE_NAME_H

#include <string.h>

/* A program may have been built on Windows. */
#define PATH_SEPARATORS "/\\"

/* The last part of a path that a profile or debug information records. */
static inline const char *base_name(const char *path)
{
    for (const char *separator; (separator = strpbrk(path, PATH_SEPARATORS));)
        path = separator + 1;
    return path;
}

#endif
