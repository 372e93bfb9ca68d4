#include "analyzer/resolve/module/module.h"

#include "analyzer/base/system_folder.h"
#include "analyzer/resolve/module/objdump.h"
#include "analyzer/resolve/module/stored_module.h"
#include "analyzer/symbols/demangle.h"
#include "analyzer/symbols/program.h"
#include "gmon/model/module_id.h"

void module_init(struct module *module, const struct gmon_profile *profile, struct program *program,
                 uint32_t index)
{
    *module = (struct module){.name = program_module_name(program, index),
                              .origin = MODULE_MISSING,
                              .program = program,
                              .index = index};
    if (index >= profile->modules->len)
        return;
    const struct gmon_module *recorded = GMON_MODULE(profile, index);
    module->origin = MODULE_UNOPENED;
    module->path = recorded->path;
    if (recorded->build_id && !gmon_is_code_id(recorded->build_id))
        module->build_id = recorded->build_id;
}

bool module_is_system_library(const struct module *module)
{
    return !module->is_own_code && module->path &&
           (is_in_system_folder(module->path) || !strchr(module->path, '/') /* the vDSO */);
}

/* True if the binary would add nothing about the code that ran, except its instructions. */
static bool stored_names_suffice(const struct module *module, const struct gmon_module *recorded)
{
    return recorded->names & GMON_NAMES_FUNCTIONS &&
           !(recorded->names & (GMON_NAMES_STRIPPED | GMON_NAMES_INCOMPLETE)) &&
           (recorded->names & GMON_NAMES_LINES || module->skips_lines);
}

/* A binary tells more than stored names do, so it is preferred unless it was stripped since. But if
 * the profile has no id for the module, a file at the recorded path may be another build, and only
 * one that the user named is trusted. */
static struct image *find_binary(const struct module *module, const struct gmon_module *recorded)
{
    bool has_names = recorded->names & GMON_NAMES_FUNCTIONS;
    if (has_names && !recorded->build_id && module->index != program_named_module(module->program))
        return NULL;
    if (program_options(module->program)->prefers_stored_names &&
        stored_names_suffice(module, recorded))
        return NULL;
    struct image *image = program_image(module->program, module->index);
    if (!image || (image->code_count == 0 && image->symbol_count == 0))
        return NULL;
    return has_names && image->stripped && !(recorded->names & GMON_NAMES_STRIPPED) ? NULL : image;
}

static void use_binary(struct module *module, struct image *image)
{
    module->origin = MODULE_FROM_BINARY;
    module->image = image;
    module->objdump = objdump_new(image);
    module->symbols = image->symbols;
    module->symbol_count = image->symbol_count;
    module->machine = image->machine;
    module->stripped = image->stripped;
    module->has_interpreter = image->has_interpreter;
    module->has_every_function = true;
    module->is_coherent =
        image->kind == GMON_EXECUTABLE_LOUT || image->kind == GMON_EXECUTABLE_COFF;
    if (module->index == GMON_EXECUTABLE)
        module->path = image->path;
}

static void use_stored_names(struct module *module, const struct gmon_profile *profile,
                             GPtrArray *notices)
{
    const struct gmon_module *recorded = GMON_MODULE(profile, module->index);
    module->origin = MODULE_FROM_STORED_NAMES;
    module->stored = stored_module_new(&profile->names, module->index);
    module->symbols = module->stored->symbols;
    module->symbol_count = module->stored->symbol_count;
    module->machine = recorded->machine;
    module->stripped = recorded->names & GMON_NAMES_STRIPPED;
    module->has_every_function = recorded->names & GMON_NAMES_EVERY_FUNCTION;
    module->is_coherent = recorded->names & GMON_NAMES_COHERENT;
    if (recorded->names & GMON_NAMES_INCOMPLETE)
        gmon_notice(notices,
                    "only some of the profiles in this sum store the names of %s, so part of its "
                    "code may be shown as unknown; pack each profile before adding them up",
                    module->name);
}

void module_open(struct module *module, const struct gmon_profile *profile, GPtrArray *notices)
{
    const struct gmon_module *recorded = GMON_MODULE(profile, module->index);
    module->strings = g_string_chunk_new(1 << 12);
    module->skips_lines =
        program_options(module->program)->no_system_lines && module_is_system_library(module);
    struct image *image = find_binary(module, recorded);
    if (image)
        use_binary(module, image);
    else if (recorded->names & GMON_NAMES_FUNCTIONS)
        use_stored_names(module, profile, notices);
    else
        module->origin = MODULE_MISSING;
}

