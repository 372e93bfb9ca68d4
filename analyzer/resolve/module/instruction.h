#ifndef ANALYZER_RESOLVE_MODULE_INSTRUCTION_H
#define ANALYZER_RESOLVE_MODULE_INSTRUCTION_H

#include <stdint.h>

/* A machine instruction, as a disassembler shows it. */
struct instruction {
    uint64_t address; /* the first member, as address_rank() requires */
    char *text;       /* any bytes */
};

#endif
