#include "analyzer/report/source_file.h"

#include "analyzer/base/base_name.h"

#include <string.h>

/* Sets `found` to a copy of `path` if that can be mapped. */
static GMappedFile *map(const char *path, char **found)
{
    GMappedFile *mapping =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    if (mapping)
        *found = g_strdup(path);
    return mapping;
}

static GMappedFile *find(const char *path, GPtrArray *directories, char **found)
{
    GMappedFile *mapping = map(path, found);
    g_autofree char *portable = g_strdelimit(g_strdup(path), PATH_SEPARATORS, '/');
    for (const char *tail = portable; tail && !mapping; tail = strchr(tail + 1, '/')) {
        for (guint i = 0; directories && i < directories->len && !mapping; i++) {
            g_autofree char *candidate = g_build_filename(directories->pdata[i], tail, NULL);
            mapping = map(candidate, found);
        }
    }
    return mapping ? mapping : map(base_name(path), found);
}

struct source_file *source_file_open(const struct module *module, const char *path,
                                     GPtrArray *directories)
{
    g_autofree char *found = NULL;
    GMappedFile *mapping = *path ? find(path, directories, &found) : NULL;
    if (!mapping)
        return NULL;
    size_t size = g_mapped_file_get_length(mapping);
    const char *next = size ? g_mapped_file_get_contents(mapping) : "", *end = next + size;
    module_check_source(module, path, found, next, size);
    GArray *starts = g_array_new(FALSE, FALSE, sizeof next);
    g_array_append_val(starts, next);
    while (next < end) {
        const char *newline = memchr(next, '\n', (size_t)(end - next));
        next = newline ? newline + 1 : end;
        g_array_append_val(starts, next);
    }
    struct source_file *file = g_new(struct source_file, 1);
    file->line_count = starts->len - 1;
    file->starts = (const char **)(void *)g_array_free(starts, FALSE);
    file->mapping = mapping;
    return file;
}

void source_file_close(struct source_file *file)
{
    if (!file)
        return;
    g_mapped_file_unref(file->mapping);
    g_free(file->starts);
    g_free(file);
}

const char *source_file_line(const struct source_file *file, uint32_t number, size_t *length)
{
    *length = 0;
    if (number == 0 || number > file->line_count)
        return "";
    const char *start = file->starts[number - 1], *end = file->starts[number];
    while (end > start && (end[-1] == '\n' || end[-1] == '\r'))
        end--;
    *length = (size_t)(end - start);
    return start;
}

char *source_file_trimmed_line(const struct source_file *file, uint32_t number)
{
    size_t length;
    const char *start = source_file_line(file, number, &length);
    char *text = g_strndup(start, length);
    return g_strstrip(g_strdelimit(text, "\t", ' '));
}

static void close_cached(void *file)
{
    source_file_close(file);
}

GHashTable *source_cache_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, close_cached);
}

const struct source_file *source_cache_open(GHashTable *cache, const struct module *module,
                                            const char *path, GPtrArray *directories)
{
    void *file;
    if (!g_hash_table_lookup_extended(cache, path, NULL, &file)) {
        file = source_file_open(module, path, directories);
        g_hash_table_insert(cache, (char *)path, file);
    }
    return file;
}

void source_file_notice_missing(GPtrArray *notices, const char *path)
{
    gmon_notice(notices, "could not find the source file %s; name its folder with -I", path);
}
