#include "analyzer/report/encoding/json_writer.h"

#define DECIMALS 9
#define DECIMAL_SCALE 1000000000

static bool needs_escape(char byte)
{
    return g_ascii_iscntrl(byte) || byte == '"' || byte == '\\' || byte == '<';
}

void json_put_string(struct text_writer *out, const char *text)
{
    g_autofree char *repaired =
        g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    text = repaired ? repaired : text;
    text_char(out, '"');
    for (;;) {
        const char *plain = text;
        while (!needs_escape(*text))
            text++;
        text_bytes(out, plain, (size_t)(text - plain));
        if (!*text)
            break;
        text_string(out, *text < 0x10 ? "\\u000" : "\\u00");
        text_hex(out, (uint64_t)*text++);
    }
    text_char(out, '"');
}

void json_put_decimal(struct text_writer *out, double value)
{
    if (value >= DECIMAL_SCALE) {
        text_fixed(out, value, 0, 3);
        return;
    }
    uint64_t scaled = value > 0 ? (uint64_t)(value * DECIMAL_SCALE + 0.5) : 0;
    text_uint(out, scaled / DECIMAL_SCALE, 0);
    uint32_t fraction = (uint32_t)(scaled % DECIMAL_SCALE);
    if (fraction == 0)
        return;
    char digits[1 + DECIMALS] = ".";
    size_t length = sizeof digits;
    for (size_t i = DECIMALS; i > 0; i--, fraction /= 10)
        digits[i] = (char)('0' + fraction % 10);
    while (digits[length - 1] == '0')
        length--;
    text_bytes(out, digits, length);
}

void json_pack(struct json_writer *json, uint64_t value)
{
    enum { BITS = 5, MORE = 1 << BITS };
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (; value >= MORE; value >>= BITS)
        text_char(json->out, digits[MORE | value % MORE]);
    text_char(json->out, digits[value]);
}
