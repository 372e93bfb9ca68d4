#include "analyzer/symbols/coff/dwarf_wrapper.h"

#include <elf.h>
#include <string.h>

/* The order is: the file header, the section headers, the sections, the names. Section 0 is empty
 * in every ELF file, and section 1 holds the names. */
enum { NAMES_SECTION = 1, FIRST_DWARF_SECTION };

static Elf64_Shdr section_header(size_t name, uint32_t type, size_t offset, size_t size)
{
    return (Elf64_Shdr){.sh_name = GUINT32_TO_LE((uint32_t)name),
                        .sh_type = GUINT32_TO_LE(type),
                        .sh_offset = GUINT64_TO_LE(offset),
                        .sh_size = GUINT64_TO_LE(size)};
}

GBytes *dwarf_wrap(const struct dwarf_section *sections, size_t count, uint16_t machine)
{
    size_t header_count = FIRST_DWARF_SECTION + count;
    size_t offset = sizeof(Elf64_Ehdr) + header_count * sizeof(Elf64_Shdr);
    size_t names_at = offset, names_size = 1;
    for (size_t i = 0; i < count; i++) {
        names_at += sections[i].size;
        names_size += strlen(sections[i].name) + 1;
    }

    void *memory = g_malloc0(names_at + names_size);
    Elf64_Ehdr *file = memory;
    *file = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = GUINT16_TO_LE(ET_EXEC),
        .e_machine = GUINT16_TO_LE(machine),
        .e_version = GUINT32_TO_LE(EV_CURRENT),
        .e_shoff = GUINT64_TO_LE(sizeof(Elf64_Ehdr)),
        .e_ehsize = GUINT16_TO_LE(sizeof(Elf64_Ehdr)),
        .e_shentsize = GUINT16_TO_LE(sizeof(Elf64_Shdr)),
        .e_shnum = GUINT16_TO_LE((uint16_t)header_count),
        .e_shstrndx = GUINT16_TO_LE(NAMES_SECTION),
    };
    Elf64_Shdr *headers = (Elf64_Shdr *)(file + 1);
    headers[NAMES_SECTION] = section_header(0, SHT_STRTAB, names_at, names_size);
    char *names = (char *)memory + names_at, *name = names + 1;
    for (size_t i = 0; i < count; i++) {
        headers[FIRST_DWARF_SECTION + i] =
            section_header((size_t)(name - names), SHT_PROGBITS, offset, sections[i].size);
        name = g_stpcpy(name, sections[i].name) + 1;
        memcpy((char *)memory + offset, sections[i].bytes, sections[i].size);
        offset += sections[i].size;
    }
    return g_bytes_new_take(memory, names_at + names_size);
}
