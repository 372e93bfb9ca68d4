/* Loads text that a user made with other tools. */
#ifndef ANALYZER_BASE_TEXT_FILE_H
#define ANALYZER_BASE_TEXT_FILE_H

#include "gmon/base/error.h"

/* The size of the UTF-8 byte order mark that `text` starts with, or 0 if it has none. */
size_t utf8_mark_size(const char *text, size_t size);

/* A writable copy of the file in `strings`, without a byte order mark; UTF-16 becomes UTF-8. */
char *text_file_load(const char *path, GStringChunk *strings, GError **error);

#endif
