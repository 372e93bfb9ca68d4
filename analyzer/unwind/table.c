#include "analyzer/unwind/table.h"

#include "analyzer/unwind/rules.h"
#include "gmon/base/compare.h"
#include "gmon/base/file.h"
#include "gmon/format/unwind_table_format.h"

#include <inttypes.h>
#include <stddef.h>

/* A region ends once it has this many rows, which leaves room for those of one more page. */
#define REGION_ROWS (UINT16_MAX - ARCPROF_UNWIND_PAGE)
#define ROW(rows, i) (&g_array_index(rows, struct rule_row, i))
#define SECTION(firmware, i) (&g_array_index((firmware)->sections, struct code_section, i))

struct rule_use {
    uint32_t rule, count;
    bool starts_routine;
};

struct region {
    struct arcprof_unwind_region head; /* without its offsets */
    GByteArray *pages, *rows;
};

struct table_maker {
    const struct firmware *firmware;
    GPtrArray *rows; /* for each section, an array of struct rule_row */
    GArray *rules;   /* struct rule_use, in the order of their numbers */
    /* From a rule to its index in `rules`. The second table is for rows that start a routine. */
    GHashTable *numbers[2];
    GArray *regions; /* struct region */
};

static void put(GByteArray *bytes, uint64_t value, unsigned size)
{
    uint64_t little = GUINT64_TO_LE(value);
    g_byte_array_append(bytes, (const uint8_t *)&little, size);
}

static void find_rows(struct table_maker *maker)
{
    struct cfi *cfi = cfi_open(maker->firmware);
    for (guint s = 0; s < maker->firmware->sections->len; s++) {
        const struct code_section *section = SECTION(maker->firmware, s);
        GArray *rows = g_array_new(false, false, sizeof(struct rule_row));
        for (guint i = 0; i < section->routines->len; i++)
            rules_of_routine(maker->firmware, cfi, section,
                             &g_array_index(section->routines, struct routine, i), rows);
        g_ptr_array_add(maker->rows, rows);
    }
    cfi_close(cfi);
}

static bool any_rule_uses_the_frame_register(const struct table_maker *maker)
{
    for (guint s = 0; s < maker->rows->len; s++)
        for (guint i = 0; i < ((GArray *)maker->rows->pdata[s])->len; i++)
            if (ROW((GArray *)maker->rows->pdata[s], i)->rule & ARCPROF_RULE_FROM_FRAME)
                return true;
    return false;
}

/* Keeps only the bits `mask` of each rule, and drops the rows that then say nothing new. Each
 * function keeps a row, by which the runtime pools its samples, unless it is the profiler's. */
static void simplify_rows(GArray *rows, uint32_t mask)
{
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        struct rule_row row = *ROW(rows, i);
        row.rule &= mask;
        if (kept > 0 && ROW(rows, kept - 1)->start / 2 == row.start / 2)
            kept--;
        if (kept == 0 || ROW(rows, kept - 1)->rule != row.rule ||
            (row.starts_routine && row.rule != ARCPROF_LINK_PROFILER))
            *ROW(rows, kept++) = row;
    }
    g_array_set_size(rows, kept);
}

/* A rule for the start of a routine comes before any other, and then the most used. */
static int in_order_of_numbers(const void *left, const void *right)
{
    const struct rule_use *a = left, *b = right;
    GMON_ORDER_BY(b->starts_routine, a->starts_routine);
    GMON_ORDER_BY(b->count, a->count);
    return COMPARE(a->rule, b->rule);
}

static void count_use(struct table_maker *maker, const struct rule_row *row)
{
    GHashTable *numbers = maker->numbers[row->starts_routine];
    void *number;
    if (!g_hash_table_lookup_extended(numbers, GUINT_TO_POINTER(row->rule), NULL, &number)) {
        number = GUINT_TO_POINTER(maker->rules->len);
        g_hash_table_insert(numbers, GUINT_TO_POINTER(row->rule), number);
        g_array_append_vals(maker->rules, (&(struct rule_use){row->rule, 0, row->starts_routine}),
                            1);
    }
    g_array_index(maker->rules, struct rule_use, GPOINTER_TO_UINT(number)).count++;
}

