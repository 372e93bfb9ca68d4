#include "analyzer/graph/prof_tally.h"

#include "analyzer/graph/pieces.h"
#include "analyzer/graph/sort.h"
#include "analyzer/symbols/address_order.h"
#include "analyzer/symbols/fit.h"
#include "gmon/base/row_index.h"
#include "gmon/format/mon_format.h"
#include "gmon/model/histogram.h"

#include <stdlib.h>

#define SYMBOL(tally, i) (&g_array_index((tally)->symbols, struct symbol, i))
#define BIN(tally, i) (&g_array_index((tally)->bins, struct prof_bin, i))
#define CALL(tally, i) (&g_array_index((tally)->calls, struct prof_call, i))

/* Sums for each symbol of the executable's image, and by name for what lies outside it. */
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
    const struct image *image = tally->image;
    for (uint32_t i = 0; i < image->symbol_count; i++) {
        struct symbol symbol = image->symbols[i];
        if (!local_symbols && symbol.is_static && image->symbols[symbol.parent].is_static)
            continue;
        if (tally->symbols->len > 0)
            SYMBOL(tally, tally->symbols->len - 1)->end = symbol.address;
        symbol.end = UINT64_MAX;
        g_array_append_val(tally->symbols, symbol);
    }
}

const struct symbol *prof_symbol_at(const struct prof_tally *tally, uint64_t address)
{
    uint32_t rank = address_rank(tally->symbols, address);
    return rank ? SYMBOL(tally, rank - 1) : NULL;
}

const char *prof_outside_name(const struct prof_tally *tally, uint32_t module, uint64_t address)
{
    if (module == GMON_MODULE_MARK)
        return address == ARCPROF_MARK_PROFILER ? "<profiler>" : "<unsampled>";
    return program_module_name(tally->program, module);
}

static void add_bin(struct prof_tally *tally, struct prof_bin bin, uint32_t rate)
{
    if (bin.ticks == 0)
        return;
    bin.ticks = prof_scale(bin.ticks, tally->rate, rate);
    bin.start = MIN(bin.start, UINT64_MAX - 1);
    bin.end = MAX(bin.end, bin.start + 1); /* a scale above 0x10000 makes empty bins */
    tally->ticks = gmon_saturating_add(tally->ticks, bin.ticks);
    g_array_append_val(tally->bins, bin);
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

static void collect_bins(struct prof_tally *tally, const struct gmon_profile *profile)
{
    for (guint h = 0; h < profile->histograms->len; h++) {
        const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, h);
        for (guint i = 0; i < histogram->bins->len; i++) {
            const struct gmon_bin *bin = GMON_BIN(histogram, i);
            add_bin(tally,
                    (struct prof_bin){GMON_EXECUTABLE, gmon_histogram_edge(histogram, bin->index),
                                      gmon_histogram_edge(histogram, bin->index + 1), bin->count},
                    histogram->rate);
        }
    }
    for (guint i = 0; i < profile->frames->len; i++) {
        const struct gmon_frame *frame = GMON_FRAME(profile, i);
        add_bin(tally, (struct prof_bin){frame->module, frame->address, 0, frame->weight},
                GMON_THREAD(profile, frame->thread)->rate);
    }
    if (profile->histograms->len > 1 || profile->frames->len > 0)
        sort_and_join_bins(tally);
}

static struct prof_call *call_to(struct prof_tally *tally, struct row_index *index,
                                 struct prof_call call)
{
    struct row_probe probe = row_index_probe(index, row_hash(call.address, call.module));
    while (row_index_next(index, &probe))
        if (CALL(tally, probe.row)->address == call.address &&
            CALL(tally, probe.row)->module == call.module)
            return CALL(tally, probe.row);
    row_index_insert(index, &probe, tally->calls->len);
    call.count = 0;
    g_array_append_val(tally->calls, call);
    return CALL(tally, tally->calls->len - 1);
}

static void collect_calls(struct prof_tally *tally, const struct gmon_profile *profile)
{
    struct row_index index = {0};
    for (guint i = 0; i < profile->arcs->len; i++) {
        const struct gmon_arc *arc = GMON_ARC(profile, i);
        struct prof_call call = {arc->callee_module, arc->callee, arc->count};
        if (arc->caller_module == GMON_MODULE_MARK && arc->caller == 0) {
            g_array_append_val(tally->calls, call);
        } else {
            struct prof_call *sum = call_to(tally, &index, call);
            sum->count = gmon_saturating_add(sum->count, call.count);
        }
    }
    row_index_clear(&index);
}

