#include "gmon/blocks/decoder.h"

#include "gmon/base/compare.h"

struct gmon_decoder gmon_decoder_make(struct gmon_catalog *catalog,
                                      const struct gmon_cursor *cursor, unsigned version)
{
    g_array_set_size(catalog->profile->thread_ids, 0);
    return (struct gmon_decoder){
        .catalog = catalog,
        .profile = catalog->profile,
        .cursor = cursor,
        .version = version,
        .modules = g_array_new(false, false, sizeof(uint32_t)),
        .mappings = g_array_new(false, false, sizeof(struct gmon_mapping)),
        .programs = g_hash_table_new(NULL, NULL),
        .frame_tables = g_array_new(false, false, sizeof(struct gmon_table)),
        .strings = g_ptr_array_new(),
    };
}

void gmon_decoder_clear(struct gmon_decoder *decoder)
{
    g_array_unref(decoder->modules);
    g_array_unref(decoder->mappings);
    g_hash_table_unref(decoder->programs);
    g_array_unref(decoder->frame_tables);
    g_ptr_array_unref(decoder->strings);
}

void gmon_decoder_load(const struct gmon_decoder *decoder, const struct gmon_block *block,
                       struct arcprof_block *head)
{
    const struct gmon_block_type *type = block->type;
    size_t size = type->head->size;
    memset(head, 0, size);
    if (decoder->version == 1 && type->size_in_version_1)
        size = type->size_in_version_1;
    memcpy(head, decoder->cursor->data + block->offset, MIN(size, block->size));
    gmon_block_reorder(head, type->head, decoder->cursor->big_endian);
}

const uint8_t *gmon_decoder_body(const struct gmon_decoder *decoder, const struct gmon_block *block,
                                 size_t *size)
{
    size_t head_size = MIN(block->type->head->size, block->size);
    *size = block->size - head_size;
    return decoder->cursor->data + block->offset + head_size;
}

bool gmon_decoder_damaged(const struct gmon_decoder *decoder, const struct gmon_block *block,
                          const char *what, GError **error)
{
    return gmon_cursor_fail(decoder->cursor, block->offset, GMON_ERROR_INPUT, error,
                            "%s; the profile is damaged", what);
}

static int compare_mappings(const void *left, const void *right)
{
    const struct gmon_mapping *a = left, *b = right;
    GMON_ORDER_BY(a->space, b->space);
    return COMPARE(a->start, b->start);
}

void gmon_decoder_sort_mappings(struct gmon_decoder *decoder)
{
    g_array_sort(decoder->mappings, compare_mappings);
}

static bool holds(const struct gmon_mapping *mapping, uint32_t space, uint64_t address)
{
    return mapping && mapping->space == space && mapping->start <= address &&
           address < mapping->end;
}

static const struct gmon_mapping *find_mapping(const GArray *mappings, uint32_t space,
                                               uint64_t address)
{
    const struct gmon_mapping key = {.space = space, .start = address}, *below = NULL;
    for (guint low = 0, high = mappings->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (compare_mappings(&g_array_index(mappings, struct gmon_mapping, middle), &key) <= 0) {
            below = &g_array_index(mappings, struct gmon_mapping, middle);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return holds(below, space, address) ? below : NULL;
}

uint32_t gmon_decoder_resolve(struct gmon_decoder *decoder, uint32_t space, uint64_t *address)
{
    if (decoder->mappings->len == 0)
        return GMON_EXECUTABLE;
    const struct gmon_mapping *mapping = decoder->last_mapping;
    /* The modules of space 0 are never unloaded, so no module of another space overlaps them. */
    if (!holds(mapping, 0, *address) && !holds(mapping, space, *address))
        mapping = find_mapping(decoder->mappings, space, *address);
    if (!mapping)
        mapping = find_mapping(decoder->mappings, 0, *address);
    if (!mapping)
        return GMON_MODULE_UNKNOWN;
    decoder->last_mapping = mapping;
    *address -= mapping->bias;
    if (decoder->profile->target.word_size == 4)
        *address &= UINT32_MAX;
    return mapping->module;
}

void gmon_decoder_sort_thread_ids(struct gmon_decoder *decoder)
{
    g_array_sort(decoder->profile->thread_ids, gmon_thread_ids_compare);
}

bool gmon_table_open(struct gmon_table *table, const struct gmon_decoder *decoder,
                     const struct gmon_block *block,
                     size_t (*least_entry_size)(const struct gmon_table *table), GError **error)
{
    struct arcprof_table_block *head = &table->head;
    *table =
        (struct gmon_table){.type = block->type->type, .big_endian = decoder->cursor->big_endian};
    gmon_decoder_load(decoder, block, &head->block);
    table->resolved = head->block.flags & ARCPROF_RESOLVED;
    size_t size;
    table->entries = gmon_decoder_body(decoder, block, &size);
    if (size == 0)
        return true;
    if (head->address_size > 8 || head->count_size > 8 ||
        head->entry_size < MAX(least_entry_size(table), 4))
        return gmon_decoder_damaged(decoder, block, "a table has entries of an impossible size",
                                    error);
    table->count = size / head->entry_size;
    return true;
}

size_t gmon_table_pair_size(const struct gmon_table *table)
{
    return (size_t)table->head.address_size + table->head.count_size;
}
