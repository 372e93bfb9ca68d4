/* Downloads files by build id through elfutils' debuginfod client, which also caches them. This is
 * the analyzer's only use of the network, and it does nothing unless DEBUGINFOD_URLS is set. */
#ifndef ANALYZER_SYMBOLS_DEBUGINFOD_H
#define ANALYZER_SYMBOLS_DEBUGINFOD_H

#include "analyzer/symbols/elf/elf_file.h"

enum debuginfod_artifact { DEBUGINFOD_DEBUG_FILE, DEBUGINFOD_EXECUTABLE };

/* Opens the file with this build id, which is lower-case hex. Returns NULL if no server has it.
 * Any other failure also gives a notice, and no server is asked again by this process. */
struct elf_file *debuginfod_open(enum debuginfod_artifact artifact, const char *build_id,
                                 GPtrArray *notices);

#endif
