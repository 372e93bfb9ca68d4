/* What the writers of all block types share. They write resolved blocks into a carrier stream. */
#ifndef GMON_ENCODER_H
#define GMON_ENCODER_H

#include "gmon/blocks/block_type.h"
#include "gmon/format/writer.h"

enum {
    GMON_MAX_ENTRIES = 1 << 24, /* in one block, so that its size fits its field */
    GMON_PAIR_SIZE = 16,
};

/* The distinct strings of a profile's stored names, in the order of their numbers. */
struct gmon_string_table {
    GPtrArray *strings;
    GHashTable *numbers; /* from a string's pointer to its number, which starts at 1 */
};

/* The table borrows the strings. */
struct gmon_string_table gmon_string_table_make(const struct gmon_names *names);
void gmon_string_table_clear(struct gmon_string_table *table);

struct gmon_encoder {
    struct arcprof_writer *writer; /* its stream is open */
    const struct gmon_string_table *strings;
    const struct gmon_block_type *type; /* of the blocks to write */
};

/* Fills in the size, type and ARCPROF_RESOLVED of the head that starts with `head`, and writes it,
 * which leaves it in the target's byte order. The caller then writes `body_size` bytes, a multiple
 * of 4. */
void gmon_encode_head(const struct gmon_encoder *encoder, struct arcprof_block *head,
                      size_t body_size);

/* The same for a table of `count` entries, whose addresses and counts have 8 bytes. */
void gmon_encode_table_head(const struct gmon_encoder *encoder, uint8_t entry_size, size_t count,
                            uint32_t owner, uint32_t first);

/* The same, from a head in which the caller has set those fields and the flags. */
void gmon_encode_flagged_table_head(const struct gmon_encoder *encoder,
                                    struct arcprof_table_block head, size_t count);

/* Writes two integers of 8 bytes. */
void gmon_encode_pair(const struct gmon_encoder *encoder, uint64_t key, uint64_t count);

/* The id of the THREAD block for one of the profile's threads. For GMON_NONE that is 0. */
static inline uint32_t gmon_encode_thread_id(uint32_t thread)
{
    return thread == GMON_NONE ? 0 : thread + 1;
}

#endif
