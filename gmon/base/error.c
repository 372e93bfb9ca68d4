#include "gmon/base/error.h"

#include <errno.h>

/* A merge of thousands of files can have a notice for each, so the list stops at this many. */
enum { MAX_NOTICES = 100 };

bool gmon_fail(GError **error, enum gmon_error_code code, const char *format, ...)
{
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(GMON_ERROR, (gint)code, format, arguments));
    va_end(arguments);
    return false;
}

bool gmon_fail_errno(GError **error, const char *path, const char *doing)
{
    return gmon_fail(error, GMON_ERROR_INPUT, "%s: %s: %s", path, doing, g_strerror(errno));
}

GPtrArray *gmon_notices_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void gmon_notice(GPtrArray *notices, const char *format, ...)
{
    if (!notices || notices->len > MAX_NOTICES)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *text = notices->len == MAX_NOTICES ? g_strdup("further notices are left out")
                                             : g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (g_ptr_array_find_with_equal_func(notices, text, g_str_equal, NULL))
        g_free(text);
    else
        g_ptr_array_add(notices, text);
}
