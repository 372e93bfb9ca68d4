#include "gmon/blocks/merger.h"

#include <string.h>

void gmon_totals_clear(struct gmon_totals *totals)
{
    row_index_clear(&totals->index);
    g_free(totals->values);
}

void gmon_totals_grow(struct gmon_totals *totals, uint32_t row)
{
    size_t capacity = (size_t)row + row / 4 + 16;
    totals->values = g_renew(gmon_wide, totals->values, capacity);
    memset(totals->values + totals->capacity, 0, (capacity - totals->capacity) * sizeof(gmon_wide));
    totals->capacity = capacity;
}

static void clear_totals(void *totals)
{
    gmon_totals_clear(totals);
}

void gmon_merger_init(struct gmon_merger *merger, uint64_t denominator)
{
    *merger = (struct gmon_merger){
        .sum = gmon_profile_new(),
        .calls.factor = {1, denominator},
        .others.factor = {1, denominator},
        .bins = g_array_new(false, true, sizeof(struct gmon_totals)),
        .missing_names = g_array_new(false, true, sizeof(uint32_t)),
    };
    merger->catalog.profile = merger->sum;
    g_array_set_clear_func(merger->bins, clear_totals);
}

void gmon_merger_clear(struct gmon_merger *merger)
{
    gmon_catalog_clear(&merger->catalog);
    gmon_totals_clear(&merger->thread_cpu_ns);
    gmon_totals_clear(&merger->arcs);
    gmon_totals_clear(&merger->frames);
    gmon_totals_clear(&merger->basic_blocks);
    row_index_clear(&merger->timings);
    g_array_unref(merger->bins);
    g_array_unref(merger->missing_names);
    for (size_t i = 0; i < GMON_NAME_SET_COUNT; i++)
        row_index_clear(&merger->names[i]);
}

uint64_t gmon_round_samples(struct gmon_scaler *scaler, gmon_wide total, gmon_wide *carry)
{
    if (gmon_wide_is_zero(total))
        return 0;
    total = gmon_wide_add(total, *carry);
    uint64_t count = gmon_round_total(scaler, total);
    gmon_wide taken = gmon_wide_multiply(gmon_wide_unsigned(count), scaler->factor.denominator);
    *carry = count == UINT64_MAX ? (gmon_wide){0} : gmon_wide_subtract(total, taken);
    return count;
}
