/* Answers questions about the names in an image. */
#include "analyzer/symbols/demangle.h"
#include "analyzer/symbols/elf/elf_symbols.h"
#include "analyzer/symbols/image/image_private.h"
#include "analyzer/symbols/table/folding.h"

#include <dwarf.h>

bool image_mentions(const struct image *image, const char *name)
{
    return elf_symbols_has_dynamic(image->internal->file, name) ||
           object_find_symbol(&image->internal->object, name);
}

bool image_calls_hook(const struct image *image)
{
    const char *name;
    for (size_t i = 0; (name = symbol_hook_name(i)); i++)
        if (image_mentions(image, name))
            return true;
    return false;
}

void image_folded_names(const struct image *image, uint32_t symbol, GPtrArray *names)
{
    if (image->symbols[symbol].may_be_folded && !image->stripped)
        folded_find(image->internal->table.folded, &image->symbols[symbol], names);
}

/* A name such as pkg__run is Ada's only if the program has GNAT's runtime, and the debug
 * information at `address` does not name another language. */
static bool is_ada(struct image *image, const char *name, uint64_t address)
{
    if (name[0] == '_' || !strstr(name, "__"))
        return g_str_has_prefix(name, "_ada_");
    struct image_private *internal = image->internal;
    if (internal->ada == ADA_UNCHECKED)
        internal->ada = image_mentions(image, "__gnat_initialize") ? ADA_PRESENT : ADA_ABSENT;
    if (internal->ada == ADA_ABSENT)
        return false;
    struct debug_info *info = image_debug_info(image);
    struct debug_unit *unit = debug_unit_at(info, address);
    int language = unit ? dwarf_srclang(debug_unit_entries(info, unit)) : DW_LANG_Ada95;
    return language == DW_LANG_Ada83 || language == DW_LANG_Ada95;
}

const char *image_demangle(struct image *image, const char *name, uint64_t address,
                           const char *style)
{
    struct object *object = &image->internal->object;
    if (object->underscores && name[0] == '_' && name[1])
        name++;
    if ((!style || strcmp(style, "auto") == 0) && is_ada(image, name, address))
        style = "gnat";
    g_autofree char *readable = demangle_name(name, style);
    return readable ? g_string_chunk_insert(object->strings, readable) : name;
}