static struct prof_row *outside_row(const struct prof_tally *tally, struct sums *sums,
                                    uint32_t module, uint64_t address)
{
    char *name =
        g_string_chunk_insert_const(tally->names, prof_outside_name(tally, module, address));
    struct prof_row *row = g_hash_table_lookup(sums->by_name, name);
    if (!row) {
        row = g_new0(struct prof_row, 1);
        row->name = name;
        g_hash_table_insert(sums->by_name, name, row);
    }
    return row;
}

static void credit_share(struct prof_row *row, const struct prof_bin *bin, uint64_t bytes)
{
    uint64_t share = prof_scale(prof_scale(bin->ticks, 100, 1), bytes, bin->end - bin->start);
    row->hundredths = gmon_saturating_add(row->hundredths, share);
}

static void credit_bin(const struct prof_tally *tally, struct sums *sums,
                       const struct prof_bin *bin)
{
    if (bin->module != tally->module) {
        credit_share(outside_row(tally, sums, bin->module, bin->start), bin, bin->end - bin->start);
        return;
    }
    uint32_t rank = address_rank(tally->symbols, bin->start);
    struct piece_walk walk = {
        .symbols = (const struct symbol *)(void *)tally->symbols->data,
        .symbol_count = tally->symbols->len,
        .next = rank ? rank - 1 : 0,
        .start = bin->start,
        .end = bin->end,
    };
    for (struct piece piece; piece_next(&walk, &piece);)
        if (piece.symbol != GMON_NONE)
            credit_share(&sums->by_symbol[SYMBOL(tally, piece.symbol)->parent], bin,
                         piece.end - piece.start);
}

static void credit_call(const struct prof_tally *tally, struct sums *sums,
                        const struct prof_call *call)
{
    struct prof_row *row;
    if (call->module == tally->module) {
        const struct symbol *symbol = prof_symbol_at(tally, call->address);
        if (!symbol)
            return;
        row = &sums->by_symbol[symbol->parent];
    } else {
        row = outside_row(tally, sums, call->module, call->address);
    }
    row->calls = gmon_saturating_add(row->calls, call->count);
}

static void make_rows(struct prof_tally *tally)
{
    const struct image *image = tally->image;
    struct sums sums = {g_new0(struct prof_row, image->symbol_count),
                        g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (guint i = 0; i < tally->bins->len; i++)
        credit_bin(tally, &sums, BIN(tally, i));
    for (guint i = 0; i < tally->calls->len; i++)
        credit_call(tally, &sums, CALL(tally, i));

    for (uint32_t i = 0; i < image->symbol_count; i++) {
        struct prof_row *row = &sums.by_symbol[i];
        const struct symbol *symbol = &image->symbols[i];
        if (row->hundredths == 0 && row->calls == 0)
            continue;
        row->name = g_string_chunk_insert_len(tally->names, symbol->name, symbol->base_length);
        g_array_append_val(tally->rows, *row);
    }
    GHashTableIter outside;
    g_hash_table_iter_init(&outside, sums.by_name);
    for (void *row; g_hash_table_iter_next(&outside, NULL, &row);)
        g_array_append_vals(tally->rows, row, 1);
    g_free(sums.by_symbol);
    g_hash_table_unref(sums.by_name);
}

struct prof_tally *prof_tally_new(const struct gmon_profile *profile, const struct program *program,
                                  const struct image *executable, bool local_symbols)
{
    uint32_t module = fit_module(executable, profile);
    struct prof_tally *tally = g_new(struct prof_tally, 1);
    *tally = (struct prof_tally){
        .program = program,
        .image = executable,
        .module = module == GMON_NONE ? GMON_EXECUTABLE : module,
        .rate = gmon_profile_highest_rate(profile, GMON_MON_RATE),
        .symbols = g_array_new(false, false, sizeof(struct symbol)),
        .bins = g_array_new(false, false, sizeof(struct prof_bin)),
        .calls = g_array_new(false, false, sizeof(struct prof_call)),
        .rows = g_array_new(false, false, sizeof(struct prof_row)),
        .names = g_string_chunk_new(1 << 16),
    };
    choose_symbols(tally, local_symbols);
    collect_bins(tally, profile);
    collect_calls(tally, profile);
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
