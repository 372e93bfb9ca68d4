/* Recognizes the functions of profiling libraries by their names. */
#include "analyzer/symbols/symbol.h"

#include <glib.h>
#include <string.h>

enum {
    HOOK = SYMBOL_ROLE_HOOK,
    RUNTIME = SYMBOL_ROLE_RUNTIME,
    HIDDEN = SYMBOL_ROLE_HIDDEN_BY_GPROF,
};

/* The hooks come first. */
static const struct {
    const char *name;
    uint8_t roles;
} known_functions[] = {
    {"mcount", HOOK | RUNTIME | HIDDEN}, {"_mcount", HOOK | RUNTIME | HIDDEN},
    {"__fentry__", HOOK | RUNTIME},      {"__gnu_mcount_nc", HOOK | RUNTIME},
    {"__mcount", RUNTIME | HIDDEN},      {"__mcount_internal", RUNTIME | HIDDEN},
    {"_mcount_internal", RUNTIME},       {"mcount_internal", RUNTIME},
    {"_gprof_mcount", HIDDEN},           {"__mcleanup", HIDDEN},
};

unsigned symbol_roles_of(const char *name)
{
    const char *bare = name;
    while (*bare == '_')
        bare++;
    /* This runs for every symbol of a file, so most names must fail on their first letter. */
    if (*bare == 'a' || *bare == 'c')
        return g_str_has_prefix(bare, "arcprof_") || g_str_has_prefix(bare, "cyg_profile_func_")
                   ? RUNTIME
                   : 0;
    if (*bare != 'm' && *bare != 'f' && *bare != 'g')
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(known_functions); i++)
        if (strcmp(name, known_functions[i].name) == 0)
            return known_functions[i].roles;
    return 0;
}

const char *symbol_hook_name(size_t index)
{
    bool is_hook = index < G_N_ELEMENTS(known_functions) && known_functions[index].roles & HOOK;
    return is_hook ? known_functions[index].name : NULL;
}
