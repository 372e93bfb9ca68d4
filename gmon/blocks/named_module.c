/* NAMED_MODULE blocks: which names are stored for each module. */
#include "gmon/blocks/block_types.h"
#include "gmon/blocks/decoder.h"
#include "gmon/blocks/encoder.h"
#include "gmon/blocks/merger.h"

static const struct gmon_field named_module_fields[] = {
    GMON_INTEGER_FIELD(struct arcprof_named_module_block, module),
    GMON_INTEGER_FIELD(struct arcprof_named_module_block, names),
    GMON_INTEGER_FIELD(struct arcprof_named_module_block, machine),
};

static const struct gmon_block_head named_module_head =
    GMON_BLOCK_HEAD(struct arcprof_named_module_block, named_module_fields);

static bool read_named_module(struct gmon_decoder *decoder, const struct gmon_block *block,
                              GError **error)
{
    struct arcprof_named_module_block head;
    gmon_decoder_load(decoder, block, &head.block);
    uint32_t index = gmon_decoder_module(decoder, head.module);
    if (index >= GMON_MODULE_UNKNOWN)
        return gmon_decoder_damaged(decoder, block, "names are stored for a module that is missing",
                                    error);
    GMON_MODULE(decoder->profile, index)->names |= head.names;
    GMON_MODULE(decoder->profile, index)->machine = (uint16_t)head.machine;
    return true;
}

static void write_named_modules(const struct gmon_encoder *encoder,
                                const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->modules->len; i++) {
        const struct gmon_module *module = GMON_MODULE(profile, i);
        struct arcprof_named_module_block head = {
            .module = i, .names = module->names, .machine = module->machine};
        if (module->names != 0)
            gmon_encode_head(encoder, &head.block, 0);
    }
}

static void merge_named_modules(struct gmon_merger *merger, struct gmon_addend *addend)
{
    g_array_set_size(merger->missing_names, merger->sum->modules->len);
    for (guint i = 0; i < addend->profile->modules->len; i++) {
        const struct gmon_module *module = GMON_MODULE(addend->profile, i);
        struct gmon_module *sum = GMON_MODULE(merger->sum, addend->modules[i]);
        sum->names |= module->names;
        sum->machine = MAX(sum->machine, module->machine);
        uint32_t *missing = &g_array_index(merger->missing_names, uint32_t, addend->modules[i]);
        if (addend->has_addresses[i])
            *missing |= ~module->names & (GMON_NAMES_FUNCTIONS | GMON_NAMES_LINES);
        if (sum->names & *missing)
            sum->names |= GMON_NAMES_INCOMPLETE;
    }
}

const struct gmon_block_type gmon_named_module_type = {
    .type = ARCPROF_BLOCK_NAMED_MODULE,
    .head = &named_module_head,
    .read = read_named_module,
    .write = write_named_modules,
    .merge = merge_named_modules,
};
