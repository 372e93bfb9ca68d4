/* An open file, and what is read from it through libelf. */
#ifndef ANALYZER_SYMBOLS_ELF_FILE_H
#define ANALYZER_SYMBOLS_ELF_FILE_H

#include "analyzer/symbols/object/object.h"

#include <gelf.h>

/* libelf maps a file of any kind; the other formats are read from `bytes`. */
struct elf_file {
    Elf *elf;
    int descriptor; /* -1 for an image in memory */
    void *memory;
    struct gmon_cursor bytes;
    char *path;
    char *build_id; /* lower-case hex, or NULL */
};

struct elf_file *elf_file_open(const char *path, GError **error);
/* Takes over `memory`, which came from g_malloc(). NULL if it holds no ELF image. */
struct elf_file *elf_file_adopt(const char *name, void *memory, size_t size);
/* One that has a name and no contents. */
struct elf_file *elf_file_stand_in(const char *path);
/* The symbols that a stripped file carries compressed, or NULL. */
struct elf_file *elf_file_mini_debug_info(const struct elf_file *file);
void elf_file_close(struct elf_file *file);

/* The first section of that name or type with contents in the file, or NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
Elf_Scn *elf_file_section_of_type(const struct elf_file *file, uint32_t type, GElf_Shdr *header);

/* The link-time address of the ELF header, if the file maps it. */
bool elf_file_base(const struct elf_file *file, uint64_t *base);

/* Sets the object's kind, target, machine and code. */
bool elf_file_read_layout(const struct elf_file *file, struct object *object, GError **error);

/* The entries of a symbol table; none if the file has no such table. */
struct elf_symbols {
    Elf_Data *entries, *section_indexes;
    const char *names; /* ends with a NUL */
    size_t count, names_size;
};

/* `type` is SHT_SYMTAB or SHT_DYNSYM. */
struct elf_symbols elf_file_symbols(const struct elf_file *file, uint32_t type);
/* Fills `entry` and returns its name, which is empty if the entry is damaged. */
const char *elf_symbols_get(const struct elf_symbols *table, size_t index, GElf_Sym *entry);

/* Appends the code symbols of one table of `file`, which is `program` or its debug file. False if
 * it has no such table. */
bool elf_read_code_symbols(const struct elf_file *file, uint32_t type,
                           const struct elf_file *program, struct object *object);

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

/* The separate debug file of `file`, by build id or debug link, or NULL. */
struct elf_file *debug_file_find(const struct elf_file *file, const char *debug_directory,
                                 const char *sysroot, GPtrArray *notices);

#endif
