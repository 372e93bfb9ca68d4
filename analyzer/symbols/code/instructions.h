/* The little that the analyzer needs to know of machine code. */
#ifndef ANALYZER_SYMBOLS_INSTRUCTIONS_H
#define ANALYZER_SYMBOLS_INSTRUCTIONS_H

#include "analyzer/symbols/image.h"

enum call_kind {
    CALL_UNKNOWN, /* the bytes are missing, or of a machine that is not decoded */
    CALL_NONE,
    CALL_INDIRECT,
    CALL_DIRECT,
};

/* What kind of call could return to `address`. For a direct one, sets `target`. */
enum call_kind instructions_call_before(const struct image *image, uint64_t address,
                                        uint64_t *target);

/* Where the code from `start` to `end` ends, less the padding that aligns what follows. */
uint64_t instructions_end_before_padding(const struct image *image, uint64_t start, uint64_t end);

/* Appends the addresses (uint64_t) that this code computes from its own position. */
void instructions_addresses_taken(const struct image *image, uint64_t start, uint64_t size,
                                  GArray *addresses);

#endif
