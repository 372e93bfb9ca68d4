/* What the two halves of the block decoder share. blocks.c finds the blocks and reads those that
 * describe the run; tables.c then reads the counts. */
#ifndef GMON_READ_DECODER_H
#define GMON_READ_DECODER_H

#include "gmon/read/blocks.h"

struct block_place {
    size_t offset, size;
    enum arcprof_block_type type;
};

struct mapping {
    uint64_t start, end, bias;
    uint32_t space, module;
};

struct thread_id {
    uint32_t id, space, thread;
};

struct decoder {
    struct gmon_catalog *catalog;
    struct gmon_profile *profile;
    struct gmon_cursor *cursor;
    GArray *places;       /* struct block_place */
    GArray *modules;      /* uint32_t: the profile's module for each MODULE block */
    GArray *mappings;     /* struct mapping, by space and start */
    GArray *thread_ids;   /* struct thread_id, by id */
    GHashTable *programs; /* the executable of each space */
    const struct mapping *recent;
    unsigned version; /* of the format */
};

/* Copies the start of a block into the struct for its type. */
void decoder_load(const struct decoder *decoder, const struct block_place *place,
                  struct arcprof_block *block, size_t size);

bool decoder_damaged(const struct decoder *decoder, const struct block_place *place,
                     const char *what, GError **error);

/* Turns a run-time address into a link-time one, and returns its module. */
uint32_t decoder_resolve(struct decoder *decoder, uint32_t space, uint64_t *address);

/* The profile's module for a module field of a resolved block. */
uint32_t decoder_module(const struct decoder *decoder, uint64_t field);

/* NULL if no THREAD block has this id. */
const struct thread_id *decoder_thread(const struct decoder *decoder, uint32_t id);

bool decoder_read_tables(struct decoder *decoder, GError **error);

#endif
