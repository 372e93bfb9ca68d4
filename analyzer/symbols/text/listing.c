#include "analyzer/symbols/text/listing.h"

#include "analyzer/base/text_file.h"

#include <elf.h>

#define BLANKS " \t"

static bool parse_hex(const char *word, uint64_t *value)
{
    char *end;
    *value = g_ascii_strtoull(word, &end, 16);
    return *end == '\0';
}

/* A name is one word, and a module or a source line may follow it. The exception is a name that
 * `nm -C` demangled, which has brackets and runs up to a tab. */
static char *cut_name(char *rest)
{
    char *name = rest + strspn(rest, BLANKS);
    name[strcspn(name, "\t")] = '\0';
    if (!strpbrk(name, "(<"))
        name[strcspn(name, " ")] = '\0';
    return g_strchomp(name);
}

/* The line is "ADDRESS TYPE NAME" or "ADDRESS SIZE TYPE NAME". A type is a single letter. */
static bool parse_line(char *line, struct object_symbol *symbol)
{
    *symbol = (struct object_symbol){0};
    char *rest;
    const char *address = strtok_r(line, BLANKS, &rest);
    const char *type = strtok_r(NULL, BLANKS, &rest);
    if (type && (type[1] || g_ascii_isdigit(type[0])))
        type = parse_hex(type, &symbol->size) ? strtok_r(NULL, BLANKS, &rest) : NULL;
    if (!type || type[1] || !parse_hex(address, &symbol->address))
        return false;
    symbol->name = cut_name(rest);
    symbol->is_static = *type == 't';
    symbol->is_weak = *type == 'W';
    /* Without a size, a weak function looks like any weak label. */
    symbol->is_function = !symbol->is_weak || symbol->size;
    return *symbol->name && strchr("tTW", *type);
}

bool listing_read(struct object *object, const char *path, GError **error)
{
    char *text = text_file_load(path, object->strings, error);
    if (!text)
        return false;
    char *rest;
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        struct object_symbol symbol;
        if (!parse_line(line, &symbol) ||
            (!symbol.is_function && !object_code_at(object, symbol.address)))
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
