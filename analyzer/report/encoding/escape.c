#include "analyzer/report/encoding/escape.h"

void escape_line(GString *line, const char *text, const char *reserved)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    const char *plain = valid, *at = valid;
    for (const char *next_reserved = strpbrk(valid, reserved); *at; at++) {
        if (at != next_reserved && !g_ascii_iscntrl(*at))
            continue;
        g_string_append_len(line, plain, at - plain);
        g_string_append_printf(line, "\\x%02x", (unsigned)*at);
        plain = at + 1;
        if (at == next_reserved)
            next_reserved = strpbrk(plain, reserved);
    }
    g_string_append_len(line, plain, at - plain);
}

void text_escaped(struct text_writer *out, const char *text)
{
    const char *end = text;
    while (g_ascii_isprint(*end))
        end++;
    text_bytes(out, text, (size_t)(end - text));
    if (*end) {
        g_autoptr(GString) rest = g_string_new(NULL);
        escape_line(rest, end, "");
        text_bytes(out, rest->str, rest->len);
    }
}
