#include "gmon/model/names.h"

#include "gmon/base/compare.h"
#include "gmon/base/row_index.h"
#include "gmon/format/arena_format.h"

#include <string.h>

#define COLUMN(row, member, column_kind)                                                           \
    .name = #member, .offset = offsetof(struct row, member), .kind = GMON_COLUMN_##column_kind

/* Files store the columns in this order, so a new column goes at the end. */
static const struct gmon_column function_columns[] = {
    {COLUMN(gmon_function, module, MODULE), .is_key = true},
    {COLUMN(gmon_function, address, ADDRESS), .is_key = true},
    {COLUMN(gmon_function, end, ADDRESS)},
    {COLUMN(gmon_function, parent, ADDRESS)},
    {COLUMN(gmon_function, name, TEXT), .is_required = true},
    {COLUMN(gmon_function, readable, TEXT)},
    {COLUMN(gmon_function, folded, TEXT)},
    {COLUMN(gmon_function, base_length, NUMBER)},
    {COLUMN(gmon_function, flags, NUMBER)},
};

static const struct gmon_column line_columns[] = {
    {COLUMN(gmon_line, module, MODULE), .is_key = true},
    {COLUMN(gmon_line, address, ADDRESS), .is_key = true},
    {COLUMN(gmon_line, end, ADDRESS)},
    {COLUMN(gmon_line, function, TEXT), .is_key = true},
    {COLUMN(gmon_line, file, TEXT)},
    {COLUMN(gmon_line, line, NUMBER)},
};

static const struct gmon_column inlined_call_columns[] = {
    {COLUMN(gmon_inlined_call, module, MODULE), .is_key = true},
    {COLUMN(gmon_inlined_call, address, ADDRESS), .is_key = true},
    {COLUMN(gmon_inlined_call, depth, NUMBER), .is_key = true},
    {COLUMN(gmon_inlined_call, name, TEXT)},
    {COLUMN(gmon_inlined_call, readable, TEXT)},
    {COLUMN(gmon_inlined_call, declared_file, TEXT)},
    {COLUMN(gmon_inlined_call, declared_line, NUMBER)},
    {COLUMN(gmon_inlined_call, call_file, TEXT)},
    {COLUMN(gmon_inlined_call, call_line, NUMBER)},
};

static const struct gmon_column tail_call_columns[] = {
    {COLUMN(gmon_tail_call, module, MODULE), .is_key = true},
    {COLUMN(gmon_tail_call, address, ADDRESS), .is_key = true},
    {COLUMN(gmon_tail_call, callee, ADDRESS), .is_key = true},
    {COLUMN(gmon_tail_call, step, NUMBER), .is_key = true},
    {COLUMN(gmon_tail_call, jumper, ADDRESS)},
};

static const struct gmon_column code_range_columns[] = {
    {COLUMN(gmon_code_range, module, MODULE), .is_key = true},
    {COLUMN(gmon_code_range, address, ADDRESS), .is_key = true},
    {COLUMN(gmon_code_range, end, ADDRESS)},
};

