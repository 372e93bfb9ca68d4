#include "analyzer/symbols/text/perf_map.h"

struct span {
    const char *next, *end;
};

static void skip_blanks(struct span *line)
{
    while (line->next < line->end && g_ascii_isspace(*line->next))
        line->next++;
}

/* Reads a number, with or without "0x", that a blank follows. */
static bool read_hex(struct span *line, uint64_t *value)
{
    skip_blanks(line);
    if (line->end - line->next > 2 && g_ascii_strncasecmp(line->next, "0x", 2) == 0)
        line->next += 2;
    const char *start = line->next;
    for (*value = 0; line->next < line->end && g_ascii_isxdigit(*line->next); line->next++) {
        if (*value >> 60)
            return false;
        *value = *value << 4 | (unsigned)g_ascii_xdigit_value(*line->next);
    }
    return line->next > start && line->next < line->end && g_ascii_isspace(*line->next);
}

/* Leaves the name in `line`. */
static bool parse_line(struct span *line, struct address_range *range)
{
    uint64_t size;
    if (!read_hex(line, &range->start) || !read_hex(line, &size))
        return false;
    range->end = range->start + size;
    skip_blanks(line);
    while (line->end > line->next && g_ascii_isspace(line->end[-1]))
        line->end--;
    return range->start < range->end && range->end < UINT64_MAX && line->next < line->end;
}

static const char *keep_name(struct object *object, struct span name)
{
    size_t length = MIN((size_t)(name.end - name.next), PERF_MAP_MAX_NAME);
    char *copy = g_string_chunk_insert_len(object->strings, name.next, (gssize)length);
    for (size_t i = 0; i < length; i++)
        if (g_ascii_iscntrl(copy[i]))
            copy[i] = '?';
    return copy;
}

/* Ranges that overlap compare as equal. */
static int compare_ranges(const void *a, const void *b, void *unused)
{
    (void)unused;
    const struct address_range *first = a, *second = b;
    return (first->start >= second->end) - (first->end <= second->start);
}

static void add_symbol(struct object *object, struct address_range range, struct span name)
{
    struct object_symbol symbol = {.name = keep_name(object, name),
                                   .address = range.start,
                                   .size = range.end - range.start,
                                   .is_function = true};
    g_array_append_val(object->symbols, symbol);
}

void perf_map_read(struct object *object, const char *text, size_t size)
{
    g_autoptr(GTree) taken = g_tree_new_full(compare_ranges, NULL, g_free, NULL);
    struct code_range code = {.start = UINT64_MAX};
    size_t first = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    /* The last line comes first, because the latest use of an address wins. */
    for (size_t end = size; end > first;) {
        size_t start = end;
        while (start > first && text[start - 1] != '\n' && text[start - 1] != '\r')
            start--;
        struct span line = {text + start, text + end};
        end = start - (start > first);
        struct address_range range;
        if (!parse_line(&line, &range) || g_tree_lookup_extended(taken, &range, NULL, NULL))
            continue;
        g_tree_insert(taken, g_memdup2(&range, sizeof range), NULL);
        add_symbol(object, range, line);
        code.start = MIN(code.start, range.start);
        code.end = MAX(code.end, range.end);
    }
    if (code.start < code.end)
        g_array_append_val(object->code, code);
}
