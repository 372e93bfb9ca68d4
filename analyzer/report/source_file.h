/* The text of the source files that debug information names. */
#ifndef ANALYZER_REPORT_SOURCE_FILE_H
#define ANALYZER_REPORT_SOURCE_FILE_H

#include "analyzer/resolve/module/module.h"

struct source_file {
    uint32_t line_count;
    const char **starts; /* of each line, and of what would come after the last */
    GMappedFile *mapping;
};

/* Tries `path`, then its tails, from the longest down to the base name, in each of `directories`
 * (which may be NULL), then the base name in the current directory. Returns NULL if it is
 * nowhere. `path` is a source of `module`, which gives a notice if the file has been edited. */
struct source_file *source_file_open(const struct module *module, const char *path,
                                     GPtrArray *directories);
void source_file_close(struct source_file *file);
typedef struct source_file SourceFile; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceFile, source_file_close)

void source_file_notice_missing(GPtrArray *notices, const char *path);

/* Line `number`, from 1, without its line ending and not NUL-terminated. Empty past the end. */
const char *source_file_line(const struct source_file *file, uint32_t number, size_t *length);
/* The same line as a new string to stand beside other text: no indentation, and no tabs. */
char *source_file_trimmed_line(const struct source_file *file, uint32_t number);

/* Opens each source file once. Its keys are the paths that modules return, compared as pointers. */
GHashTable *source_cache_new(void);
/* Like source_file_open(), but the cache owns the result. */
const struct source_file *source_cache_open(GHashTable *cache, const struct module *module,
                                            const char *path, GPtrArray *directories);

#endif
