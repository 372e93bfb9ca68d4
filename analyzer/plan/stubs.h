/* Writes the stubs of a plan, and the patches that lead to them. */
#ifndef ANALYZER_PLAN_STUBS_H
#define ANALYZER_PLAN_STUBS_H

#include "analyzer/plan/detours.h"

/* Returns the finished plan, or NULL if it would be too large. */
GBytes *stubs_write(const struct sites *sites, const struct detours *detours,
                    const struct encoder *encoder);

#endif
