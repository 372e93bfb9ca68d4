/* The analyzer's side of gmon/format/code_id_format.h. */
#ifndef ANALYZER_SYMBOLS_CODE_ID_H
#define ANALYZER_SYMBOLS_CODE_ID_H

#include "analyzer/symbols/elf/elf_file.h"

/* Returns the code id that the runtime gives this file once it is loaded, as a new hex string.
 * Returns NULL if the file is not ELF or has no code segment. */
char *elf_file_code_id(const struct elf_file *file);

#endif
