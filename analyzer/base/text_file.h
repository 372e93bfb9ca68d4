/* Loads text that a user made with other tools. */
#ifndef ANALYZER_BASE_TEXT_FILE_H
#define ANALYZER_BASE_TEXT_FILE_H

#include "gmon/base/error.h"

/* A writable copy of the file in `strings`, without a byte order mark; UTF-16 becomes UTF-8. */
char *text_file_load(const char *path, GStringChunk *strings, GError **error);

#endif
