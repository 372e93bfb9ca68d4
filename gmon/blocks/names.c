/* FUNCTIONS, LINES, INLINED_CALLS, TAIL_CALLS and CODE_RANGES blocks: the sets of stored names.
 *
 * Each is a table whose entries are the columns of its set, in order and without padding. An
 * address has 8 bytes. A module, a number and a string's number have 4; string 0 is NULL. */
#include "gmon/blocks/block_types.h"
#include "gmon/blocks/decoder.h"
#include "gmon/blocks/encoder.h"
#include "gmon/blocks/merger.h"

/* Room for a row of any set. */
union name_row {
    struct gmon_function function;
    struct gmon_line line;
    struct gmon_inlined_call inlined_call;
    struct gmon_tail_call tail_call;
    struct gmon_code_range code_range;
};

/* `block_type` must be that of a set. */
static const struct gmon_name_set *set_of(unsigned block_type)
{
    const struct gmon_name_set *set = gmon_name_sets;
    while (set->block_type != block_type)
        set++;
    return set;
}

static size_t column_size(const struct gmon_column *column)
{
    return column->kind == GMON_COLUMN_ADDRESS ? 8 : 4;
}

static size_t entry_size(const struct gmon_name_set *set)
{
    size_t size = 0;
    for (size_t i = 0; i < set->column_count; i++)
        size += column_size(&set->columns[i]);
    return size;
}

static size_t least_entry_size(const struct gmon_table *table)
{
    return entry_size(set_of(table->type));
}

/* False if `value` refers to a module or string that the file lacks. */
static bool decode_column(const struct gmon_decoder *decoder, const struct gmon_column *column,
                          uint64_t value, void *row)
{
    switch (column->kind) {
    case GMON_COLUMN_MODULE:
        GMON_NUMBER_IN(row, column) = gmon_decoder_module(decoder, value);
        return GMON_NUMBER_IN(row, column) < GMON_MODULE_UNKNOWN;
    case GMON_COLUMN_NUMBER:
        GMON_NUMBER_IN(row, column) = (uint32_t)value;
        return true;
    case GMON_COLUMN_ADDRESS:
        GMON_ADDRESS_IN(row, column) = value;
        return true;
    case GMON_COLUMN_TEXT:
        if (value > decoder->strings->len)
            return false;
        GMON_TEXT_IN(row, column) = value ? decoder->strings->pdata[value - 1] : NULL;
        return value || !column->is_required;
    }
    return false;
}

static bool decode_row(const struct gmon_decoder *decoder, const struct gmon_name_set *set,
                       const struct gmon_table *table, size_t entry, void *row)
{
    size_t offset = 0;
    for (size_t i = 0; i < set->column_count; i++) {
        size_t size = column_size(&set->columns[i]);
        if (!decode_column(decoder, &set->columns[i], gmon_table_field(table, entry, offset, size),
                           row))
            return false;
        offset += size;
    }
    return true;
}

static bool read_names(struct gmon_decoder *decoder, const struct gmon_block *block, GError **error)
{
    const struct gmon_name_set *set = set_of(block->type->type);
    struct gmon_table table;
    if (!gmon_table_open(&table, decoder, block, least_entry_size, error))
        return false;
    for (size_t i = 0; i < table.count; i++) {
        union name_row row = {0};
        if (!decode_row(decoder, set, &table, i, &row))
            return gmon_decoder_damaged(
                decoder, block, "a stored name refers to a module or string that is missing",
                error);
        g_array_append_val(gmon_name_rows(&decoder->profile->names, set), row);
    }
    return true;
}

static uint64_t encode_column(const struct gmon_encoder *encoder, const struct gmon_column *column,
                              const void *row)
{
    if (column->kind == GMON_COLUMN_TEXT)
        return GPOINTER_TO_UINT(
            g_hash_table_lookup(encoder->strings->numbers, GMON_TEXT_IN(row, column)));
    return column->kind == GMON_COLUMN_ADDRESS ? GMON_ADDRESS_IN(row, column)
                                               : GMON_NUMBER_IN(row, column);
}

