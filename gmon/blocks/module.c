/* MODULE blocks: the executables and libraries of a run. */
#include "gmon/blocks/block_types.h"
#include "gmon/blocks/decoder.h"
#include "gmon/blocks/encoder.h"
#include "gmon/blocks/merger.h"

static const struct gmon_field module_fields[] = {
    GMON_INTEGER_FIELD(struct arcprof_module_block, build_id_size),
    GMON_INTEGER_FIELD(struct arcprof_module_block, path_size),
    GMON_INTEGER_FIELD(struct arcprof_module_block, space),
    GMON_INTEGER_FIELD(struct arcprof_module_block, start),
    GMON_INTEGER_FIELD(struct arcprof_module_block, end),
    GMON_INTEGER_FIELD(struct arcprof_module_block, bias),
};

static const struct gmon_block_head module_head =
    GMON_BLOCK_HEAD(struct arcprof_module_block, module_fields);

static bool read_module(struct gmon_decoder *decoder, const struct gmon_block *block,
                        GError **error)
{
    struct arcprof_module_block head;
    gmon_decoder_load(decoder, block, &head.block);
    size_t text_size;
    const uint8_t *text = gmon_decoder_body(decoder, block, &text_size);
    if ((size_t)head.build_id_size + head.path_size > text_size)
        return gmon_decoder_damaged(decoder, block, "a module's name overruns its block", error);
    g_autofree char *build_id = gmon_build_id_text(text, head.build_id_size);
    g_autofree char *path =
        head.path_size ? g_strndup((const char *)text + head.build_id_size, head.path_size) : NULL;
    struct gmon_module module = {.path = path, .build_id = build_id};

    bool is_executable = head.block.flags & ARCPROF_MODULE_EXECUTABLE;
    uint32_t index = GMON_EXECUTABLE;
    if (is_executable && g_hash_table_size(decoder->programs) == 0)
        gmon_catalog_name_executable(decoder->catalog, &module);
    else
        index = gmon_catalog_module(decoder->catalog, &module);
    if (is_executable)
        g_hash_table_insert(decoder->programs, GUINT_TO_POINTER(head.space),
                            GUINT_TO_POINTER(index));
    g_array_append_val(decoder->modules, index);
    struct gmon_mapping mapping = {head.start, head.end, head.bias, head.space, index};
    if (mapping.start < mapping.end)
        g_array_append_val(decoder->mappings, mapping);
    return true;
}

static void write_module(const struct gmon_encoder *encoder, const struct gmon_module *module,
                         bool is_executable)
{
    size_t id_size = module->build_id ? strlen(module->build_id) / 2 : 0;
    size_t path_size = module->path ? strlen(module->path) : 0;
    size_t filler = -(id_size + path_size) % 4;
    struct arcprof_module_block head = {
        .block.flags = is_executable ? ARCPROF_MODULE_EXECUTABLE : 0,
        .build_id_size = (uint16_t)id_size,
        .path_size = (uint16_t)path_size,
    };
    gmon_encode_head(encoder, &head.block, id_size + path_size + filler);
    for (const char *digits = module->build_id; id_size > 0; id_size--, digits += 2)
        arcprof_stream_uint(
            encoder->writer,
            (uint8_t)(g_ascii_xdigit_value(digits[0]) << 4 | g_ascii_xdigit_value(digits[1])), 1);
    arcprof_stream_bytes(encoder->writer, module->path, path_size);
    arcprof_stream_uint(encoder->writer, 0, filler);
}

static void write_modules(const struct gmon_encoder *encoder, const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->modules->len; i++)
        write_module(encoder, GMON_MODULE(profile, i), i == GMON_EXECUTABLE);
}

static bool is_nameless(const struct gmon_module *module)
{
    return !module->path && !module->build_id;
}

/* One build may have run from several paths. The sum keeps the first in alphabetical order, so that
 * it does not depend on the order of the profiles. */
static void keep_first_path(struct gmon_module *kept, const struct gmon_module *module)
{
    if (module->build_id && module->path && (!kept->path || strcmp(module->path, kept->path) < 0)) {
        g_free(kept->path);
        kept->path = g_strdup(module->path);
    }
}

static void merge_modules(struct gmon_merger *merger, struct gmon_addend *addend)
{
    const struct gmon_profile *profile = addend->profile;
    const struct gmon_module *executable = GMON_MODULE(profile, GMON_EXECUTABLE);
    if (is_nameless(GMON_MODULE(merger->sum, GMON_EXECUTABLE)))
        gmon_catalog_name_executable(&merger->catalog, executable);
    bool own_module = merger->any_program && !is_nameless(executable);
    addend->modules[GMON_EXECUTABLE] =
        own_module ? gmon_catalog_module(&merger->catalog, executable) : GMON_EXECUTABLE;
    for (guint i = 1; i < profile->modules->len; i++)
        addend->modules[i] = gmon_catalog_module(&merger->catalog, GMON_MODULE(profile, i));
    for (guint i = 0; merger->sorted && i < profile->modules->len; i++)
        keep_first_path(GMON_MODULE(merger->sum, addend->modules[i]), GMON_MODULE(profile, i));
}

const struct gmon_block_type gmon_module_type = {
    .type = ARCPROF_BLOCK_MODULE,
    .head = &module_head,
    .read = read_module,
    .finish_reading = gmon_decoder_sort_mappings,
    .write = write_modules,
    .merge = merge_modules,
};
