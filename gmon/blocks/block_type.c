#include "gmon/blocks/block_type.h"

static const struct gmon_field common_fields[] = {
    GMON_INTEGER_FIELD(struct arcprof_block, size),
    GMON_INTEGER_FIELD(struct arcprof_block, type),
    GMON_INTEGER_FIELD(struct arcprof_block, flags),
};

static const struct gmon_field table_fields[] = {
    GMON_INTEGER_FIELD(struct arcprof_table_block, address_size),
    GMON_INTEGER_FIELD(struct arcprof_table_block, count_size),
    GMON_INTEGER_FIELD(struct arcprof_table_block, entry_size),
    GMON_INTEGER_FIELD(struct arcprof_table_block, shift),
    GMON_INTEGER_FIELD(struct arcprof_table_block, owner),
    GMON_INTEGER_FIELD(struct arcprof_table_block, first),
    GMON_INTEGER_FIELD(struct arcprof_table_block, capacity),
    GMON_INTEGER_FIELD(struct arcprof_table_block, used),
    GMON_INTEGER_FIELD(struct arcprof_table_block, limit),
};

const struct gmon_block_head gmon_table_head =
    GMON_BLOCK_HEAD(struct arcprof_table_block, table_fields);

static void reverse_integers(uint8_t *head, const struct gmon_field *fields, size_t count)
{
    for (const struct gmon_field *field = fields; field < fields + count; field++) {
        uint8_t *low = head + field->offset, *high = low + field->size - 1;
        for (; field->is_integer && low < high; low++, high--) {
            uint8_t byte = *low;
            *low = *high;
            *high = byte;
        }
    }
}

void gmon_block_reorder(struct arcprof_block *block, const struct gmon_block_head *head,
                        bool big_endian)
{
    if (big_endian == (G_BYTE_ORDER == G_BIG_ENDIAN))
        return;
    reverse_integers((uint8_t *)block, common_fields, G_N_ELEMENTS(common_fields));
    reverse_integers((uint8_t *)block, head->fields, head->field_count);
}
