#include "gmon/blocks/encoder.h"

static void add_strings_of_row(struct gmon_string_table *table, const struct gmon_name_set *set,
                               const void *row)
{
    for (size_t i = 0; i < set->column_count; i++) {
        const struct gmon_column *column = &set->columns[i];
        char *text = column->kind == GMON_COLUMN_TEXT ? (char *)GMON_TEXT_IN(row, column) : NULL;
        if (text && !g_hash_table_contains(table->numbers, text)) {
            g_ptr_array_add(table->strings, text);
            g_hash_table_insert(table->numbers, text, GUINT_TO_POINTER(table->strings->len));
        }
    }
}

struct gmon_string_table gmon_string_table_make(const struct gmon_names *names)
{
    struct gmon_string_table table = {g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
    for (size_t s = 0; s < GMON_NAME_SET_COUNT; s++) {
        const struct gmon_name_set *set = &gmon_name_sets[s];
        for (guint i = 0; i < gmon_name_rows(names, set)->len; i++)
            add_strings_of_row(&table, set, gmon_name_row(names, set, i));
    }
    return table;
}

void gmon_string_table_clear(struct gmon_string_table *table)
{
    g_ptr_array_unref(table->strings);
    g_hash_table_unref(table->numbers);
}

void gmon_encode_head(const struct gmon_encoder *encoder, struct arcprof_block *head,
                      size_t body_size)
{
    const struct gmon_block_type *type = encoder->type;
    head->size = (uint32_t)(type->head->size + body_size);
    head->type = (uint16_t)type->type;
    head->flags |= ARCPROF_RESOLVED;
    gmon_block_reorder(head, type->head, encoder->writer->target.big_endian);
    arcprof_stream_bytes(encoder->writer, head, type->head->size);
}

void gmon_encode_flagged_table_head(const struct gmon_encoder *encoder,
                                    struct arcprof_table_block head, size_t count)
{
    head.address_size = head.count_size = 8;
    gmon_encode_head(encoder, &head.block, count * head.entry_size);
}

void gmon_encode_table_head(const struct gmon_encoder *encoder, uint8_t entry_size, size_t count,
                            uint32_t owner, uint32_t first)
{
    gmon_encode_flagged_table_head(
        encoder,
        (struct arcprof_table_block){.entry_size = entry_size, .owner = owner, .first = first},
        count);
}

void gmon_encode_pair(const struct gmon_encoder *encoder, uint64_t key, uint64_t count)
{
    arcprof_stream_uint(encoder->writer, key, 8);
    arcprof_stream_uint(encoder->writer, count, 8);
}
