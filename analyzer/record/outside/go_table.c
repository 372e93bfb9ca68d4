#include "analyzer/record/outside/go_table.h"

#include "gmon/base/cursor.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* Offsets in the table's header. */
enum {
    INSTRUCTION_SIZE_AT = 6,
    WORD_SIZE_AT = 7,
    COUNT_AT = 8,
    TEXT_AT = 24,
    NAMES_AT = 32,
    VALUES_AT = 56,
    FUNCTIONS_AT = 64,
};

/* Offsets in a function's record, and its flags. */
enum { NAME_AT = 4, FRAME_SIZES_AT = 16, FLAGS_AT_1_18 = 37, FLAGS_AT_1_20 = 41 };
enum { IS_TOP_FRAME = 1, WRITES_SP = 2 };

/* An entry of the index is the offset of a function's code, and that of its record. */
enum { INDEX_ENTRY_SIZE = 8 };

/* Returns 0 for an integer that lies outside the table. */
static uint64_t load(const struct go_table *table, uint64_t offset, size_t size)
{
    return offset < table->size && size <= table->size - offset
               ? gmon_load_uint(table->bytes + offset, size, false)
               : 0;
}

bool go_table_init(struct go_table *table, const uint8_t *bytes, size_t size, uint64_t text_start)
{
    *table = (struct go_table){.bytes = bytes, .size = size};
    uint64_t magic = load(table, 0, 4), stated_start = load(table, TEXT_AT, 8);
    table->text_start = stated_start ? stated_start : text_start;
    table->function_count = load(table, COUNT_AT, 8);
    table->names = load(table, NAMES_AT, 8);
    table->values = load(table, VALUES_AT, 8);
    table->functions = load(table, FUNCTIONS_AT, 8);
    table->instruction_size = (uint8_t)load(table, INSTRUCTION_SIZE_AT, 1);
    table->flags_offset = magic == MAGIC_1_18 ? FLAGS_AT_1_18 : FLAGS_AT_1_20;
    return (magic == MAGIC_1_18 || magic == MAGIC_1_20) && load(table, WORD_SIZE_AT, 1) == 8 &&
           table->function_count < size / INDEX_ENTRY_SIZE;
}

static uint32_t next_varint(const struct go_table *table, uint64_t *offset)
{
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 32; shift += 7) {
        uint32_t byte = (uint32_t)load(table, (*offset)++, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

/* The list at `offset` holds pairs: a change to the value, which starts at -1, and the length of
 * the code for which the value then holds. A change of 0 ends the list. */
static bool find_value(const struct go_table *table, uint64_t offset, uint64_t distance,
                       uint32_t *value)
{
    *value = UINT32_MAX;
    for (uint64_t end = 0; end <= distance;) {
        uint32_t change = next_varint(table, &offset);
        if (change == 0)
            return false;
        *value += change & 1 ? ~(change >> 1) : change >> 1;
        end += (uint64_t)next_varint(table, &offset) * table->instruction_size;
    }
    return *value <= INT32_MAX / 2;
}

static bool is_named(const struct go_table *table, uint64_t record, const char *name)
{
    uint64_t offset = table->names + load(table, record + NAME_AT, 4);
    size_t size = strlen(name) + 1;
    return offset < table->size && size <= table->size - offset &&
           memcmp(table->bytes + offset, name, size) == 0;
}

static uint64_t code_offset(const struct go_table *table, uint64_t index)
{
    return load(table, table->functions + index * INDEX_ENTRY_SIZE, 4);
}

bool go_table_find(const struct go_table *table, uint64_t address, struct go_frame *frame)
{
    uint64_t offset = address - table->text_start, low = 0;
    if (offset < code_offset(table, 0) || offset >= code_offset(table, table->function_count))
        return false;
    for (uint64_t high = table->function_count; high - low > 1;) {
        uint64_t middle = low + (high - low) / 2;
        *(code_offset(table, middle) <= offset ? &low : &high) = middle;
    }
    uint64_t record =
        table->functions + load(table, table->functions + low * INDEX_ENTRY_SIZE + 4, 4);
    uint64_t flags = load(table, record + table->flags_offset, 1);
    uint64_t sizes = load(table, record + FRAME_SIZES_AT, 4);
    /* The scheduler runs under these two, which never return to the goroutine that called them. */
    bool is_outermost = flags & IS_TOP_FRAME ||
                        (flags & WRITES_SP && (is_named(table, record, "runtime.mcall") ||
                                               is_named(table, record, "runtime.morestack")));
    *frame = (struct go_frame){.kind = is_outermost        ? GO_FRAME_OUTERMOST
                                       : flags & WRITES_SP ? GO_FRAME_SWITCHES_STACKS
                                                           : GO_FRAME_ORDINARY};
    return sizes != 0 &&
           find_value(table, table->values + sizes, offset - code_offset(table, low), &frame->size);
}
