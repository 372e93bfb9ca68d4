/* The description of one type of block: its fields, and how it is read, written and merged.
 *
 * Each other file of this folder that is named for a block defines such a description, and
 * block_types.c lists them. gmon/read/, gmon/write/ and gmon/combine/ walk that list, and know no
 * single type. */
#ifndef GMON_BLOCK_TYPE_H
#define GMON_BLOCK_TYPE_H

#include "gmon/model/profile.h"

struct gmon_addend;
struct gmon_block;
struct gmon_decoder;
struct gmon_encoder;
struct gmon_merger;

/* A member of one of the structs in arena_format.h. */
struct gmon_field {
    uint8_t offset, size;
    bool is_integer; /* otherwise it is text, which has no byte order */
};

#define GMON_INTEGER_FIELD(type, member)                                                           \
    {offsetof(type, member), sizeof((type *)NULL)->member, true}
#define GMON_TEXT_FIELD(type, member) {offsetof(type, member), sizeof((type *)NULL)->member, false}

/* The struct that a block starts with. `fields` are those after its struct arcprof_block. */
struct gmon_block_head {
    size_t size;
    const struct gmon_field *fields;
    size_t field_count;
};

#define GMON_BLOCK_HEAD(type, fields) {sizeof(type), fields, G_N_ELEMENTS(fields)}

/* Any function but `read` may be NULL. */
struct gmon_block_type {
    enum arcprof_block_type type;
    const struct gmon_block_head *head;
    size_t size_in_version_1; /* of the head, if it has grown since; otherwise 0 */

    /* Adds one block to the decoder's profile. `finish_reading` follows the type's last block. */
    bool (*read)(struct gmon_decoder *decoder, const struct gmon_block *block, GError **error);
    void (*finish_reading)(struct gmon_decoder *decoder);

    /* Writes all of the blocks of this type that the profile needs. */
    void (*write)(const struct gmon_encoder *encoder, const struct gmon_profile *profile);

    /* Adds what such blocks hold from one profile to a sum. `finish_merging` follows the last
     * profile, and turns the merger's totals into the counts of the sum. */
    void (*merge)(struct gmon_merger *merger, struct gmon_addend *addend);
    void (*finish_merging)(struct gmon_merger *merger);
};

/* The head of every table: struct arcprof_table_block. */
extern const struct gmon_block_head gmon_table_head;

/* Turns the head that starts with `block` from the host's byte order to a target's, or back. */
void gmon_block_reorder(struct arcprof_block *block, const struct gmon_block_head *head,
                        bool big_endian);

#endif
