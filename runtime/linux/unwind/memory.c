#include "runtime/linux/unwind/memory.h"

#include "runtime/linux/os/sandbox.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "every supported target is little-endian");

enum pointer_encoding {
    POINTER_WORD = 0x00,
    POINTER_ULEB = 0x01,
    POINTER_U16 = 0x02,
    POINTER_U32 = 0x03,
    POINTER_U64 = 0x04,
    POINTER_SLEB = 0x09,
    POINTER_S16 = 0x0a,
    POINTER_S32 = 0x0b,
    POINTER_S64 = 0x0c,
    POINTER_FORMAT_MASK = 0x0f,
    POINTER_PC_RELATIVE = 0x10,
    POINTER_BASE_MASK = 0x70,
};

#ifndef ARCPROF_UNWINDS_OTHER_PROCESSES
static bool is_under_valgrind;

void arcprof_memory_init(const char *preloaded)
{
    is_under_valgrind = preloaded && strstr(preloaded, "/vgpreload_core-");
}

/* rt_sigprocmask copies the new mask in before it looks at `how`. With a `how` that means nothing
 * it changes nothing, and its error tells whether the copy worked. No probe is cheaper. */
static bool probe_by_mask(uintptr_t page)
{
    const long no_such_how = -1, mask_size = 8;
    return syscall(SYS_rt_sigprocmask, no_such_how, page, NULL, mask_size) != 0 && errno == EINVAL;
}

bool arcprof_is_under_valgrind(void)
{
    return is_under_valgrind;
}

/* Valgrind reports the other probe as an error of the program, but does not check this one. */
static bool probe_by_copy(uintptr_t page)
{
    char byte;
    struct iovec to = {&byte, 1}, from = {(void *)page, 1};
    return syscall(SYS_process_vm_readv, syscall(SYS_gettid), &to, 1L, &from, 1L, 0L) == 1;
}

bool arcprof_memory_probe(struct arcprof_memory *memory, uintptr_t address)
{
    uintptr_t page = address & ~(uintptr_t)(ARCPROF_SMALLEST_PAGE - 1);
    if (arcprof_is_sandboxed() || !(is_under_valgrind ? probe_by_copy(page) : probe_by_mask(page)))
        return false;
    *arcprof_memory_slot(memory, address) = page + ARCPROF_SMALLEST_PAGE - 1;
    return true;
}
#endif

void arcprof_reader_fail(struct arcprof_reader *reader)
{
    reader->failed = true;
    reader->at = reader->end;
}

struct arcprof_reader arcprof_read_part(struct arcprof_reader *reader, uint64_t size)
{
    if (size > reader->end - reader->at) {
        arcprof_reader_fail(reader);
        return *reader;
    }
    struct arcprof_reader part = *reader;
    part.end = reader->at += (uintptr_t)size;
    return part;
}

__attribute__((no_sanitize("address"))) uint8_t arcprof_read_byte(struct arcprof_reader *reader)
{
    const uint8_t *byte =
        reader->at == reader->end ? NULL : arcprof_memory_at(reader->memory, reader->at, 1);
    if (!byte) {
        arcprof_reader_fail(reader);
        return 0;
    }
    reader->at++;
    return *byte;
}

uint64_t arcprof_read_uint(struct arcprof_reader *reader, unsigned size)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)arcprof_read_byte(reader) << 8 * i;
    return reader->failed ? 0 : value;
}

static uint64_t read_leb(struct arcprof_reader *reader, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = arcprof_read_byte(reader);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte & 0x80)
            continue;
        if (is_signed && (byte & 0x40))
            value |= UINT64_MAX << shift << 7;
        return reader->failed ? 0 : value;
    }
    arcprof_reader_fail(reader);
    return 0;
}

uint64_t arcprof_read_uleb(struct arcprof_reader *reader)
{
    return read_leb(reader, false);
}

int64_t arcprof_read_sleb(struct arcprof_reader *reader)
{
    return (int64_t)read_leb(reader, true);
}

static uint64_t read_number(struct arcprof_reader *reader, unsigned format)
{
    switch (format) {
    case POINTER_WORD:
        return arcprof_read_uint(reader, sizeof(uintptr_t));
    case POINTER_ULEB:
    case POINTER_SLEB:
        return read_leb(reader, format == POINTER_SLEB);
    case POINTER_U16:
        return arcprof_read_uint(reader, 2);
    case POINTER_S16:
        return (uint64_t)(int16_t)arcprof_read_uint(reader, 2);
    case POINTER_U32:
        return arcprof_read_uint(reader, 4);
    case POINTER_S32:
        return (uint64_t)(int32_t)arcprof_read_uint(reader, 4);
    case POINTER_U64:
    case POINTER_S64:
        return arcprof_read_uint(reader, 8);
    default:
        arcprof_reader_fail(reader);
        return 0;
    }
}

uintptr_t arcprof_read_pointer(struct arcprof_reader *reader, uint8_t encoding)
{
    unsigned base = encoding & POINTER_BASE_MASK;
    if (base != 0 && base != POINTER_PC_RELATIVE)
        arcprof_reader_fail(reader);
    uintptr_t origin = base ? reader->at : 0;
    uintptr_t value = (uintptr_t)read_number(reader, encoding & POINTER_FORMAT_MASK);
    return reader->failed ? 0 : origin + value;
}
