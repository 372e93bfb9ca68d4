/* What the mergers of all block types share while profiles are added up.
 *
 * A weighted count can pass 64 bits, and is rounded only once, at the end. So each count of the
 * sum has a wide total in an array beside the sum's rows, and is set from that total at the end. */
#ifndef GMON_MERGER_H
#define GMON_MERGER_H

#include "gmon/base/fraction.h"
#include "gmon/blocks/block_type.h"
#include "gmon/model/catalog.h"

/* For one array of the sum: an index of its rows by their keys, and the total of each row. All zero
 * is empty. */
struct gmon_totals {
    struct row_index index;
    gmon_wide *values;
    size_t capacity;
};

void gmon_totals_clear(struct gmon_totals *totals);

/* Makes the totals up to `row` exist. The new ones are 0. */
void gmon_totals_grow(struct gmon_totals *totals, uint32_t row);

struct gmon_merger {
    struct gmon_profile *sum;
    struct gmon_catalog catalog; /* of the sum */
    bool any_program, sorted;    /* as in struct gmon_merge_options */
    struct gmon_scaler calls;    /* divides call and block counts by the weights' denominator */
    struct gmon_scaler others;   /* divides all other totals by it */

    gmon_wide run_totals[GMON_RUN_TOTALS]; /* in the order of gmon_run_total() */
    struct gmon_totals thread_cpu_ns, arcs, frames, basic_blocks;
    GArray *bins;          /* struct gmon_totals for each histogram */
    GArray *missing_names; /* uint32_t for each module: the kinds of names that a profile lacked */
    struct row_index timings, names[GMON_NAME_SET_COUNT];
};

/* The caller then sets the options of the merger and its catalog. */
void gmon_merger_init(struct gmon_merger *merger, uint64_t denominator);
/* Frees all but the sum. */
void gmon_merger_clear(struct gmon_merger *merger);

/* A profile that is being added. The mergers of modules and threads fill `modules` and
 * `threads`. */
struct gmon_addend {
    const struct gmon_profile *profile;
    uint64_t weight;
    const struct gmon_block_type *type; /* whose merger is being called */
    uint32_t *modules;                  /* the sum's module for each of the profile's */
    uint32_t *threads;                  /* the sum's thread for each of the profile's */
    bool *has_addresses; /* for each of the profile's modules, as far as it has been added */
};

/* The sum's module for an address of the addend that lies in `module`. */
static inline uint32_t gmon_addend_module(struct gmon_addend *addend, uint32_t module)
{
    if (module >= GMON_MODULE_UNKNOWN)
        return module;
    addend->has_addresses[module] = true;
    return addend->modules[module];
}

/* Adds a count of the addend, times its weight, to a total. */
static inline void gmon_add_weighted(gmon_wide *total, const struct gmon_addend *addend,
                                     uint64_t count)
{
    *total = gmon_wide_add_product(*total, gmon_wide_unsigned(count), addend->weight);
}

/* The same for the total of a row, which may be a new one. */
static inline void gmon_totals_add(struct gmon_totals *totals, uint32_t row,
                                   const struct gmon_addend *addend, uint64_t count)
{
    if (G_UNLIKELY(row >= totals->capacity))
        gmon_totals_grow(totals, row);
    gmon_add_weighted(&totals->values[row], addend, count);
}

/* A total divided by the denominator, and rounded. */
static inline uint64_t gmon_round_total(struct gmon_scaler *scaler, gmon_wide total)
{
    return gmon_scale(scaler, total, UINT64_MAX);
}

/* The same for samples. Most addresses have only one or two, so rounding each alone would make a
 * scaled run far too long or too short. `carry` starts at 0, and passes the rounding error of each
 * total on to the next, so any run of neighbours stays within one sample of its exact sum. */
uint64_t gmon_round_samples(struct gmon_scaler *scaler, gmon_wide total, gmon_wide *carry);

#endif