static void write_names(const struct gmon_encoder *encoder, const struct gmon_profile *profile)
{
    const struct gmon_name_set *set = set_of(encoder->type->type);
    guint count = gmon_name_rows(&profile->names, set)->len;
    for (guint i = 0; i < count; i++) {
        if (i % GMON_MAX_ENTRIES == 0)
            gmon_encode_table_head(encoder, (uint8_t)entry_size(set),
                                   MIN(count - i, GMON_MAX_ENTRIES), 0, 0);
        const void *row = gmon_name_row(&profile->names, set, i);
        for (size_t c = 0; c < set->column_count; c++)
            arcprof_stream_uint(encoder->writer, encode_column(encoder, &set->columns[c], row),
                                column_size(&set->columns[c]));
    }
}

/* One set of the sum. */
struct set_rows {
    struct gmon_names *names;
    const struct gmon_name_set *set;
};

static bool has_same_key(const void *table, uint32_t row, const void *key)
{
    const struct set_rows *rows = table;
    return gmon_name_keys_compare(rows->set, gmon_name_row(rows->names, rows->set, row), key) == 0;
}

/* Rows with one key should be equal. If they are not, the first in order is kept, so that the sum
 * does not depend on the order of the profiles. */
static void merge_row(const struct set_rows *sum, struct row_index *index, const void *row)
{
    const struct gmon_name_set *set = sum->set;
    GArray *rows = gmon_name_rows(sum->names, set);
    uint32_t found = row_index_find_or_add(index, gmon_name_key_hash(set, row), has_same_key, sum,
                                           row, rows->len);
    if (found == rows->len)
        g_array_set_size(rows, found + 1);
    else if (gmon_name_rows_compare(set, row, gmon_name_row(sum->names, set, found)) >= 0)
        return;
    memcpy(gmon_name_row(sum->names, set, found), row, set->row_size);
}

/* Points the texts of `row` at the sum's copies. `copies` remembers them by the addend's pointers,
 * so that a long text that many rows share is hashed only once. */
static void copy_texts(const struct set_rows *sum, GHashTable *copies, void *row)
{
    for (size_t i = 0; i < sum->set->column_count; i++) {
        const struct gmon_column *column = &sum->set->columns[i];
        const char *text = column->kind == GMON_COLUMN_TEXT ? GMON_TEXT_IN(row, column) : NULL;
        if (!text)
            continue;
        const char *copy = g_hash_table_lookup(copies, text);
        if (!copy) {
            copy = gmon_names_intern(sum->names, text);
            g_hash_table_insert(copies, (char *)text, (char *)copy);
        }
        GMON_TEXT_IN(row, column) = copy;
    }
}

static void merge_names(struct gmon_merger *merger, struct gmon_addend *addend)
{
    const struct gmon_names *names = &addend->profile->names;
    const struct gmon_name_set *set = set_of(addend->type->type);
    const struct set_rows sum = {&merger->sum->names, set};
    if (gmon_name_rows(names, set)->len == 0)
        return;
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < gmon_name_rows(names, set)->len; i++) {
        union name_row row;
        memcpy(&row, gmon_name_row(names, set, i), set->row_size);
        GMON_MODULE_IN(&row, set) = addend->modules[GMON_MODULE_IN(&row, set)];
        copy_texts(&sum, copies, &row);
        merge_row(&sum, &merger->names[set - gmon_name_sets], &row);
    }
}

#define NAMES_TYPE(block_type)                                                                     \
    {.type = (block_type),                                                                         \
     .head = &gmon_table_head,                                                                     \
     .read = read_names,                                                                           \
     .write = write_names,                                                                         \
     .merge = merge_names}

const struct gmon_block_type gmon_functions_type = NAMES_TYPE(ARCPROF_BLOCK_FUNCTIONS);
const struct gmon_block_type gmon_lines_type = NAMES_TYPE(ARCPROF_BLOCK_LINES);
const struct gmon_block_type gmon_inlined_calls_type = NAMES_TYPE(ARCPROF_BLOCK_INLINED_CALLS);
const struct gmon_block_type gmon_tail_calls_type = NAMES_TYPE(ARCPROF_BLOCK_TAIL_CALLS);
const struct gmon_block_type gmon_code_ranges_type = NAMES_TYPE(ARCPROF_BLOCK_CODE_RANGES);
