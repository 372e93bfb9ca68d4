#include "analyzer/resolve/profile.h"

/* Two more modules follow the profile's own: GMON_MODULE_UNKNOWN and GMON_MODULE_MARK. */
static struct module *module_at(const struct resolved_profile *profile, uint32_t index)
{
    if (index < profile->module_count)
        return &profile->modules[index];
    return &profile->modules[profile->module_count + (index == GMON_MODULE_MARK)];
}

const struct module *resolved_module(const struct resolved_profile *profile, uint32_t index)
{
    struct module *module = module_at(profile, index);
    if (module->origin == MODULE_UNOPENED)
        module_open(module, profile->source, profile->notices);
    return module;
}

const char *resolved_module_name(const struct resolved_profile *profile, uint32_t index)
{
    return module_at(profile, index)->name;
}

const char *resolved_readable_name(const struct resolved_profile *profile, uint32_t module,
                                   const char *raw_name, uint64_t address)
{
    if (profile->options.raw_names)
        return raw_name;
    return module_readable_name(resolved_module(profile, module), raw_name, address,
                                profile->options.demangle_style);
}

const char *resolved_name_at(const struct resolved_profile *profile, uint32_t module_index,
                             uint64_t address)
{
    const struct module *module = resolved_module(profile, module_index);
    uint32_t symbol = module_symbol_at(module, address);
    if (symbol == GMON_NONE || module->symbols[symbol].kind == SYMBOL_UNNAMED)
        return NULL;
    return resolved_readable_name(profile, module_index, module->symbols[symbol].name, address);
}

const char *function_name(const struct resolved_profile *profile, struct function *function)
{
    if (!function->readable_name)
        function->readable_name =
            function->symbol == GMON_NONE
                ? function->raw_name
                : resolved_readable_name(profile, function->module, function->raw_name,
                                         function->address);
    return function->readable_name;
}

struct source_position function_position(const struct resolved_profile *profile,
                                         struct function *function)
{
    if (!function->has_position && function->symbol != GMON_NONE)
        function->position =
            module_position(resolved_module(profile, function->module), function->address);
    function->has_position = true;
    return function->position;
}

const char *resolved_thread_label(const struct resolved_profile *profile, uint32_t thread)
{
    return thread == GMON_NONE ? "<unrecorded>" : profile->threads[thread].unique_label;
}

const char *resolved_keep_string(const struct resolved_profile *profile, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(profile->strings, text);
}
