#include "analyzer/cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80, USUAL_HEIGHT = 24 };

/* An empty variable counts as unset. */
static const char *setting(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static unsigned size_setting(const char *name, unsigned otherwise)
{
    guint64 size;
    return setting(name) &&
                   g_ascii_string_to_unsigned(setting(name), 10, 1, UINT16_MAX, &size, NULL)
               ? (unsigned)size
               : otherwise;
}

/* The program never calls setlocale(), since its numbers must not depend on the locale. */
static bool locale_is_utf8(void)
{
    const char *locale = setting("LC_ALL")     ? setting("LC_ALL")
                         : setting("LC_CTYPE") ? setting("LC_CTYPE")
                                               : setting("LANG");
    g_autofree char *name = g_ascii_strdown(locale ? locale : "", -1);
    return strstr(name, "utf-8") || strstr(name, "utf8");
}

bool terminal_is_capable(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

struct screen terminal_screen(FILE *stream)
{
    struct screen screen = {.width = SCREEN_UNLIMITED,
                            .height = SCREEN_UNLIMITED,
                            .has_colour = terminal_is_capable(stream) && !setting("NO_COLOR"),
                            .has_unicode = locale_is_utf8()};
    struct winsize size;
    /* A serial console reports a size of 0. */
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0) {
        screen.width = size.ws_col ? size.ws_col : USUAL_WIDTH;
        screen.height = size.ws_row ? size.ws_row : USUAL_HEIGHT;
    }
    screen.width = size_setting("COLUMNS", screen.width);
    screen.height = size_setting("LINES", screen.height);
    return screen;
}
