/* The instructions of a function, as text. Zydis decodes x86. Any other machine needs an objdump,
 * which whoever builds for that machine has. */
#ifndef ANALYZER_RESOLVE_MODULE_DISASSEMBLY_H
#define ANALYZER_RESOLVE_MODULE_DISASSEMBLY_H

#include "analyzer/resolve/module/instruction.h"
#include "analyzer/resolve/module/module.h"

/* Returns a new array of the symbol's struct instruction, in ascending order, which owns their
 * texts. It is empty if the binary is not at hand, or if nothing can decode it. With `may_run`, the
 * program that OBJDUMP names is run, or else one on the PATH that suits the machine. */
GArray *module_disassemble(const struct module *module, uint32_t symbol, bool may_run);

#endif
