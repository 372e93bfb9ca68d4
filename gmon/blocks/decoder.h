/* What the readers of all block types share while one arena or carrier stream is read. */
#ifndef GMON_DECODER_H
#define GMON_DECODER_H

#include "gmon/base/cursor.h"
#include "gmon/blocks/block_type.h"
#include "gmon/model/catalog.h"

/* A block that lies wholly within the bytes of the decoder's cursor. */
struct gmon_block {
    const struct gmon_block_type *type;
    size_t offset, size;
};

/* The run-time addresses that a MODULE block covers, and the profile's module for it. */
struct gmon_mapping {
    uint64_t start, end, bias;
    uint32_t space, module;
};

/* The arrays start empty, and the readers of the blocks that their comments name fill them. */
struct gmon_decoder {
    struct gmon_catalog *catalog;
    struct gmon_profile *profile; /* the catalog's */
    const struct gmon_cursor *cursor;
    unsigned version;     /* of the format */
    GArray *modules;      /* uint32_t: the profile's module for each MODULE block */
    GArray *mappings;     /* struct gmon_mapping for the MODULE blocks, by space and start */
    GHashTable *programs; /* from a space to the profile's module for its executable MODULE */
    GArray *frame_tables; /* struct gmon_table for the FRAMES blocks */
    GPtrArray *strings;   /* the profile's copy of each string of the STRINGS blocks */
    size_t arc_slots;     /* of the last ARCS block */
    bool has_log;         /* a LOG block has been read */
    bool has_task_tree;   /* a TASK_TREE block has been read */
    const struct gmon_mapping *last_mapping; /* that held an address; it is tried first */
};

/* The decoder borrows the catalog and the cursor. */
struct gmon_decoder gmon_decoder_make(struct gmon_catalog *catalog,
                                      const struct gmon_cursor *cursor, unsigned version);
void gmon_decoder_clear(struct gmon_decoder *decoder);

/* Fills `head`, which starts the struct for the block's type, in the host's byte order. Fields past
 * the end of the block become 0. */
void gmon_decoder_load(const struct gmon_decoder *decoder, const struct gmon_block *block,
                       struct arcprof_block *head);

/* The bytes of a block after its head. Sets `size` to their number, which may be 0. */
const uint8_t *gmon_decoder_body(const struct gmon_decoder *decoder, const struct gmon_block *block,
                                 size_t *size);

/* Sets an error that names the block's place and `what` is wrong with it, and returns false. */
bool gmon_decoder_damaged(const struct gmon_decoder *decoder, const struct gmon_block *block,
                          const char *what, GError **error);

/* Each must be called once its array is full, before the lookups below. */
void gmon_decoder_sort_mappings(struct gmon_decoder *decoder);
void gmon_decoder_sort_thread_ids(struct gmon_decoder *decoder);

/* Turns a run-time address into a link-time one, and returns its module. */
uint32_t gmon_decoder_resolve(struct gmon_decoder *decoder, uint32_t space, uint64_t *address);

/* The profile's module for a module field of a resolved block. */
static inline uint32_t gmon_decoder_module(const struct gmon_decoder *decoder, uint64_t field)
{
    if (field < decoder->modules->len)
        return g_array_index(decoder->modules, uint32_t, field);
    return field == GMON_MODULE_MARK ? GMON_MODULE_MARK : GMON_MODULE_UNKNOWN;
}

/* A block of entries. */
struct gmon_table {
    enum arcprof_block_type type;
    struct arcprof_table_block head;
    const uint8_t *entries;
    size_t count;
    bool big_endian, resolved;
};

/* Loads the head of a table and finds its entries. Fails unless each entry holds at least
 * `least_entry_size(table)` bytes, which that function works out from the head. */
bool gmon_table_open(struct gmon_table *table, const struct gmon_decoder *decoder,
                     const struct gmon_block *block,
                     size_t (*least_entry_size)(const struct gmon_table *table), GError **error);

/* The least size of an entry that is one address and a count. */
size_t gmon_table_pair_size(const struct gmon_table *table);

/* The integer of `size` bytes at `offset` in an entry. */
static inline uint64_t gmon_table_field(const struct gmon_table *table, size_t entry, size_t offset,
                                        size_t size)
{
    return gmon_load_uint(table->entries + entry * table->head.entry_size + offset, size,
                          table->big_endian);
}

#endif
