#include "runtime/linux/os/message.h"

#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"

#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    bool is_known, was_open;
    dev_t device;
    ino_t inode;
} first_stderr;

void arcprof_warn_init(void)
{
    struct stat status = {0};
    if (first_stderr.is_known)
        return;
    first_stderr.was_open = fstat(STDERR_FILENO, &status) == 0;
    first_stderr.device = status.st_dev;
    first_stderr.inode = status.st_ino;
    first_stderr.is_known = true;
}

static bool stderr_is_unchanged(void)
{
    struct stat status;
    arcprof_warn_init();
    return first_stderr.was_open && fstat(STDERR_FILENO, &status) == 0 &&
           status.st_dev == first_stderr.device && status.st_ino == first_stderr.inode;
}

void arcprof_warn(const char *first, ...)
{
    enum { ROOM_FOR_A_CAUSE = 100 };
    char line[1024];
    struct arcprof_text text = ARCPROF_TEXT(line);
    arcprof_text_add(&text, "arcprof: ");
    va_list strings;
    va_start(strings, first);
    for (const char *string = first; string; string = va_arg(strings, const char *))
        arcprof_text_add_bytes(&text, string, strnlen(string, sizeof line - ROOM_FOR_A_CAUSE));
    va_end(strings);
    line[text.length] = '\n';
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    if (!arcprof_is_sandboxed() && stderr_is_unchanged())
        arcprof_write_all(STDERR_FILENO, line, text.length + 1);
    arcprof_guard_leave(&guard);
}
