#include "runtime/linux/os/text.h"

#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/system.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

void arcprof_text_add_bytes(struct arcprof_text *text, const char *bytes, size_t size)
{
    size_t room = text->capacity - text->length - 1;
    if (size > room) {
        size = room;
        text->overflowed = true;
    }
    memcpy(text->bytes + text->length, bytes, size);
    text->length += size;
    text->bytes[text->length] = '\0';
}

void arcprof_text_add(struct arcprof_text *text, const char *string)
{
    arcprof_text_add_bytes(text, string, strlen(string));
}

void arcprof_text_add_number(struct arcprof_text *text, uint64_t number)
{
    char digits[20];
    size_t first = sizeof digits;
    do
        digits[--first] = (char)('0' + number % 10);
    while (number /= 10);
    arcprof_text_add_bytes(text, digits + first, sizeof digits - first);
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
    arcprof_write_all(STDERR_FILENO, line, text.length + 1);
    arcprof_guard_leave(&guard);
}
