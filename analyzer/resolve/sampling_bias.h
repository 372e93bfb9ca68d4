/* Finds the two ways in which firmware's samples go wrong: they wait for interrupts to be unmasked,
 * or they keep step with the work. */
#ifndef ANALYZER_RESOLVE_SAMPLING_BIAS_H
#define ANALYZER_RESOLVE_SAMPLING_BIAS_H

#include "analyzer/resolve/profile.h"

/* The profile's tables and survey must be complete. Finds nothing unless it is of firmware. */
struct sampling_bias find_sampling_bias(const struct resolved_profile *profile);

#endif
