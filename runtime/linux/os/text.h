/* Builds paths and messages without stdio, which may allocate or take locks. */
#ifndef RUNTIME_LINUX_TEXT_H
#define RUNTIME_LINUX_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These do the work of memcpy() and strlen(). ThreadSanitizer intercepts those but does not see our
 * locks, so it would report races on the runtime's own memory. */
void arcprof_copy(void *to, const void *from, size_t size);
size_t arcprof_length(const char *string);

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
void arcprof_text_add_hex(struct arcprof_text *text, uint64_t number);

#endif
