#include "analyzer/base/text_file.h"

#include "gmon/base/file.h"

#include <string.h>

static bool starts_with(const char *data, size_t size, const char *mark)
{
    return size >= strlen(mark) && memcmp(data, mark, strlen(mark)) == 0;
}

size_t utf8_mark_size(const char *text, size_t size)
{
    return starts_with(text, size, "\xef\xbb\xbf") ? 3 : 0;
}

char *text_file_load(const char *path, GStringChunk *strings, GError **error)
{
    g_auto(GmonFile) file = {0};
    if (!gmon_file_load(&file, path, NULL, error))
        return NULL;
    size_t size = file.size;
    const char *data = (const char *)file.data;
    if (starts_with(data, size, "\xff\xfe") || starts_with(data, size, "\xfe\xff")) {
        g_autofree char *text = g_convert(data, (gssize)size, "UTF-8", "UTF-16", NULL, NULL, error);
        g_prefix_error(error, "%s: ", path);
        return text ? g_string_chunk_insert(strings, text) : NULL;
    }
    size_t mark = utf8_mark_size(data, size);
    return g_string_chunk_insert_len(strings, size ? data + mark : "", (gssize)(size - mark));
}
