/* Tells the system's libraries from the user's own. */
#ifndef ANALYZER_BASE_SYSTEM_FOLDER_H
#define ANALYZER_BASE_SYSTEM_FOLDER_H

#include <glib.h>
#include <stdbool.h>

static inline bool is_in_system_folder(const char *path)
{
    static const char *const folders[] = {"/lib/", "/lib32/", "/lib64/", "/libx32/", "/usr/lib"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (g_str_has_prefix(path, folders[i]))
            return true;
    return false;
}

#endif
