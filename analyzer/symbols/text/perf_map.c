#include "analyzer/symbols/text/perf_map.h"

#include "analyzer/base/address_order.h"
#include "analyzer/base/text_file.h"

struct span {
    const char *next, *end;
};

/* One line of the map. A later line has its name later in the text. */
struct entry {
    struct address_range range;
    struct span name;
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
static int compare_ranges(const void *a, const void *b)
{
    const struct address_range *first = a, *second = b;
    return (first->start >= second->end) - (first->end <= second->start);
}

static int later_first(const void *a, const void *b)
{
    const struct entry *first = a, *second = b;
    return (first->name.next < second->name.next) - (first->name.next > second->name.next);
}

static void add_symbol(struct object *object, const struct entry *entry)
{
    struct object_symbol symbol = {.name = keep_name(object, entry->name),
                                   .address = entry->range.start,
                                   .size = entry->range.end - entry->range.start,
                                   .is_function = true};
    g_array_append_val(object->symbols, symbol);
}

/* Of entries that overlap, the latest use of an address wins. */
static void add_latest(struct object *object, struct entry *entries, size_t count)
{
    qsort(entries, count, sizeof *entries, later_first);
    g_autoptr(GTree) taken = g_tree_new(compare_ranges);
    for (struct entry *entry = entries; entry < entries + count; entry++) {
        if (g_tree_lookup(taken, &entry->range))
            continue;
        g_tree_insert(taken, &entry->range, entry);
        add_symbol(object, entry);
    }
}

static GArray *read_entries(const char *text, const char *end)
{
    GArray *entries = g_array_new(false, false, sizeof(struct entry));
    while (text < end) {
        struct entry entry = {.name = {text, text}};
        while (entry.name.end < end && *entry.name.end != '\n' && *entry.name.end != '\r')
            entry.name.end++;
        text = entry.name.end + (entry.name.end < end);
        if (parse_line(&entry.name, &entry.range))
            g_array_append_val(entries, entry);
    }
    return entries;
}

void perf_map_read(struct object *object, const char *text, size_t size)
{
    g_autoptr(GArray) sorted = read_entries(text + utf8_mark_size(text, size), text + size);
    if (sorted->len == 0)
        return;
    address_sort(sorted);
    struct entry *entries = &g_array_index(sorted, struct entry, 0);
    struct code_range code = {.start = entries[0].range.start};
    /* Each pass takes one run of overlapping entries. Such runs are short, however long the map. */
    for (guint first = 0, end = 0; first < sorted->len; first = end) {
        do {
            code.end = MAX(code.end, entries[end].range.end);
            end++;
        } while (end < sorted->len && entries[end].range.start < code.end);
        add_latest(object, entries + first, end - first);
    }
    g_array_append_val(object->code, code);
}
