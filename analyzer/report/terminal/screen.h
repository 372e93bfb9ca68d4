/* Text for a terminal: its width, its colours, and figures in few columns. A function here that
 * returns a `char *` returns a new string. */
#ifndef ANALYZER_REPORT_TERMINAL_SCREEN_H
#define ANALYZER_REPORT_TERMINAL_SCREEN_H

#include "analyzer/resolve/metric.h"

#define SCREEN_UNLIMITED 100000 /* a width or height that nothing has to fit */

struct screen {
    unsigned width, height;
    bool has_colour, has_unicode;
};

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_WARM, STYLE_HOT };

/* Chooses between a symbol and its stand-in. */
static inline const char *screen_symbol(const struct screen *screen, const char *unicode,
                                        const char *ascii)
{
    return screen->has_unicode ? unicode : ascii;
}

/* `text` as one line of UTF-8 in which nothing can steer the terminal. Every name, path and source
 * line goes through this before it goes to any other function here. */
char *screen_clean(const char *text);

/* The columns that the text takes. The escape sequences of a style take none. */
unsigned screen_columns(const char *text);

void screen_append(GString *out, const struct screen *screen, enum style style, const char *text);

/* `text` in at most `width` columns: the first `head` of them, an ellipsis, and its end. */
char *screen_cut(const struct screen *screen, const char *text, unsigned width, unsigned head);

/* Warmer for a larger share of the run. */
enum style style_of_share(double share);

/* A bar that fills `fraction` of `width` columns. */
char *screen_bar(const struct screen *screen, double fraction, unsigned width);

/* Such as "12.3%". A share of 0 gives an empty string. */
char *format_share(double share);
/* In at most 5 columns, such as "9999" or "21.7M". */
char *format_count(uint64_t count);
/* `value` periods of the metric to so many significant digits, in a unit that suits it: "1.5 ms".
 * A metric that is not time gets no unit. */
char *format_amount(const struct screen *screen, const struct metric *metric, double value,
                    int digits);

#endif
