/* Tells programs for the recorder's own machine from others, such as 32-bit ones. */
#ifndef ANALYZER_RECORD_NATIVE_H
#define ANALYZER_RECORD_NATIVE_H

#include <gelf.h>
#include <stdbool.h>

/* The linker's name for this program's own ELF header. The fields that are read here lie at the
 * same offsets in both classes. */
extern const Elf32_Ehdr __ehdr_start;

static inline bool is_native_elf(const GElf_Ehdr *header)
{
    return header->e_machine == __ehdr_start.e_machine &&
           header->e_ident[EI_CLASS] == __ehdr_start.e_ident[EI_CLASS];
}

#endif
