/* Recognizes the instructions by which firmware leaves a critical section. */
#ifndef ANALYZER_SYMBOLS_UNMASKING_H
#define ANALYZER_SYMBOLS_UNMASKING_H

#include "analyzer/symbols/object/object.h"

/* True if the instruction at `address` follows one that may unmask interrupts, or follows a barrier
 * after such a one. It is false if the code waited for an interrupt just before, as idle loops do
 * with interrupts masked. */
bool unmasks_interrupts_before(const struct object *object, uint64_t address);

#endif
