#include "analyzer/report/export/html_source.h"

#include "analyzer/base/sort.h"
#include "analyzer/report/source_file.h"

#define CONTEXT_LINES 5 /* as in page/source.js */
#define MAX_LINE_SIZE 240
#define MAX_SOURCE_SIZE (16 << 20)

static uint64_t file_then_line(const void *lines, uint32_t index)
{
    const struct used_line *used = (const struct used_line *)lines + index;
    return (uint64_t)used->file << 32 | used->line;
}

static void write_line(struct json_writer *json, const struct source_file *source, uint32_t line)
{
    size_t size;
    const char *start = source_file_line(source, line, &size);
    char text[MAX_LINE_SIZE + 1];
    size = MIN(size, MAX_LINE_SIZE);
    memcpy(text, start, size);
    text[size] = '\0';
    json_string(json, NULL, text);
}

/* Writes the run of lines around the first of `order`, up to where the context of the others no
 * longer joins it, or the output reaches `limit`. Returns how many of them it covers. */
static uint32_t write_excerpt(struct json_writer *json, const struct source_file *source,
                              const struct used_line *lines, const uint32_t *order, uint32_t count,
                              uint64_t limit)
{
    struct used_line first = lines[order[0]];
    if (!source || first.line > source->line_count)
        return 1;
    uint32_t next = MAX(first.line, CONTEXT_LINES + 1) - CONTEXT_LINES, covered = 0;
    json_open_row(json);
    json_uint(json, "file", first.file);
    json_uint(json, "line", next);
    json_open(json, "texts", '[');
    for (; covered < count && text_position(json->out) < limit; covered++) {
        struct used_line at = lines[order[covered]];
        if (at.file != first.file || at.line > next + CONTEXT_LINES)
            break;
        while (next <= MIN(at.line + CONTEXT_LINES, source->line_count))
            write_line(json, source, next++);
    }
    json_close(json, ']');
    json_close_row(json);
    return covered;
}

void html_write_source(struct json_writer *json, const struct file_table *files, const GArray *used,
                       const struct report_options *options)
{
    const struct used_line *lines = (void *)used->data;
    uint32_t count = used->len, file = GMON_NONE;
    g_autofree uint32_t *order = sorted_indexes(count, file_then_line, lines);

    g_autoptr(SourceFile) source = NULL;
    uint64_t limit = text_position(json->out) + MAX_SOURCE_SIZE;
    json_open(json, "source", '[');
    for (uint32_t i = 0; i < count && text_position(json->out) < limit;) {
        if (lines[order[i]].file != file) {
            file = lines[order[i]].file;
            source_file_close(source);
            source = source_file_open(lines[order[i]].module, files->paths->pdata[file],
                                      options->source_directories);
        }
        i += write_excerpt(json, source, lines, order + i, count - i, limit);
    }
    json_close(json, ']');
    if (text_position(json->out) >= limit)
        gmon_notice(options->notices, "the page holds only the first %d MiB of source lines",
                    MAX_SOURCE_SIZE >> 20);
}
