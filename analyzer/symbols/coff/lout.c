/* Symbols of l.out, the executable format of 16-bit Coherent. */
#include "analyzer/symbols/coff/coff.h"

#include <elf.h>

enum {
    LOUT_MAGIC = 0x0107,
    LOUT_HEADER_SIZE = 44,
    LOUT_FLAG_32_BIT = 0x10,
    LOUT_SYMBOL_SIZE = 20,
    LOUT_NAME_SIZE = 16,
    LOUT_GLOBAL = 0x10,
    LOUT_ADDRESS_SPACE = 0x10000,
};

/* The header lists their sizes in this order, and a symbol's type names one. */
enum segment {
    SHARED_CODE,
    PRIVATE_CODE,
    CODE_BSS,
    SHARED_DATA,
    PRIVATE_DATA,
    DATA_BSS,
    DEBUG_TABLES,
    SYMBOL_TABLE,
};

static uint64_t load_u16(const uint8_t *bytes)
{
    return gmon_load_uint(bytes, 2, false);
}

static uint64_t segment_size(const uint8_t *header, enum segment segment)
{
    const uint8_t *field = header + 8 + 4 * (size_t)segment;
    return load_u16(field) << 16 | load_u16(field + 2);
}

static uint64_t symbol_table_offset(const uint8_t *header)
{
    uint64_t offset = LOUT_HEADER_SIZE;
    for (enum segment segment = SHARED_CODE; segment < SYMBOL_TABLE; segment++)
        if (segment != CODE_BSS && segment != DATA_BSS)
            offset += segment_size(header, segment);
    return offset;
}

/* Returns an upper bound for the end of the code, since shared data may lie between the two kinds
 * of code. */
static uint64_t code_end(const uint8_t *header, const GArray *symbols)
{
    uint64_t end = 0;
    for (enum segment segment = SHARED_CODE; segment <= SHARED_DATA; segment++)
        end += segment_size(header, segment);
    for (guint i = 0; i < symbols->len; i++)
        if (g_array_index(symbols, struct object_symbol, i).address >= end)
            return LOUT_ADDRESS_SPACE;
    return MIN(end, LOUT_ADDRESS_SPACE);
}

static void add_symbol(struct object *object, const uint8_t *entry)
{
    const char *name = (const char *)entry;
    uint64_t type = load_u16(entry + LOUT_NAME_SIZE);
    if ((type & ~(uint64_t)LOUT_GLOBAL) > CODE_BSS || !name[0])
        return;
    struct object_symbol symbol = {
        .name =
            g_string_chunk_insert_len(object->strings, name, (gssize)strnlen(name, LOUT_NAME_SIZE)),
        .address = load_u16(entry + LOUT_NAME_SIZE + 2),
        .is_static = !(type & LOUT_GLOBAL),
        .is_function = true,
    };
    g_array_append_val(object->symbols, symbol);
}

bool lout_is_file(const struct gmon_cursor *file)
{
    return file->size >= 2 && load_u16(file->data) == LOUT_MAGIC;
}

bool lout_read(struct object *object, struct gmon_cursor *file, GError **error)
{
    const uint8_t *header = gmon_cursor_take(file, 1, LOUT_HEADER_SIZE, "the l.out header", error);
    if (!header)
        return false;
    if (load_u16(header + 2) & LOUT_FLAG_32_BIT)
        return gmon_cursor_fail(file, 2, GMON_ERROR_INPUT, error,
                                "this is the 32-bit kind of l.out; only the 16-bit kind is read");

    uint64_t table_size = segment_size(header, SYMBOL_TABLE);
    if (!gmon_cursor_seek(file, symbol_table_offset(header), "the symbol table", error))
        return false;
    const uint8_t *table = gmon_cursor_take(file, table_size, 1, "the symbol table", error);
    if (!table)
        return false;
    for (size_t i = 0; i < table_size / LOUT_SYMBOL_SIZE; i++)
        add_symbol(object, table + i * LOUT_SYMBOL_SIZE);

    struct code_range code = {.end = code_end(header, object->symbols)};
    g_array_append_val(object->code, code);
    object->kind = GMON_EXECUTABLE_LOUT;
    object->target = (struct gmon_target){.word_size = 2};
    object->machine = EM_NONE;
    return true;
}
