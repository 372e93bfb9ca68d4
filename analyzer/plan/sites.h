/* Picks out the branches of a module that are calls. */
#ifndef ANALYZER_PLAN_SITES_H
#define ANALYZER_PLAN_SITES_H

#include "analyzer/plan/code/code_map.h"

enum site_kind {
    SITE_DIRECT,        /* a call or tail call of code in the module */
    SITE_IMPORT,        /* one that goes through the PLT or the GOT */
    SITE_INDIRECT_TAIL, /* a tail call through a pointer */
    SITE_LOOP,   /* a jump to the start of its own function, which must not count as a call */
    SITE_HIDDEN, /* a jump that may be a tail call, and cannot be counted */
};

struct site {
    struct instruction instruction;
    enum site_kind kind;
    uint32_t function; /* that holds it */
    /* A function, or NO_FUNCTION if there is none to name. For SITE_IMPORT, an import. */
    uint32_t callee;
    uint32_t counter; /* for SITE_DIRECT and SITE_IMPORT */
};

struct sites {
    GArray *all;     /* struct site, ascending */
    GArray *imports; /* struct arcprof_import */
    uint32_t counter_count;
};

/* An indirect call is no site: the entry of its callee counts it. */
void sites_find(struct sites *sites, struct code_map *map);
void sites_clear(struct sites *sites);

static inline const struct site *site_at(const struct sites *sites, uint32_t index)
{
    return &g_array_index(sites->all, struct site, index);
}

static inline bool site_has_counter(const struct site *site)
{
    return site->kind == SITE_DIRECT || site->kind == SITE_IMPORT;
}

/* The site whose instruction is at `offset`, or NULL. */
const struct site *sites_lookup(const struct sites *sites, uint32_t offset);

#endif
