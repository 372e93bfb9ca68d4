#include "analyzer/report/gprof/object_map.h"

#include "analyzer/base/text_file.h"

#include <string.h>

/* Splits "FILE:ADDRESS TYPE NAME" in place. FILE may hold colons and spaces, and an undefined
 * symbol has blanks for its address. */
static bool parse_line(char *line, char *type, char **name)
{
    for (char *colon = line; (colon = strchr(colon, ':')); colon++) {
        char *after = colon + 1 + strspn(colon + 1, "0123456789abcdefABCDEF");
        char *letter = after + strspn(after, " \t");
        if (letter == after || !letter[0] || !g_ascii_isspace(letter[1]))
            continue;
        *colon = '\0';
        *type = *letter;
        *name = g_strstrip(letter + 1);
        return true;
    }
    return false;
}

bool object_map_read(struct object_map *map, const char *path, GError **error)
{
    *map = (struct object_map){g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal),
                               g_string_chunk_new(1 << 12)};
    char *text = text_file_load(path, map->strings, error), *rest;
    if (!text)
        return false;
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        char type, *name, *file = g_strchug(line);
        if (!parse_line(file, &type, &name))
            continue;
        g_ptr_array_add(map->files, file);
        if (type == 'T' || (strchr("tW", type) && !g_hash_table_contains(map->file_of_name, name)))
            g_hash_table_insert(map->file_of_name, name, file);
    }
    return map->files->len > 0 ||
           gmon_fail(error, GMON_ERROR_INPUT,
                     "%s: no symbols are listed; expected lines as from nm -A: "
                     "FILE:ADDRESS T NAME",
                     path);
}

void object_map_clear(struct object_map *map)
{
    g_ptr_array_unref(map->files);
    g_hash_table_unref(map->file_of_name);
    g_string_chunk_free(map->strings);
}
