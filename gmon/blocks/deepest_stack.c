/* DEEPEST_STACK blocks: how deep the samples found the stack of a task or an interrupt. They are
 * merged with their threads. */
#include "gmon/blocks/block_types.h"
#include "gmon/blocks/decoder.h"
#include "gmon/blocks/encoder.h"

static const struct gmon_field deepest_fields[] = {
    GMON_INTEGER_FIELD(struct arcprof_deepest_stack_block, thread),
    GMON_INTEGER_FIELD(struct arcprof_deepest_stack_block, bytes),
    GMON_INTEGER_FIELD(struct arcprof_deepest_stack_block, size),
    GMON_INTEGER_FIELD(struct arcprof_deepest_stack_block, reserved),
    GMON_INTEGER_FIELD(struct arcprof_deepest_stack_block, path),
};

static const struct gmon_block_head deepest_head =
    GMON_BLOCK_HEAD(struct arcprof_deepest_stack_block, deepest_fields);

static bool read_deepest(struct gmon_decoder *decoder, const struct gmon_block *block,
                         GError **error)
{
    (void)error;
    struct arcprof_deepest_stack_block head;
    gmon_decoder_load(decoder, block, &head.block);
    const struct gmon_thread_id *owner = gmon_profile_thread_id(decoder->profile, head.thread);
    if (owner)
        gmon_keep_deeper(&GMON_THREAD(decoder->profile, owner->thread)->deepest,
                         (struct gmon_deepest_stack){head.bytes, head.size, head.path});
    return true;
}

static void write_deepest(const struct gmon_encoder *encoder, const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->threads->len; i++) {
        struct gmon_deepest_stack deepest = GMON_THREAD(profile, i)->deepest;
        struct arcprof_deepest_stack_block head = {.thread = gmon_encode_thread_id(i),
                                                   .bytes = deepest.bytes,
                                                   .size = deepest.size,
                                                   .path = deepest.path};
        if (deepest.size > 0)
            gmon_encode_head(encoder, &head.block, 0);
    }
}

const struct gmon_block_type gmon_deepest_stack_type = {
    .type = ARCPROF_BLOCK_DEEPEST_STACK,
    .head = &deepest_head,
    .read = read_deepest,
    .write = write_deepest,
};
