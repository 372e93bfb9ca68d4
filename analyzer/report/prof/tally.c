#include "analyzer/report/prof/tally.h"

#include "analyzer/base/address_order.h"
#include "analyzer/resolve/module/pieces.h"
#include "gmon/base/compare.h"
#include "gmon/base/row_index.h"
#include "gmon/format/mon_format.h"

#define SYMBOL(tally, i) (&g_array_index((tally)->symbols, struct symbol, i))
#define BIN(tally, i) (&g_array_index((tally)->bins, struct prof_bin, i))
#define CALL(tally, i) (&g_array_index((tally)->calls, struct prof_call, i))

/* The sums for each symbol of the executable, and by name for what lies outside those. */
struct sums {
    struct prof_row *by_symbol;
    GHashTable *by_name;
};

uint64_t prof_scale(uint64_t value, uint64_t times, uint64_t over)
{
    uint64_t product;
    if (!__builtin_mul_overflow(value, times, &product) && product <= UINT64_MAX - over / 2)
        return (product + over / 2) / over;
    double rounded = (double)value * (double)times / (double)over + 0.5;
    return rounded < 0x1p64 ? (uint64_t)rounded : UINT64_MAX;
}

/* A compiler's clone is local even when its function is not, and goes with that function. */
static void choose_symbols(struct prof_tally *tally, bool local_symbols)
{
    const struct module *module = tally->module;
    struct symbol *chosen = (void *)g_array_set_size(tally->symbols, module->symbol_count)->data;
    guint count = 0;
    for (uint32_t i = 0; i < module->symbol_count; i++) {
        const struct symbol *symbol = &module->symbols[i];
        if (!local_symbols && symbol->is_static && module->symbols[symbol->parent].is_static)
            continue;
        if (count > 0)
            chosen[count - 1].end = symbol->address;
        chosen[count] = *symbol;
        chosen[count++].end = UINT64_MAX;
    }
    g_array_set_size(tally->symbols, count);
}

const struct symbol *prof_symbol_at(const struct prof_tally *tally, uint64_t address)
{
    uint32_t rank = address_rank(tally->symbols, address);
    return rank ? SYMBOL(tally, rank - 1) : NULL;
}

const char *prof_outside_name(const struct prof_tally *tally, uint32_t module)
{
    if (module == GMON_MODULE_MARK)
        return "<unsampled>";
    return resolved_module_name(tally->selection->profile, module);
}

/* Converts a value of the metric to ticks, or with a `factor` of 100 to hundredths of a tick. */
static uint64_t ticks_of(const struct prof_tally *tally, double value, double factor)
{
    double ticks = value * factor * tally->rate / tally->selection->profile->metric.rate + 0.5;
    return ticks < 0x1p64 ? (uint64_t)ticks : UINT64_MAX;
}

static int compare_prof_bins(const void *left, const void *right)
{
    const struct prof_bin *a = left, *b = right;
    if (a->module != b->module)
        return COMPARE(a->module, b->module);
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->end, b->end);
}

static void sort_and_join_bins(struct prof_tally *tally)
{
    g_array_sort(tally->bins, compare_prof_bins);
    guint kept = 0;
    for (guint i = 0; i < tally->bins->len; i++) {
        struct prof_bin *last = kept > 0 ? BIN(tally, kept - 1) : NULL;
        if (last && compare_prof_bins(last, BIN(tally, i)) == 0)
            last->ticks = gmon_saturating_add(last->ticks, BIN(tally, i)->ticks);
        else
            *BIN(tally, kept++) = *BIN(tally, i);
    }
    g_array_set_size(tally->bins, kept);
}

