#include "analyzer/symbols/demangle.h"

#include <demangle.h>
#include <glib.h>
#include <string.h>

enum { DEMANGLE_FLAGS = DMGL_PARAMS | DMGL_ANSI };

/* gfortran's __solver_MOD_relax is solver::relax. */
static char *demangle_fortran(const char *name)
{
    const char *separator = strstr(name + 2, "_MOD_");
    if (!separator || !g_ascii_islower(name[2]) || !separator[5])
        return NULL;
    return g_strdup_printf("%.*s::%s", (int)(separator - name - 2), name + 2, separator + 5);
}

static char *demangle_as(const char *name, enum demangling_styles style)
{
    char *readable = style > 0 ? cplus_demangle(name, DEMANGLE_FLAGS | (int)style) : NULL;
    /* Ada's demangler puts the names that it does not know in brackets. */
    if (readable && style == gnat_demangling && readable[0] == '<')
        g_clear_pointer(&readable, g_free);
    return readable;
}

static char *demangle_stem(const char *name, const char *style)
{
    enum demangling_styles chosen = style ? cplus_demangle_name_to_style(style) : auto_demangling;
    if (chosen != auto_demangling)
        return demangle_as(name, chosen);
    if (name[0] != '_')
        return NULL;
    if (name[1] == '_')
        return demangle_fortran(name);
    return demangle_as(name, name[1] == 'D' ? dlang_demangling : auto_demangling);
}

char *demangle_name(const char *name, const char *style)
{
    const char *suffix = strchr(name, '@');
    if (!suffix)
        return demangle_stem(name, style);
    g_autofree char *stem = g_strndup(name, (size_t)(suffix - name));
    g_autofree char *readable = demangle_stem(stem, style);
    return readable ? g_strconcat(readable, suffix, NULL) : NULL;
}
