#include "analyzer/report/terminal/screen.h"

#include "analyzer/report/encoding/escape.h"

#include <inttypes.h>
#include <math.h>

#define ESCAPE '\033'
#define HOT_SHARE 0.10
#define WARM_SHARE 0.03

char *screen_clean(const char *text)
{
    g_autoptr(GString) line = g_string_new(NULL);
    escape_line(line, text, "");
    GString *clean = g_string_sized_new(line->len);
    for (const char *at = line->str; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character < 0x80 || (g_unichar_isprint(character) && !g_unichar_isspace(character)))
            g_string_append_unichar(clean, character);
        else
            g_string_append_printf(clean, "\\u%04x", character);
    }
    return g_string_free(clean, false);
}

static unsigned columns_at(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    if (character < 0x80)
        return 1;
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

unsigned screen_columns(const char *text)
{
    unsigned columns = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        if (*at == ESCAPE)
            at = strchr(at, 'm');
        else
            columns += columns_at(at);
    }
    return columns;
}

void screen_append(GString *out, const struct screen *screen, enum style style, const char *text)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1", [STYLE_DIM] = "2", [STYLE_WARM] = "33", [STYLE_HOT] = "31"};
    if (screen->has_colour && style != STYLE_PLAIN && *text)
        g_string_append_printf(out, "%c[%sm%s%c[m", ESCAPE, codes[style], text, ESCAPE);
    else
        g_string_append(out, text);
}

char *screen_cut(const struct screen *screen, const char *text, unsigned width, unsigned head)
{
    if (screen_columns(text) <= width)
        return g_strdup(text);
    const char *ellipsis = screen_symbol(screen, "…", "..");
    if (width < screen_columns(ellipsis))
        return g_strdup("");
    unsigned room = width - screen_columns(ellipsis), used = 0;
    const char *head_end = text, *tail = text + strlen(text);
    for (; used + columns_at(head_end) <= MIN(head, room); head_end = g_utf8_next_char(head_end))
        used += columns_at(head_end);
    for (; head < room && used + columns_at(g_utf8_prev_char(tail)) <= room;
         tail = g_utf8_prev_char(tail))
        used += columns_at(g_utf8_prev_char(tail));
    return g_strdup_printf("%.*s%s%s", (int)(head_end - text), text, ellipsis, tail);
}

enum style style_of_share(double share)
{
    return share >= HOT_SHARE ? STYLE_HOT : share >= WARM_SHARE ? STYLE_WARM : STYLE_PLAIN;
}

char *screen_bar(const struct screen *screen, double fraction, unsigned width)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    unsigned steps = screen->has_unicode ? G_N_ELEMENTS(eighths) : 1;
    unsigned length = fraction > 0 ? (unsigned)lround(MIN(fraction, 1) * width * steps) : 0;
    GString *bar = g_string_new(NULL);
    for (unsigned i = 0; i < length / steps; i++)
        g_string_append(bar, screen_symbol(screen, "█", "#"));
    g_string_append(bar, eighths[length % steps]);
    return g_string_free(bar, false);
}

char *format_share(double share)
{
    if (!(share > 0))
        return g_strdup("");
    if (share < 0.0005)
        return g_strdup("<0.1%");
    return g_strdup_printf("%.*f%%", share < 0.9995, 100 * share);
}

/* A unit, and how many of the base unit it holds. */
struct unit {
    double size;
    const char *name;
};

/* `units` are in ascending order. */
static char *format_in_units(double value, int digits, const struct unit *units, size_t count)
{
    double magnitude = pow(10, floor(log10(value)) + 1 - digits);
    double rounded = round(value / magnitude) * magnitude * (1 + 1e-9);
    while (count > 1 && rounded < units[count - 1].size)
        count--;
    double scaled = rounded / units[count - 1].size;
    int decimals = CLAMP(digits - 1 - (int)floor(log10(scaled)), 0, 9);
    return g_strdup_printf("%.*f%s", decimals, scaled, units[count - 1].name);
}

static const struct unit count_units[] = {{1, ""},     {1e3, "k"},  {1e6, "M"}, {1e9, "G"},
                                          {1e12, "T"}, {1e15, "P"}, {1e18, "E"}};

char *format_count(uint64_t count)
{
    if (count < 10000)
        return g_strdup_printf("%" PRIu64, count);
    return format_in_units((double)count, 3, count_units, G_N_ELEMENTS(count_units));
}

char *format_amount(const struct screen *screen, const struct metric *metric, double value,
                    int digits)
{
    const struct unit times[] = {
        {1e-9, " ns"}, {1e-6, screen_symbol(screen, " µs", " us")}, {1e-3, " ms"}, {1, " s"}};
    if (!(value > 0))
        return g_strdup("0");
    if (metric->is_time)
        return format_in_units(value / metric->rate, digits, times, G_N_ELEMENTS(times));
    return format_in_units(value / metric->rate, digits, count_units, G_N_ELEMENTS(count_units));
}
