/* Paths and messages, made without stdio. */
#ifndef RUNTIME_LINUX_TEXT_H
#define RUNTIME_LINUX_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Text built in a caller's buffer, always terminated. What does not fit sets `overflowed`. */
struct arcprof_text {
    char *bytes;
    size_t capacity, length;
    bool overflowed;
};

#define ARCPROF_TEXT(buffer) ((struct arcprof_text){.bytes = (buffer), .capacity = sizeof(buffer)})

void arcprof_text_add_bytes(struct arcprof_text *text, const char *bytes, size_t size);
void arcprof_text_add(struct arcprof_text *text, const char *string);
void arcprof_text_add_number(struct arcprof_text *text, uint64_t number);

/* Prints "arcprof: ", the strings up to a NULL, and a newline on stderr. */
__attribute__((sentinel)) void arcprof_warn(const char *first, ...);

#endif
