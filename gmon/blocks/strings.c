/* STRINGS blocks: the texts of the stored names, each one once. */
#include "gmon/blocks/block_types.h"
#include "gmon/blocks/decoder.h"
#include "gmon/blocks/encoder.h"

/* A block is ended once it holds this many bytes, so that its size fits its field. */
enum { FULL_BLOCK_SIZE = 1 << 24 };

static const struct gmon_field strings_fields[] = {
    GMON_INTEGER_FIELD(struct arcprof_strings_block, count),
};

static const struct gmon_block_head strings_head =
    GMON_BLOCK_HEAD(struct arcprof_strings_block, strings_fields);

static bool read_strings(struct gmon_decoder *decoder, const struct gmon_block *block,
                         GError **error)
{
    struct arcprof_strings_block head;
    gmon_decoder_load(decoder, block, &head.block);
    size_t left;
    const char *text = (const char *)gmon_decoder_body(decoder, block, &left);
    for (uint32_t i = 0; i < head.count; i++) {
        size_t length = strnlen(text, left);
        if (length == left)
            return gmon_decoder_damaged(decoder, block, "a stored name overruns its block", error);
        g_ptr_array_add(decoder->strings,
                        (char *)gmon_names_intern(&decoder->profile->names, text));
        text += length + 1;
        left -= length + 1;
    }
    return true;
}

static void write_strings(const struct gmon_encoder *encoder, const struct gmon_profile *profile)
{
    (void)profile;
    const GPtrArray *strings = encoder->strings->strings;
    for (guint i = 0, end = 0; i < strings->len;) {
        size_t size = 0;
        while (end < strings->len && size < FULL_BLOCK_SIZE)
            size += strlen(strings->pdata[end++]) + 1;
        size_t filler = -size % 4;
        struct arcprof_strings_block head = {.count = end - i};
        gmon_encode_head(encoder, &head.block, size + filler);
        for (; i < end; i++)
            arcprof_stream_bytes(encoder->writer, strings->pdata[i], strlen(strings->pdata[i]) + 1);
        arcprof_stream_uint(encoder->writer, 0, filler);
    }
}

/* A merge copies the strings together with the rows that use them. */
const struct gmon_block_type gmon_strings_type = {
    .type = ARCPROF_BLOCK_STRINGS,
    .head = &strings_head,
    .read = read_strings,
    .write = write_strings,
};