static void collect_bins(struct prof_tally *tally)
{
    const struct resolved_profile *profile = tally->selection->profile;
    const struct profile_tables *tables = &tally->selection->tables;
    struct sample_iterator iterator = {.profile = profile->source, .metric = &profile->metric};
    for (struct raw_sample raw; sample_iterator_next(&iterator, &raw) && raw.histogram;) {
        struct prof_bin bin = {raw.module, raw.start, raw.end,
                               prof_scale(raw.count, tally->rate, raw.rate)};
        g_array_append_val(tally->bins, bin);
    }
    for (uint32_t i = 0; profile->thread_count > 0 && i < tables->sample_count; i++) {
        const struct sample *sample = &tables->samples[i];
        struct prof_bin bin = {tables->functions[sample->function].module, sample->address,
                               sample->end, ticks_of(tally, sample->value, 1)};
        if (sample->thread != GMON_NONE)
            g_array_append_val(tally->bins, bin);
    }
    if (profile->source->histograms->len > 1 || profile->thread_count > 0)
        sort_and_join_bins(tally);
}

static bool has_same_address(const void *calls, uint32_t index, const void *key)
{
    const struct prof_call *a = (const struct prof_call *)calls + index, *b = key;
    return a->address == b->address && a->module == b->module;
}

/* The records of a mon.out, which have no caller, stay apart. Arcs add up by their callee. */
static void collect_calls(struct prof_tally *tally)
{
    const struct profile_tables *tables = &tally->selection->tables;
    struct row_index by_address = {0};
    for (uint32_t i = 0; i < tables->call_count; i++) {
        const struct gmon_arc *arc =
            GMON_ARC(tally->selection->profile->source, tables->calls[i].record);
        struct prof_call call = {arc->callee_module, arc->callee, arc->count,
                                 tables->functions[tables->calls[i].callee].may_be_incomplete};
        uint32_t index = tally->calls->len;
        if (arc->caller_module != GMON_MODULE_MARK || arc->caller != 0)
            index = row_index_find_or_add(&by_address, row_hash(call.address, call.module),
                                          has_same_address, tally->calls->data, &call, index);
        if (index == tally->calls->len)
            g_array_append_val(tally->calls, call);
        else
            CALL(tally, index)->count = gmon_saturating_add(CALL(tally, index)->count, call.count);
    }
    row_index_clear(&by_address);
}

static struct prof_row *row_named(struct sums *sums, const char *name)
{
    struct prof_row *row = g_hash_table_lookup(sums->by_name, name);
    if (!row) {
        row = g_new0(struct prof_row, 1);
        row->name = name;
        g_hash_table_insert(sums->by_name, (char *)name, row);
    }
    return row;
}

/* Credits the times that resolve/ gave to the functions. */
static void credit_samples(struct prof_tally *tally, struct sums *sums)
{
    const struct profile_tables *tables = &tally->selection->tables;
    g_autofree double *values = g_new0(double, (size_t)tables->function_count + 1);
    for (uint32_t i = 0; i < tables->sample_count; i++)
        values[tables->samples[i].function] += tables->samples[i].value;
    for (uint32_t i = 0; i < tables->function_count; i++) {
        const struct function *function = &tables->functions[i];
        struct prof_row *row;
        if (values[i] == 0)
            continue;
        if (function->module != tally->module->index)
            row = row_named(sums, prof_outside_name(tally, function->module));
        else if (function->symbol == GMON_NONE)
            row = row_named(sums, function->raw_name);
        else
            row = &sums->by_symbol[function->symbol];
        row->hundredths = gmon_saturating_add(row->hundredths, ticks_of(tally, values[i], 100));
        row->may_be_incomplete |= function->may_be_incomplete;
    }
    tally->hundredths = ticks_of(tally, tally->selection->totals.value, 100);
}

/* Shares a bin of the executable by Coherent's rule. */
static void credit_bin(struct prof_tally *tally, struct sums *sums, const struct prof_bin *bin)
{
    uint64_t hundredths = gmon_saturating_multiply(bin->ticks, 100);
    tally->hundredths = gmon_saturating_add(tally->hundredths, hundredths);
    uint32_t rank = address_rank(tally->symbols, bin->start);
    struct piece_walk walk = {
        .symbols = (const struct symbol *)(void *)tally->symbols->data,
        .symbol_count = tally->symbols->len,
        .next = rank ? rank - 1 : 0,
        .start = bin->start,
        .end = bin->end,
    };
    for (struct piece piece; piece_next(&walk, &piece);) {
        if (piece.symbol == GMON_NONE)
            continue;
        uint64_t *sum = &sums->by_symbol[SYMBOL(tally, piece.symbol)->parent].hundredths;
        *sum = gmon_saturating_add(
            *sum, prof_scale(hundredths, piece.end - piece.start, bin->end - bin->start));
    }
}

