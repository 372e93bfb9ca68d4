/* Chooses where the module's code is replaced by a jump to a stub, which then runs the replaced
 * instructions. That is needed at the entry of a function that has unseen callers, and at a site
 * that is too short to be pointed at a stub where it is. */
#ifndef ANALYZER_PLAN_DETOURS_H
#define ANALYZER_PLAN_DETOURS_H

#include "analyzer/plan/sites.h"

#define NO_DETOUR UINT32_MAX

struct detour {
    uint64_t start; /* first, for address_sort() */
    uint32_t end;   /* of the instructions that move. None but the first is a target */
    /* If they are too few bytes for a jump, a near jump leads to one in this padding. Else 0. */
    uint32_t island;
    uint32_t function;
    bool holds_island; /* that of another detour follows its jump */
};

struct function_plan {
    uint32_t detour; /* the one at its patch point, or NO_DETOUR */
    bool counts_entry, is_exact, hides_tail_calls;
};

struct detours {
    const struct code_map *map; /* borrowed */
    GArray *all;                /* struct detour, ascending */
    struct function_plan *functions;
    uint8_t *is_moved; /* a bit for each byte of the code */
};

/* It takes the padding that it uses out of the map. */
void detours_choose(struct detours *detours, const struct code_map *map, const struct sites *sites,
                    const struct encoder *encoder);
void detours_clear(struct detours *detours);

/* Whether a site's own instruction is to be pointed at a stub. */
bool detours_redirect(const struct detours *detours, const struct site *site);

#endif
