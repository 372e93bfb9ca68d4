/* The runtime has no decoder for x86, so this knows only the instructions at which the place of the
 * return address is certain. On 32-bit ARM it finds nothing. */
#include "runtime/linux/unwind/frame_edge.h"

#include "runtime/linux/unwind/machine.h"

#ifndef ARCPROF_LOOKS_AHEAD

static const struct pattern {
    uint64_t code, mask; /* the first byte is lowest */
    int32_t words_pushed;
} patterns[] = {
#if defined __x86_64__ || defined __i386__
    {0xc2, 0xfe, 0},                 /* ret, with or without a count */
    {0xc3f3, 0xffff, 0},             /* rep ret */
    {0x55, 0xff, 0},                 /* push FP */
    {0x55fa1e0ff3, 0xfffeffffff, 0}, /* endbr64 or endbr32; push FP */
#endif
#if defined __x86_64__
    {0xe58948, 0xffffff, 1}, /* mov SP to FP, in both of its encodings */
    {0xec8b48, 0xffffff, 1},
#elif defined __i386__
    {0xe589, 0xffff, 1},
    {0xec8b, 0xffff, 1},
#endif
    {0, 0, 0},
};

enum arcprof_frame_edge arcprof_rule_at_frame_edge(struct arcprof_memory *memory, uintptr_t pc,
                                                   struct arcprof_rule *rule)
{
    enum { WORD = sizeof(uintptr_t), LONGEST_PATTERN = 5 };
    struct arcprof_reader reader = arcprof_reader_at(memory, pc);
    uint64_t code = arcprof_read_uint(&reader, LONGEST_PATTERN);
    const struct pattern *pattern = patterns;
    while ((code & pattern->mask) != pattern->code)
        pattern++;
    *rule = (struct arcprof_rule){.kind = ARCPROF_RULE_OFFSET,
                                  .cfa_register = ARCPROF_SP_COLUMN,
                                  .cfa_offset = (pattern->words_pushed + 1) * WORD,
                                  .return_location = ARCPROF_AT_CFA,
                                  .return_offset = -WORD};
    return pattern->mask ? ARCPROF_WHOLE_FRAME : ARCPROF_NO_EDGE;
}

#endif
