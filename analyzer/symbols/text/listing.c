/* Symbols from the text that `nm` or /proc/kallsyms prints: "ADDRESS TYPE NAME", then anything. */
#include "analyzer/symbols/image/image_private.h"
#include "analyzer/symbols/text/text_file.h"

static bool parse_line(char *line, struct object_symbol *symbol)
{
    char *rest;
    const char *address = strtok_r(line, " \t", &rest);
    const char *type = strtok_r(NULL, " \t", &rest);
    const char *name = strtok_r(NULL, " \t", &rest);
    if (!name || g_ascii_strcasecmp(type, "t") != 0)
        return false;
    *symbol = (struct object_symbol){
        .name = name,
        .address = g_ascii_strtoull(address, &rest, 16),
        .is_static = *type == 't',
        .is_function = true,
    };
    return *rest == '\0';
}

bool listing_read(struct object *object, const char *path, GError **error)
{
    char *text = text_file_load(path, object->strings, error);
    if (!text)
        return false;
    char *rest;
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        struct object_symbol symbol;
        if (!parse_line(line, &symbol))
            continue;
        if (object->machine == EM_ARM) {
            symbol.is_thumb = symbol.address & 1;
            symbol.address &= ~UINT64_C(1);
        }
        g_array_append_val(object->symbols, symbol);
    }
    return object->symbols->len > 0 ||
           gmon_fail(error, GMON_ERROR_INPUT,
                     "%s: no functions are listed; expected lines as from nm: ADDRESS T NAME",
                     path);
}