void module_clear(struct module *module)
{
    g_clear_pointer(&module->objdump, objdump_free);
    g_clear_pointer(&module->stored, stored_module_free);
    g_clear_pointer(&module->strings, g_string_chunk_free);
}

uint32_t module_symbol_from(const struct module *module, uint64_t address)
{
    if (module->image)
        return image_symbol_from(module->image, address);
    return module->stored ? stored_symbol_from(module->stored, address) : 0;
}

uint32_t module_symbol_at(const struct module *module, uint64_t address)
{
    if (module->image)
        return image_symbol_at(module->image, address);
    return module->stored ? stored_symbol_at(module->stored, address) : GMON_NONE;
}

bool module_has_code(const struct module *module, uint64_t start, uint64_t end)
{
    const struct image *image = module->image;
    for (uint32_t i = 0; image && i < image->code_count && image->code[i].start < end; i++)
        if (start < image->code[i].end)
            return true;
    return module->stored && stored_has_code(module->stored, start, end);
}

bool module_unmasks_before(const struct module *module, uint64_t start, uint64_t end)
{
    enum { WIDEST_INSTRUCTION = 4 };
    if (!module->image || end - start > WIDEST_INSTRUCTION)
        return false;
    while (start < end && !image_unmasks_before(module->image, start))
        start++;
    return start < end;
}

uint32_t *module_listing_order(const struct module *module)
{
    if (module->image)
        return image_listed_positions(module->image);
    uint32_t *order = g_new(uint32_t, (size_t)module->symbol_count + 1);
    for (uint32_t i = 0; i < module->symbol_count; i++)
        order[i] = stored_listing_position(module->stored, i);
    return order;
}

const char *module_readable_name(const struct module *module, const char *name, uint64_t address,
                                 const char *style)
{
    if (module->image)
        return image_demangle(module->image, name, address, style);
    const char *stored = style ? NULL : stored_readable_name(module->stored, name);
    if (stored)
        return stored;
    g_autofree char *readable = demangle_name(name, style);
    return readable ? g_string_chunk_insert(module->strings, readable) : name;
}

const char *module_folded_names(const struct module *module, uint32_t symbol)
{
    if (!module->image)
        return module->stored->functions.rows[symbol].folded;
    if (!module->symbols[symbol].may_be_folded)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    image_folded_names(module->image, symbol, names);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(
            list, "%s%s", i > 0 ? ", " : "",
            module_readable_name(module, names->pdata[i], module->symbols[symbol].address, NULL));
    return names->len > 0 ? g_string_chunk_insert(module->strings, list->str) : NULL;
}

struct source_position module_position(const struct module *module, uint64_t address)
{
    if (module->skips_lines)
        return (struct source_position){0};
    if (module->image)
        return image_position(module->image, address);
    return module->stored ? stored_position(module->stored, address) : (struct source_position){0};
}

uint64_t module_position_end(const struct module *module, uint64_t address)
{
    if (module->skips_lines)
        return UINT64_MAX;
    if (module->image)
        return image_position_end(module->image, address);
    return module->stored ? stored_position_end(module->stored, address) : UINT64_MAX;
}

void module_line_entries(const struct module *module, uint32_t symbol, GArray *entries)
{
    if (module->skips_lines)
        return;
    if (module->image)
        image_line_entries(module->image, symbol, entries);
    else
        stored_line_entries(module->stored, symbol, entries);
}

void module_inline_chain(const struct module *module, uint64_t address, GArray *frames)
{
    if (module->skips_lines)
        return;
    if (module->image)
        image_inline_chain(module->image, address, frames);
    else if (module->stored)
        stored_inline_chain(module->stored, address, frames);
}

void module_tail_call_path(const struct module *module, uint64_t return_address, uint32_t callee,
                           GArray *symbols)
{
    if (module->image)
        image_tail_call_path(module->image, return_address, callee, symbols);
    else
        stored_tail_call_path(module->stored, return_address, callee, symbols);
}

bool module_visit_direct_calls(const struct module *module, uint32_t symbol,
                               void (*visit)(void *context, uint64_t site, uint64_t target),
                               void *context)
{
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(struct direct_call));
    if (!module->image || !image_direct_calls(module->image, symbol, calls))
        return false;
    for (guint i = 0; i < calls->len; i++) {
        const struct direct_call *call = &g_array_index(calls, struct direct_call, i);
        visit(context, call->site, call->target);
    }
    return true;
}

void module_check_source(const struct module *module, const char *path, const char *found_path,
                         const char *text, size_t size)
{
    program_check_source(module->program, module->index, path, found_path, text, size);
}
