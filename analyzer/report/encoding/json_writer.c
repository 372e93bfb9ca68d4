#include "analyzer/report/encoding/json_writer.h"

#define DECIMALS 9
#define DECIMAL_SCALE 1000000000

/* True for the ASCII characters that stand for themselves. One test of a bit decides, because C++
 * names make megabytes of strings. */
static bool is_plain(unsigned char byte)
{
    static const uint64_t plain[4] = {
        UINT64_MAX << ' ' & ~(UINT64_C(1) << '"' | UINT64_C(1) << '<'),
        UINT64_MAX >> 1 & ~(UINT64_C(1) << ('\\' - 64)),
    };
    return plain[byte / 64] >> byte % 64 & 1;
}

/* Writes the character that `text` starts with, which is not plain, and returns its size. */
static size_t put_special(struct text_writer *out, const char *text)
{
    static const char digits[] = "0123456789abcdef";
    unsigned char byte = (unsigned char)*text;
    if (byte < 0x80) {
        char escape[] = {'\\', 'u', '0', '0', digits[byte / 16], digits[byte % 16]};
        text_bytes(out, escape, sizeof escape);
        return 1;
    }
    if (!g_unichar_validate(g_utf8_get_char_validated(text, -1))) {
        text_string(out, "\ufffd");
        return 1;
    }
    size_t size = (size_t)(g_utf8_next_char(text) - text);
    text_bytes(out, text, size);
    return size;
}

void json_put_string(struct text_writer *out, const char *text)
{
    text_char(out, '"');
    for (;;) {
        const char *plain = text;
        while (is_plain((unsigned char)*text))
            text++;
        text_bytes(out, plain, (size_t)(text - plain));
        if (!*text)
            break;
        text += put_special(out, text);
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