static void credit_call(const struct prof_tally *tally, struct sums *sums, const struct call *call)
{
    const struct function *callee = &tally->selection->tables.functions[call->callee];
    struct prof_row *row;
    if (callee->module != tally->module->index) {
        row = row_named(sums, prof_outside_name(tally, callee->module));
    } else if (callee->symbol != GMON_NONE && tally->symbols->len == tally->module->symbol_count) {
        row = &sums->by_symbol[callee->symbol];
    } else {
        const struct gmon_arc *arc = GMON_ARC(tally->selection->profile->source, call->record);
        const struct symbol *symbol = prof_symbol_at(tally, arc->callee);
        if (!symbol)
            return;
        row = &sums->by_symbol[symbol->parent];
    }
    row->calls = gmon_saturating_add(row->calls, call->count);
    row->may_be_incomplete |= callee->may_be_incomplete;
}

static bool has_resolved_times(const struct resolved_profile *profile)
{
    return profile->source->run.recorded || profile->thread_count > 0;
}

static void make_rows(struct prof_tally *tally)
{
    const struct module *module = tally->module;
    struct sums sums = {g_new0(struct prof_row, module->symbol_count),
                        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    const struct profile_tables *tables = &tally->selection->tables;
    if (has_resolved_times(tally->selection->profile))
        credit_samples(tally, &sums);
    else
        for (guint i = 0; i < tally->bins->len; i++)
            credit_bin(tally, &sums, BIN(tally, i));
    for (uint32_t i = 0; i < tables->call_count; i++)
        credit_call(tally, &sums, &tables->calls[i]);

    for (uint32_t i = 0; i < module->symbol_count; i++) {
        struct prof_row *row = &sums.by_symbol[i];
        const struct symbol *symbol = &module->symbols[i];
        if (row->hundredths == 0 && row->calls == 0)
            continue;
        row->name =
            symbol->name[symbol->base_length] == '\0'
                ? symbol->name
                : g_string_chunk_insert_len(tally->names, symbol->name, symbol->base_length);
        g_array_append_val(tally->rows, *row);
    }
    GHashTableIter outside;
    g_hash_table_iter_init(&outside, sums.by_name);
    for (void *row; g_hash_table_iter_next(&outside, NULL, &row);)
        g_array_append_vals(tally->rows, row, 1);
    g_free(sums.by_symbol);
    g_hash_table_unref(sums.by_name);
}

struct prof_tally *prof_tally_new(const struct selection *selection, bool local_symbols,
                                  bool with_listings)
{
    const struct resolved_profile *profile = selection->profile;
    struct prof_tally *tally = g_new(struct prof_tally, 1);
    *tally = (struct prof_tally){
        .selection = selection,
        .module = resolved_module(profile, profile->named_module),
        .rate = gmon_profile_highest_rate(profile->source, GMON_MON_RATE),
        .symbols = g_array_new(false, false, sizeof(struct symbol)),
        .bins = g_array_new(false, false, sizeof(struct prof_bin)),
        .calls = g_array_new(false, false, sizeof(struct prof_call)),
        .rows = g_array_new(false, false, sizeof(struct prof_row)),
        .names = g_string_chunk_new(1 << 16),
    };
    choose_symbols(tally, local_symbols);
    if (with_listings || !has_resolved_times(profile))
        collect_bins(tally);
    if (with_listings)
        collect_calls(tally);
    make_rows(tally);
    return tally;
}

void prof_tally_free(struct prof_tally *tally)
{
    g_array_unref(tally->symbols);
    g_array_unref(tally->bins);
    g_array_unref(tally->calls);
    g_array_unref(tally->rows);
    g_string_chunk_free(tally->names);
    g_free(tally);
}