#define SET(row, type, member)                                                                     \
    {#row,                                                                                         \
     type,                                                                                         \
     offsetof(struct gmon_names, member),                                                          \
     sizeof(struct gmon_##row),                                                                    \
     row##_columns,                                                                                \
     G_N_ELEMENTS(row##_columns)}

const struct gmon_name_set gmon_name_sets[GMON_NAME_SET_COUNT] = {
    SET(function, ARCPROF_BLOCK_FUNCTIONS, functions),
    SET(line, ARCPROF_BLOCK_LINES, lines),
    SET(inlined_call, ARCPROF_BLOCK_INLINED_CALLS, inlined_calls),
    SET(tail_call, ARCPROF_BLOCK_TAIL_CALLS, tail_calls),
    SET(code_range, ARCPROF_BLOCK_CODE_RANGES, code_ranges),
};

void gmon_names_init(struct gmon_names *names)
{
    enum { STRING_CHUNK_SIZE = 16384 };
    for (size_t i = 0; i < GMON_NAME_SET_COUNT; i++)
        G_STRUCT_MEMBER(GArray *, names, gmon_name_sets[i].rows_offset) =
            g_array_new(false, true, (guint)gmon_name_sets[i].row_size);
    names->strings = g_string_chunk_new(STRING_CHUNK_SIZE);
}

void gmon_names_clear(struct gmon_names *names)
{
    for (size_t i = 0; i < GMON_NAME_SET_COUNT; i++)
        g_array_unref(gmon_name_rows(names, &gmon_name_sets[i]));
    g_string_chunk_free(names->strings);
}

void gmon_names_reset(struct gmon_names *names)
{
    for (size_t i = 0; i < GMON_NAME_SET_COUNT; i++)
        g_array_set_size(gmon_name_rows(names, &gmon_name_sets[i]), 0);
    g_string_chunk_clear(names->strings);
}

const char *gmon_names_intern(struct gmon_names *names, const char *text)
{
    return text ? g_string_chunk_insert_const(names->strings, text) : NULL;
}

/* A column as a number. For a text that is 1 if it is there and 0 if it is NULL. */
static uint64_t key_part(const struct gmon_column *column, const void *row)
{
    if (column->kind == GMON_COLUMN_TEXT)
        return GMON_TEXT_IN(row, column) != NULL;
    return column->kind == GMON_COLUMN_ADDRESS ? GMON_ADDRESS_IN(row, column)
                                               : GMON_NUMBER_IN(row, column);
}

uint64_t gmon_name_key_hash(const struct gmon_name_set *set, const void *row)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < set->column_count; i++)
        if (set->columns[i].is_key)
            hash = row_hash(hash, key_part(&set->columns[i], row));
    return hash;
}

int gmon_name_keys_compare(const struct gmon_name_set *set, const void *a, const void *b)
{
    for (size_t i = 0; i < set->column_count; i++)
        if (set->columns[i].is_key)
            GMON_ORDER_BY(key_part(&set->columns[i], a), key_part(&set->columns[i], b));
    return 0;
}

static int compare_column(const struct gmon_column *column, const void *a, const void *b)
{
    if (column->kind != GMON_COLUMN_TEXT)
        return COMPARE(key_part(column, a), key_part(column, b));
    const char *x = GMON_TEXT_IN(a, column), *y = GMON_TEXT_IN(b, column);
    return x && y && x != y ? strcmp(x, y) : COMPARE(x == NULL, y == NULL);
}

int gmon_name_rows_compare(const struct gmon_name_set *set, const void *a, const void *b)
{
    int order = gmon_name_keys_compare(set, a, b);
    for (size_t i = 0; order == 0 && i < set->column_count; i++)
        order = compare_column(&set->columns[i], a, b);
    return order;
}

static int compare_rows_of_set(const void *a, const void *b, void *set)
{
    return gmon_name_rows_compare(set, a, b);
}

static bool keys_ascend(const struct gmon_names *names, const struct gmon_name_set *set)
{
    for (guint i = 1; i < gmon_name_rows(names, set)->len; i++)
        if (gmon_name_keys_compare(set, gmon_name_row(names, set, i - 1),
                                   gmon_name_row(names, set, i)) >= 0)
            return false;
    return true;
}

static void sort_set(struct gmon_names *names, const struct gmon_name_set *set)
{
    GArray *rows = gmon_name_rows(names, set);
    g_array_sort_with_data(rows, compare_rows_of_set, (void *)set);
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        const void *row = gmon_name_row(names, set, i);
        if (kept == 0 || gmon_name_keys_compare(set, gmon_name_row(names, set, kept - 1), row) != 0)
            memmove(gmon_name_row(names, set, kept++), row, set->row_size);
    }
    g_array_set_size(rows, kept);
}

void gmon_names_sort(struct gmon_names *names)
{
    for (size_t i = 0; i < GMON_NAME_SET_COUNT; i++)
        if (!keys_ascend(names, &gmon_name_sets[i]))
            sort_set(names, &gmon_name_sets[i]);
}

void gmon_names_remove_module(struct gmon_names *names, uint32_t module)
{
    for (size_t s = 0; s < GMON_NAME_SET_COUNT; s++) {
        const struct gmon_name_set *set = &gmon_name_sets[s];
        guint kept = 0;
        for (guint i = 0; i < gmon_name_rows(names, set)->len; i++) {
            const void *row = gmon_name_row(names, set, i);
            if (GMON_MODULE_IN(row, set) != module)
                memmove(gmon_name_row(names, set, kept++), row, set->row_size);
        }
        g_array_set_size(gmon_name_rows(names, set), kept);
    }
}

void gmon_names_renumber_modules(struct gmon_names *names, const uint32_t *new_indexes)
{
    for (size_t s = 0; s < GMON_NAME_SET_COUNT; s++) {
        const struct gmon_name_set *set = &gmon_name_sets[s];
        for (guint i = 0; i < gmon_name_rows(names, set)->len; i++) {
            uint32_t *module = &GMON_MODULE_IN(gmon_name_row(names, set, i), set);
            *module = new_indexes[*module];
        }
    }
    gmon_names_sort(names);
}
