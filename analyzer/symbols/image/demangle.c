/* Raw names made readable: C++, Rust, D and Ada by libiberty, Fortran's modules here. */
#include "analyzer/symbols/dwarf/debug_info.h"
#include "analyzer/symbols/image/image_private.h"

#include <demangle.h>
#include <dwarf.h>

enum { DEMANGLE_FLAGS = DMGL_PARAMS | DMGL_ANSI };

/* gfortran's __solver_MOD_relax is solver::relax. */
static char *demangle_fortran(const char *name)
{
    const char *separator = g_str_has_prefix(name, "__") ? strstr(name + 2, "_MOD_") : NULL;
    if (!separator || !g_ascii_islower(name[2]) || !separator[5])
        return NULL;
    return g_strdup_printf("%.*s::%s", (int)(separator - name - 2), name + 2, separator + 5);
}

/* Ada's names look like those of C, so only the program and the unit can tell. */
static bool is_ada(struct image *image, const char *name, uint64_t address)
{
    if (name[0] == '_' || !strstr(name, "__"))
        return g_str_has_prefix(name, "_ada_");
    struct image_private *internal = image->internal;
    if (internal->ada == ADA_UNCHECKED)
        internal->ada = image_mentions(image, "__gnat_initialize") ? ADA_PRESENT : ADA_ABSENT;
    if (internal->ada == ADA_ABSENT)
        return false;
    struct debug_unit *unit = debug_unit_at(image, address);
    int language = unit ? dwarf_srclang(debug_unit_entries(image, unit)) : DW_LANG_Ada95;
    return language == DW_LANG_Ada83 || language == DW_LANG_Ada95;
}

static char *demangle_as(const char *name, enum demangling_styles style)
{
    char *readable = style > 0 ? cplus_demangle(name, DEMANGLE_FLAGS | (int)style) : NULL;
    /* Ada's demangler puts the names that it does not know in brackets. */
    if (readable && style == gnat_demangling && readable[0] == '<')
        g_clear_pointer(&readable, g_free);
    return readable;
}

static char *demangle(struct image *image, const char *name, uint64_t address, const char *style)
{
    enum demangling_styles chosen = style ? cplus_demangle_name_to_style(style) : auto_demangling;
    if (chosen != auto_demangling)
        return demangle_as(name, chosen);
    if (is_ada(image, name, address))
        return demangle_as(name, gnat_demangling);
    if (name[0] != '_')
        return NULL;
    if (name[1] == '_')
        return demangle_fortran(name);
    return demangle_as(name, name[1] == 'D' ? dlang_demangling : auto_demangling);
}

const char *image_demangle(struct image *image, const char *name, uint64_t address,
                           const char *style)
{
    struct object *object = &image->internal->object;
    if (object->underscores && name[0] == '_' && name[1])
        name++;
    const char *stub_suffix = strchrnul(name, '@');
    g_autofree char *stem = *stub_suffix ? g_strndup(name, (size_t)(stub_suffix - name)) : NULL;
    g_autofree char *readable = demangle(image, stem ? stem : name, address, style);
    if (!readable)
        return name;
    g_autofree char *whole = stem ? g_strconcat(readable, stub_suffix, NULL) : NULL;
    return g_string_chunk_insert(object->strings, whole ? whole : readable);
}
