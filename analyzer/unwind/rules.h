/* Works out, for each instruction of a routine, the rule by which the runtime finds its caller.
 *
 * The compiler's call frame information is the basis. But Clang leaves out epilogues, GCC the word
 * that -pg pushes on ARM, and assembly such as a C library's memcpy() often has none at all. So
 * between the points at which that information changes, we follow the instructions ourselves. */
#ifndef ANALYZER_UNWIND_RULES_H
#define ANALYZER_UNWIND_RULES_H

#include "analyzer/unwind/cfi.h"

/* A rule, as unwind_table_format.h encodes it, that holds from `start` up to the next row. */
struct rule_row {
    uint64_t start;
    uint32_t rule;
    bool starts_routine;
};

/* Appends the routine's rows, in ascending order. There are none if it holds only data. */
void rules_of_routine(const struct firmware *firmware, struct cfi *cfi,
                      const struct code_section *section, const struct routine *routine,
                      GArray *rows);

#endif