static void number_rules(struct table_maker *maker)
{
    uint32_t frame_slot = ARCPROF_RULE_SLOT_MASK << ARCPROF_RULE_FRAME_SHIFT;
    uint32_t mask = any_rule_uses_the_frame_register(maker) ? UINT32_MAX : ~frame_slot;
    for (guint s = 0; s < maker->rows->len; s++) {
        GArray *rows = maker->rows->pdata[s];
        simplify_rows(rows, mask);
        for (guint i = 0; i < rows->len; i++)
            count_use(maker, ROW(rows, i));
    }
    g_array_sort(maker->rules, in_order_of_numbers);
    for (guint i = 0; i < maker->rules->len; i++) {
        struct rule_use use = g_array_index(maker->rules, struct rule_use, i);
        g_hash_table_insert(maker->numbers[use.starts_routine], GUINT_TO_POINTER(use.rule),
                            GUINT_TO_POINTER(i));
    }
}

/* Only functions are checked, because tools may patch a vector table or a version number that lies
 * before or after them. */
static void add_checksum(const struct firmware *firmware, const struct code_section *section,
                         struct arcprof_unwind_region *head)
{
    uint64_t from = UINT64_MAX, to = 0;
    for (guint i = 0; section->is_constant && i < section->routines->len; i++) {
        const struct routine *routine = &g_array_index(section->routines, struct routine, i);
        from = routine->is_function ? MIN(from, routine->start) : from;
        to = routine->is_function ? routine->end : to;
    }
    to = MIN(to, head->start + head->size) & ~(uint64_t)3;
    if (from >= to || (from = (MAX(from, head->start) + 3) & ~(uint64_t)3) >= to)
        return;
    head->checked_from = (uint32_t)(from - head->start);
    head->checked_size = (uint32_t)(to - from);
    for (uint64_t address = from; address < to; address += 4)
        if (address - firmware->table_address >= firmware->table_size)
            head->checksum = arcprof_unwind_checksum(
                head->checksum,
                (uint32_t)gmon_load_uint(section->bytes + (address - section->start), 4, false));
}

static void put_row(const struct table_maker *maker, struct region *region, uint64_t start,
                    const struct rule_row *row)
{
    uint32_t number = GPOINTER_TO_UINT(
        g_hash_table_lookup(maker->numbers[row->starts_routine], GUINT_TO_POINTER(row->rule)));
    uint64_t place = (start - region->head.start) % ARCPROF_UNWIND_PAGE / 2;
    put(region->rows, place | (number & 0xFF) << 8, 2);
    if (number >= ARCPROF_UNWIND_ESCAPE)
        put(region->rows, place | (ARCPROF_UNWIND_ESCAPE + (number >> 8)) << 8, 2);
}

/* Adds a region from `start`, an even address at which the row `*next` holds. Advances `*next` to
 * the row that holds at the region's end, and returns that end. */
static uint64_t add_region(struct table_maker *maker, const struct code_section *section,
                           GArray *rows, guint *next, uint64_t start)
{
    struct region region = {{.start = start}, g_byte_array_new(), g_byte_array_new()};
    uint64_t end = start;
    put(region.pages, 0, 2);
    put_row(maker, &region, start, ROW(rows, *next));
    while (end < section->end && region.rows->len / 2 < REGION_ROWS) {
        end = MIN(end + ARCPROF_UNWIND_PAGE, section->end);
        for (; *next + 1 < rows->len && ROW(rows, *next + 1)->start < end; ++*next)
            put_row(maker, &region, ROW(rows, *next + 1)->start, ROW(rows, *next + 1));
        put(region.pages, region.rows->len / 2, 2);
    }
    region.head.size = (uint32_t)(end - start);
    add_checksum(maker->firmware, section, &region.head);
    g_array_append_val(maker->regions, region);
    return end;
}

static int largest_first(const void *left, const void *right)
{
    const struct region *a = left, *b = right;
    return COMPARE(b->head.size, a->head.size);
}

