#include "runtime/linux/unwind/table.h"

#include "runtime/linux/os/heap_sort.h"
#include "runtime/linux/os/system.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* 32-bit offsets from the start of .eh_frame_hdr: the only kind of index that linkers write. */
#define INDEX_ENCODING 0x3b

static void use_linker_index(struct arcprof_unwind_table *table, uintptr_t header, size_t size)
{
    struct arcprof_memory memory = {0};
    struct arcprof_reader whole = arcprof_reader_at(&memory, header);
    struct arcprof_reader reader = arcprof_read_part(&whole, size);
    uint8_t version = arcprof_read_byte(&reader);
    uint8_t section_encoding = arcprof_read_byte(&reader);
    uint8_t count_encoding = arcprof_read_byte(&reader);
    uint8_t index_encoding = arcprof_read_byte(&reader);
    arcprof_read_pointer(&reader, section_encoding);
    size_t count = arcprof_read_pointer(&reader, count_encoding);
    if (version == 1 && index_encoding == INDEX_ENCODING &&
        count <= (reader.end - reader.at) / sizeof(struct arcprof_index_entry))
        *table = (struct arcprof_unwind_table){.index = reader.at, .count = count, .base = header};
}

static bool read_file_at(long file, uintptr_t offset, void *bytes, size_t size)
{
    return syscall(SYS_lseek, file, offset, SEEK_SET) != -1 &&
           syscall(SYS_read, file, bytes, size) == (long)size;
}

/* Section headers are not loaded, so they come from the file. */
static bool find_section(long file, ElfW(Shdr) * section)
{
    static const char wanted[] = ".eh_frame";
    ElfW(Ehdr) elf;
    ElfW(Shdr) names;
    if (!read_file_at(file, 0, &elf, sizeof elf) || memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0 ||
        !read_file_at(file, elf.e_shoff + elf.e_shstrndx * sizeof names, &names, sizeof names))
        return false;
    for (size_t i = 0; i < elf.e_shnum; i++) {
        char name[sizeof wanted];
        if (!read_file_at(file, elf.e_shoff + i * sizeof *section, section, sizeof *section))
            return false;
        if (read_file_at(file, names.sh_offset + section->sh_name, name, sizeof name) &&
            memcmp(name, wanted, sizeof name) == 0)
            return true;
    }
    return false;
}

static bool starts_earlier(const void *left, const void *right)
{
    const struct arcprof_index_entry *a = left, *b = right;
    return a->function < b->function;
}

static void build_index(struct arcprof_unwind_table *table, uintptr_t start, size_t size)
{
    /* No record is smaller than an entry, so `size` bytes suffice. Untouched pages cost nothing. */
    struct arcprof_index_entry *entries = arcprof_map(size, MAP_PRIVATE, -1, 0);
    if (!entries)
        return;
    struct arcprof_memory memory = {0};
    struct arcprof_reader whole = arcprof_reader_at(&memory, start);
    struct arcprof_reader section = arcprof_read_part(&whole, size);
    size_t count = 0;
    while (section.at < section.end) {
        int32_t offset = (int32_t)(section.at - start);
        struct arcprof_fde fde;
        if (arcprof_fde_parse(arcprof_next_record(&section), &fde) && fde.size != 0)
            entries[count++] = (struct arcprof_index_entry){(int32_t)(fde.start - start), offset};
    }
    arcprof_heap_sort(entries, count, sizeof *entries, starts_earlier);
    *table =
        (struct arcprof_unwind_table){.index = (uintptr_t)entries, .count = count, .base = start};
}

void arcprof_unwind_table_init(struct arcprof_unwind_table *table, uintptr_t bias,
                               const ElfW(Phdr) * headers, size_t header_count, const char *path)
{
    *table = (struct arcprof_unwind_table){0};
    for (size_t i = 0; i < header_count; i++) {
        if (headers[i].p_type == PT_GNU_EH_FRAME) {
            use_linker_index(table, bias + headers[i].p_vaddr, headers[i].p_memsz);
            return;
        }
    }
    long file = path ? syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    ElfW(Shdr) section;
    if (find_section(file, &section))
        build_index(table, bias + section.sh_addr, section.sh_size);
    arcprof_close((int)file);
}
