/* The symbol tables of an ELF file. */
#ifndef ANALYZER_SYMBOLS_ELF_SYMBOLS_H
#define ANALYZER_SYMBOLS_ELF_SYMBOLS_H

#include "analyzer/symbols/elf/elf_file.h"

struct elf_symbols {
    Elf_Data *entries, *section_indexes;
    const char *names; /* ends with a NUL */
    size_t count, names_size;
};

/* `type` is SHT_SYMTAB or SHT_DYNSYM. The count is 0 if the file has no such table. */
struct elf_symbols elf_file_symbols(const struct elf_file *file, uint32_t type);

/* Fills `entry` and returns its name, which is empty if the entry is damaged. */
const char *elf_symbols_get(const struct elf_symbols *table, size_t index, GElf_Sym *entry);

/* True if the file imports or exports a symbol of this name. Takes linear time. */
bool elf_symbols_has_dynamic(const struct elf_file *file, const char *name);

/* Appends the code symbols of one table of `file`, which is `program` or its debug file. Returns
 * false if it has no such table. */
bool elf_read_code_symbols(const struct elf_file *file, uint32_t type,
                           const struct elf_file *program, struct object *object);

#endif
