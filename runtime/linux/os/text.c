#include "runtime/linux/os/text.h"

/* The volatile accesses keep the compiler from turning these loops back into library calls. */
void arcprof_copy(void *to, const void *from, size_t size)
{
    typedef volatile uintptr_t __attribute__((aligned(1), may_alias)) unaligned_word;
    char *target = to;
    const char *source = from;
    size_t done = 0;
    for (; size - done >= sizeof(uintptr_t); done += sizeof(uintptr_t))
        *(unaligned_word *)(target + done) = *(const unaligned_word *)(source + done);
    for (; done < size; done++)
        ((volatile char *)target)[done] = source[done];
}

size_t arcprof_length(const char *string)
{
    size_t length = 0;
    while (((const volatile char *)string)[length])
        length++;
    return length;
}

void arcprof_text_add_bytes(struct arcprof_text *text, const char *bytes, size_t size)
{
    size_t room = text->capacity - text->length - 1;
    if (size > room) {
        size = room;
        text->overflowed = true;
    }
    arcprof_copy(text->bytes + text->length, bytes, size);
    text->length += size;
    text->bytes[text->length] = '\0';
}

void arcprof_text_add(struct arcprof_text *text, const char *string)
{
    arcprof_text_add_bytes(text, string, arcprof_length(string));
}

static void add_digits(struct arcprof_text *text, uint64_t number, unsigned base)
{
    char digits[20];
    size_t first = sizeof digits;
    do
        digits[--first] = "0123456789abcdef"[number % base];
    while (number /= base);
    arcprof_text_add_bytes(text, digits + first, sizeof digits - first);
}

void arcprof_text_add_number(struct arcprof_text *text, uint64_t number)
{
    add_digits(text, number, 10);
}

void arcprof_text_add_hex(struct arcprof_text *text, uint64_t number)
{
    add_digits(text, number, 16);
}
