/* Decodes the few instructions that the analyzer needs: calls, jumps, padding and address loads.
 * `is_thumb` chooses the instruction set on ARM, and is ignored elsewhere. */
#ifndef ANALYZER_SYMBOLS_INSTRUCTIONS_H
#define ANALYZER_SYMBOLS_INSTRUCTIONS_H

#include "analyzer/symbols/object/object.h"

enum call_kind {
    CALL_UNKNOWN, /* the bytes are missing, or this machine's code is not decoded */
    CALL_NONE,
    CALL_INDIRECT,
    CALL_DIRECT,
};

/* The kind of call that returns to `address`. For a direct call, it sets `target`. */
enum call_kind instructions_call_before(const struct object *object, uint64_t address,
                                        bool is_thumb, uint64_t *target);

/* Appends a struct direct_call for everything in `function` that reads as a direct call or jump.
 * Some may be data, so check the targets. Returns false if this machine's code is not decoded. */
bool instructions_direct_calls(const struct object *object, const struct symbol *function,
                               GArray *calls);

/* Where the code from `start` to `end` ends, without the padding that aligns what follows. */
uint64_t instructions_end_before_padding(const struct object *object, uint64_t start, uint64_t end);

/* Appends the addresses (uint64_t) that this code computes relative to its own position. */
void instructions_addresses_taken(const struct object *object, uint64_t start, uint64_t size,
                                  GArray *addresses);

#endif
