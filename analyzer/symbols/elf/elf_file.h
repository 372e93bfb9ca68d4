/* An open executable, library or debug file. */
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
/* A file that has a name and no contents. */
struct elf_file *elf_file_stand_in(const char *path);
/* Unpacks the ELF file of symbols in .gnu_debugdata (MiniDebugInfo). NULL if there is none. */
struct elf_file *elf_file_mini_debug_info(const struct elf_file *file);
void elf_file_close(struct elf_file *file);

/* The first section of that name or type with contents in the file, or NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
Elf_Scn *elf_file_section_of_type(const struct elf_file *file, uint32_t type, GElf_Shdr *header);

/* True if the file was written in Go, at least in part. */
bool elf_file_is_go(const struct elf_file *file);

/* The link-time address of the ELF header, if the file maps it. */
bool elf_file_base(const struct elf_file *file, uint64_t *base);

/* Sets the object's kind, target, machine and code. */
bool elf_file_read_layout(const struct elf_file *file, struct object *object, GError **error);

#endif
