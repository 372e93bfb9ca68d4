/* Looks up addresses in an open image, and makes its parts on first use. */
#include "analyzer/symbols/code/instructions.h"
#include "analyzer/symbols/code/unmasking.h"
#include "analyzer/symbols/elf/code_id.h"
#include "analyzer/symbols/elf/eh_frame.h"
#include "analyzer/symbols/image/image_private.h"

const struct code_range *image_code_at(const struct image *image, uint64_t address)
{
    return object_code_at(&image->internal->object, address);
}

uint32_t image_symbol_from(const struct image *image, uint64_t address)
{
    return symbol_table_from(&image->internal->table, address);
}

uint32_t image_symbol_at(const struct image *image, uint64_t address)
{
    return symbol_table_at(&image->internal->table, address);
}

static uint32_t symbol_starting_at(const struct image *image, uint64_t address)
{
    uint32_t symbol = image_symbol_at(image, address);
    return symbol != GMON_NONE && image->symbols[symbol].address == address ? symbol : GMON_NONE;
}

uint32_t *image_listed_positions(const struct image *image)
{
    GArray *listed = image->internal->object.symbols;
    uint32_t *positions = g_new0(uint32_t, image->symbol_count + 1);
    for (guint i = listed->len; i-- > 0;) {
        uint32_t symbol =
            symbol_starting_at(image, g_array_index(listed, struct object_symbol, i).address);
        if (symbol != GMON_NONE)
            positions[symbol] = i;
    }
    return positions;
}

bool image_unmasks_before(const struct image *image, uint64_t address)
{
    return unmasks_interrupts_before(&image->internal->object, address);
}

bool image_direct_calls(const struct image *image, uint32_t symbol, GArray *calls)
{
    guint count = calls->len;
    if (!instructions_direct_calls(&image->internal->object, &image->symbols[symbol], calls))
        return false;
    struct direct_call *all = (void *)calls->data;
    for (guint i = count; i < calls->len; i++)
        if (symbol_starting_at(image, all[i].target) != GMON_NONE)
            all[count++] = all[i];
    g_array_set_size(calls, count);
    return true;
}

const GArray *image_function_ranges(const struct image *image)
{
    struct image_private *internal = image->internal;
    if (!internal->function_ranges)
        internal->function_ranges = eh_frame_functions(internal->file, &internal->object);
    return internal->function_ranges;
}

const char *image_code_id(const struct image *image)
{
    struct image_private *internal = image->internal;
    for (uint32_t i = 0; !internal->code_id && i < image->code_count; i++)
        if (!image->code[i].bytes)
            return NULL;
    if (!internal->code_id)
        internal->code_id = elf_file_code_id(internal->file);
    return internal->code_id;
}

struct debug_search image_debug_search(const struct image *image)
{
    const struct image_options *options = &image->internal->options;
    return (struct debug_search){options->debug_directory, options->sysroot,
                                 options->ask_debuginfod, image->internal->notices};
}

struct debug_info *image_debug_info(struct image *image)
{
    struct image_private *internal = image->internal;
    if (!internal->debug_info)
        internal->debug_info = debug_info_new((struct debug_source){
            .path = image->path,
            .file = internal->debug_file ? internal->debug_file : internal->file,
            .object = &internal->object,
            .symbols = &internal->table,
            .search = image_debug_search(image),
        });
    return internal->debug_info;
}
