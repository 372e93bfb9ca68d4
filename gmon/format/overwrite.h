/* Which existing files a new profile may replace. The analyzer and the Linux runtime share this
 * rule, so that a slip such as `-o app` never costs a program. Freestanding. */
#ifndef GMON_OVERWRITE_H
#define GMON_OVERWRITE_H

#include "gmon/format/arena_format.h"
#include "gmon/format/gmon_format.h"

#include <stddef.h>

/* A file is judged by its head, which is this many of its first bytes, or all if it has fewer. */
#define GMON_HEAD_SIZE 256

enum gmon_content {
    GMON_CONTENT_EMPTY,
    GMON_CONTENT_PROFILE,    /* a tagged gmon.out, a live file or a .gcda file */
    GMON_CONTENT_EXECUTABLE, /* or a library or an object file */
    GMON_CONTENT_SCRIPT,
    GMON_CONTENT_GZIP,
    GMON_CONTENT_TEXT,
    GMON_CONTENT_BINARY, /* of any other kind */
};

static inline bool gmon_head_starts_with(const uint8_t *head, size_t size, const char *prefix)
{
    size_t i = 0;
    while (prefix[i] && i < size && head[i] == (uint8_t)prefix[i])
        i++;
    return !prefix[i];
}

static inline enum gmon_content gmon_content_of(const uint8_t *head, size_t size)
{
    static const struct {
        char magic[9];
        bool may_start_text; /* so it counts only if the head holds a NUL */
        enum gmon_content content;
    } signatures[] = {
        {GMON_MAGIC, true, GMON_CONTENT_PROFILE},
        {ARCPROF_ARENA_MAGIC, false, GMON_CONTENT_PROFILE},
        {"gcda", true, GMON_CONTENT_PROFILE},
        {"adcg", true, GMON_CONTENT_PROFILE},
        {"\177ELF", false, GMON_CONTENT_EXECUTABLE},
        {"!<arch>\n", false, GMON_CONTENT_EXECUTABLE},
        {"!<thin>\n", false, GMON_CONTENT_EXECUTABLE},
        {"MZ", true, GMON_CONTENT_EXECUTABLE},
        {"\317\372\355\376", false, GMON_CONTENT_EXECUTABLE}, /* Mach-O */
        {"#!", false, GMON_CONTENT_SCRIPT},
        {"\037\213", false, GMON_CONTENT_GZIP},
    };
    bool is_text = true;
    for (size_t i = 0; i < size; i++)
        is_text &= head[i] != 0;
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++)
        if (gmon_head_starts_with(head, size, signatures[i].magic) &&
            !(is_text && signatures[i].may_start_text))
            return signatures[i].content;
    return size == 0 ? GMON_CONTENT_EMPTY : is_text ? GMON_CONTENT_TEXT : GMON_CONTENT_BINARY;
}

/* True if the last part of `path` starts with gmon.out, gmon.sum or mon.out, or ends in .gcda. */
static inline bool gmon_has_profile_name(const char *path)
{
    const uint8_t *name = (const uint8_t *)path, *end = name;
    for (; *end; end++)
        if (*end == '/')
            name = end + 1;
    size_t size = (size_t)(end - name);
    return gmon_head_starts_with(name, size, "gmon.out") ||
           gmon_head_starts_with(name, size, "gmon.sum") ||
           gmon_head_starts_with(name, size, "mon.out") ||
           (size >= 5 && gmon_head_starts_with(end - 5, 5, ".gcda"));
}

/* `head` is that of the regular file at `path`. A file with one of the usual names of a profile may
 * be damaged, or have a layout without a magic number, so it is kept only if it is a program. */
static inline bool gmon_profile_may_replace(const char *path, const uint8_t *head, size_t size)
{
    enum gmon_content content = gmon_content_of(head, size);
    return content == GMON_CONTENT_EMPTY || content == GMON_CONTENT_PROFILE ||
           (content != GMON_CONTENT_EXECUTABLE && content != GMON_CONTENT_SCRIPT &&
            gmon_has_profile_name(path));
}

#endif
