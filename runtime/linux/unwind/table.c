#include "runtime/linux/unwind/table.h"

#include "runtime/linux/os/system.h"
#include "runtime/linux/unwind/index.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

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

void arcprof_unwind_table_init(struct arcprof_unwind_table *table, uintptr_t bias,
                               const ElfW(Phdr) * headers, size_t header_count, const char *path)
{
    *table = (struct arcprof_unwind_table){0};
    for (size_t i = 0; i < header_count; i++) {
        if (headers[i].p_type == PT_GNU_EH_FRAME) {
            arcprof_index_from_header(table, bias + headers[i].p_vaddr, headers[i].p_memsz);
            return;
        }
    }
    int file = path ? arcprof_open(path, O_RDONLY, 0) : -1;
    if (file < 0)
        return;
    ElfW(Shdr) section;
    struct arcprof_index_entry *entries =
        find_section(file, &section) ? arcprof_map(section.sh_size, MAP_PRIVATE, -1, 0) : NULL;
    if (entries)
        arcprof_index_build(table, bias + section.sh_addr, section.sh_size, entries);
    arcprof_close(file);
}
