#include "gmon/read/blocks.h"

#include "gmon/blocks/block_types.h"
#include "gmon/blocks/decoder.h"

#include <stdatomic.h>

bool gmon_check_format_version(const struct gmon_cursor *cursor, size_t offset, unsigned version,
                               GError **error)
{
    return (version >= 1 && version <= ARCPROF_FORMAT_VERSION) ||
           gmon_cursor_fail(cursor, offset, GMON_ERROR_INPUT, error,
                            "the profile has format version %u, and this arcprof reads up to %u; "
                            "use the arcprof that came with the runtime",
                            version, ARCPROF_FORMAT_VERSION);
}

/* The first word from the cursor on that is not zero, or `end`. */
static size_t first_word_in_use(const struct gmon_cursor *cursor, const struct gmon_file *file,
                                size_t end)
{
    enum { LEAST_HOLE = 4096 };
    size_t pos = cursor->pos;
    for (; pos < end; pos += 4) {
        if (file && pos % LEAST_HOLE == 0 && (pos = gmon_file_skip_hole(file, pos)) >= end)
            break;
        if (gmon_load_uint(cursor->data + pos, 4, false) != 0)
            return pos;
    }
    return end;
}

/* A running program may fill in a block while we step through it. Its size is stored first, so the
 * zeros are final once a second look finds them unchanged. */
static void skip_zero_words(struct gmon_cursor *cursor, const struct gmon_file *file)
{
    size_t end = cursor->size - gmon_cursor_left(cursor) % 4;
    for (;;) {
        size_t pos = first_word_in_use(cursor, file, end);
        atomic_thread_fence(memory_order_acquire);
        if (pos == end)
            break;
        end = pos;
    }
    cursor->pos = end;
}

/* Lists the blocks of known types as struct gmon_block. After a failure, `blocks` holds those that
 * came before it. */
static bool find_blocks(struct gmon_cursor *cursor, const struct gmon_file *file, GArray *blocks,
                        GError **error)
{
    for (skip_zero_words(cursor, file); gmon_cursor_left(cursor) >= 4;
         skip_zero_words(cursor, file)) {
        struct gmon_block block = {.offset = cursor->pos};
        block.size = gmon_load_uint(cursor->data + cursor->pos, 4, cursor->big_endian);
        if (block.size < sizeof(struct arcprof_block) || block.size % 4 != 0)
            return gmon_cursor_fail(cursor, block.offset, GMON_ERROR_INPUT, error,
                                    "a block has an impossible size; the profile is damaged");
        const uint8_t *bytes = gmon_cursor_take(cursor, 1, block.size, "a block", error);
        if (!bytes)
            return false;
        block.type = gmon_block_type_find((uint16_t)gmon_load_uint(
            bytes + offsetof(struct arcprof_block, type), 2, cursor->big_endian));
        if (block.type)
            g_array_append_val(blocks, block);
    }
    atomic_thread_fence(memory_order_acquire);
    return true;
}

static bool read_type(struct gmon_decoder *decoder, const struct gmon_block_type *type,
                      const GArray *blocks, GError **error)
{
    for (guint i = 0; i < blocks->len; i++) {
        const struct gmon_block *block = &g_array_index(blocks, struct gmon_block, i);
        if (block->type == type && !type->read(decoder, block, error))
            return false;
    }
    if (type->finish_reading)
        type->finish_reading(decoder);
    return true;
}

bool gmon_read_blocks(struct gmon_catalog *catalog, struct gmon_cursor *cursor, unsigned version,
                      const struct gmon_file *file, GError **error)
{
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(struct gmon_block));
    g_autoptr(GError) cut = NULL;
    bool whole = find_blocks(cursor, file, blocks, &cut), read = true;
    struct gmon_decoder decoder = gmon_decoder_make(catalog, cursor, version);
    for (const struct gmon_block_type *const *type = gmon_block_types; read && *type; type++)
        read = read_type(&decoder, *type, blocks, error);
    gmon_decoder_clear(&decoder);
    if (read && !whole)
        g_propagate_error(error, g_steal_pointer(&cut));
    return read && whole;
}