static void find_regions(struct table_maker *maker)
{
    for (guint s = 0; s < maker->rows->len; s++) {
        const struct code_section *section = SECTION(maker->firmware, s);
        GArray *rows = maker->rows->pdata[s];
        guint next = 0;
        for (uint64_t start = rows->len ? ROW(rows, 0)->start & ~(uint64_t)1 : section->end;
             start < section->end;)
            start = add_region(maker, section, rows, &next, start);
    }
    g_array_sort(maker->regions, largest_first); /* The runtime searches them in turn. */
}

static GByteArray *join_parts(const struct table_maker *maker)
{
    GByteArray *table = g_byte_array_new();
    const struct region *regions = (const void *)maker->regions->data;
    size_t rules =
        sizeof(struct arcprof_unwind_header) + maker->regions->len * sizeof regions->head;
    size_t offset = rules + maker->rules->len * sizeof(uint32_t);
    put(table, ARCPROF_UNWIND_MAGIC, 4);
    put(table, maker->firmware->table_size, 4);
    put(table, rules, 4);
    put(table, maker->regions->len, 4);
    put(table, MIN(g_hash_table_size(maker->numbers[true]), ARCPROF_UNWIND_ESCAPE), 4);
    put(table, 0, 4);
    for (guint i = 0; i < maker->regions->len; i++) {
        put(table, regions[i].head.start, 8);
        put(table, regions[i].head.size, 4);
        put(table, offset, 4);
        put(table, offset + regions[i].pages->len, 4);
        put(table, regions[i].head.checked_from, 4);
        put(table, regions[i].head.checked_size, 4);
        put(table, regions[i].head.checksum, 4);
        offset += regions[i].pages->len + regions[i].rows->len;
    }
    for (guint i = 0; i < maker->rules->len; i++)
        put(table, g_array_index(maker->rules, struct rule_use, i).rule, 4);
    for (guint i = 0; i < maker->regions->len; i++) {
        g_byte_array_append(table, regions[i].pages->data, regions[i].pages->len);
        g_byte_array_append(table, regions[i].rows->data, regions[i].rows->len);
    }
    return table;
}

static void clear_region(void *element)
{
    struct region *region = element;
    g_byte_array_unref(region->pages);
    g_byte_array_unref(region->rows);
}

GByteArray *unwind_table_make(const struct firmware *firmware, GError **error)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) rules = g_array_new(false, false, sizeof(struct rule_use));
    g_autoptr(GHashTable) inner_numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) first_numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) regions = g_array_new(false, false, sizeof(struct region));
    g_array_set_clear_func(regions, clear_region);
    struct table_maker maker = {firmware, rows, rules, {inner_numbers, first_numbers}, regions};
    find_rows(&maker);
    number_rules(&maker);
    if (rules->len > ARCPROF_UNWIND_MAX_RULES) {
        gmon_fail(
            error, GMON_ERROR_INPUT,
            "%s has %u kinds of frame, and a table holds at most %u; profile it without stacks",
            firmware->file->path, rules->len, ARCPROF_UNWIND_MAX_RULES);
        return NULL;
    }
    find_regions(&maker);
    return join_parts(&maker);
}

struct patch {
    const struct firmware *firmware;
    const GByteArray *table;
};

static bool write_patched(FILE *out, void *context, GError **error)
{
    (void)error;
    const struct patch *patch = context;
    const struct gmon_cursor *file = &patch->firmware->file->bytes;
    size_t start = patch->firmware->table_offset, end = start + patch->firmware->table_size;
    fwrite(file->data, 1, start, out);
    fwrite(patch->table->data, 1, patch->table->len, out);
    for (size_t i = start + patch->table->len; i < end; i++)
        fputc(0, out);
    fwrite(file->data + end, 1, file->size - end, out);
    return true;
}

bool unwind_table_store(const struct firmware *firmware, const GByteArray *table, GError **error)
{
    if (table->len > firmware->table_size)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s has %" PRIu64 " bytes for an unwind table that needs %u; raise the "
                         "number in ARCPROF_UNWIND_TABLE(), and link again",
                         firmware->file->path, firmware->table_size, table->len);
    return gmon_file_save(firmware->file->path, write_patched, &(struct patch){firmware, table},
                          error);
}
