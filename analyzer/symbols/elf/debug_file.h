/* Finds the symbols and debug information that were split off from an ELF file. */
#ifndef ANALYZER_SYMBOLS_DEBUG_FILE_H
#define ANALYZER_SYMBOLS_DEBUG_FILE_H

#include "analyzer/symbols/elf/elf_file.h"

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

/* The first three fields are as in struct image_options. Any pointer may be NULL. */
struct debug_search {
    const char *directory, *sysroot;
    bool ask_debuginfod;
    GPtrArray *notices;
};

/* Opens the separate debug file of `file`, which is found by build id or debug link. Returns NULL
 * if there is none. Local files are tried before debuginfod. */
struct elf_file *debug_file_find(const struct elf_file *file, const struct debug_search *search);

/* The same by build id alone, as for the file into which dwz moves shared DWARF. */
struct elf_file *debug_file_with_id(const char *build_id, const struct debug_search *search);

#endif
