#include "analyzer/symbols/text/perf_map.h"

#include "analyzer/base/address_order.h"
#include "analyzer/base/text_file.h"
#include "gmon/base/compare.h"

struct span {
    const char *next, *end;
};

/* One line of the map. A later line has its name later in the text. */
struct entry {
    struct address_range range;
    struct span name;
    /* Whether a later line overlaps it, and if so whether that has the same name. */
    enum { LATEST, REPEATED, REPLACED } fate;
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
    return COMPARE(second->name.next, first->name.next);
}

static bool have_same_name(const struct entry *first, const struct entry *second)
{
    size_t length = (size_t)(first->name.end - first->name.next);
    return length == (size_t)(second->name.end - second->name.next) &&
           memcmp(first->name.next, second->name.next, length) == 0;
}

/* A map has no times, so a sample at a reused address may belong to either use. */
static void add_symbol(struct object *object, const struct entry *entry, bool is_reused)
{
    struct object_symbol symbol = {.name = keep_name(object, entry->name),
                                   .address = entry->range.start,
                                   .size = entry->range.end - entry->range.start,
                                   .is_function = true};
    if (is_reused) {
        g_autofree char *name = g_strconcat(symbol.name, " or earlier code", NULL);
        symbol.name = g_string_chunk_insert(object->strings, name);
    }
    g_array_append_val(object->symbols, symbol);
}

/* Of entries that overlap, only the latest use of an address gets a symbol. */
static void find_latest(struct entry *entries, size_t count)
{
    qsort(entries, count, sizeof *entries, later_first);
    g_autoptr(GTree) taken = g_tree_new(compare_ranges);
    for (struct entry *entry = entries; entry < entries + count; entry++) {
        const struct entry *later = g_tree_lookup(taken, &entry->range);
        entry->fate = !later ? LATEST : have_same_name(entry, later) ? REPEATED : REPLACED;
        if (!later)
            g_tree_insert(taken, &entry->range, entry);
    }
}

static int lower_first(const void *a, const void *b)
{
    return COMPARE(((const struct entry *)a)->range.start, ((const struct entry *)b)->range.start);
}

/* Adds the symbols for a run of overlapping entries. */
static void add_run(struct object *object, struct entry *entries, size_t count)
{
    find_latest(entries, count);
    qsort(entries, count, sizeof *entries, lower_first);
    const struct entry *ahead = entries, *end = entries + count;
    uint64_t replaced_end = 0;
    for (const struct entry *entry = entries; entry < end; entry++) {
        if (entry->fate != LATEST)
            continue;
        for (; ahead < end && ahead->range.start < entry->range.end; ahead++)
            if (ahead->fate == REPLACED)
                replaced_end = MAX(replaced_end, ahead->range.end);
        add_symbol(object, entry, replaced_end > entry->range.start);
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
        add_run(object, entries + first, end - first);
    }
    g_array_append_val(object->code, code);
}
