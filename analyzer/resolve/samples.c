#include "analyzer/resolve/samples.h"

#include "analyzer/resolve/module/pieces.h"
#include "analyzer/resolve/stacks.h"
#include "gmon/base/compare.h"
#include "gmon/model/histogram.h"

#include <elf.h>

/* Compilers pad a function to at most this alignment, so a gap that starts off it and stays below
 * the next multiple is taken for padding. */
#define FUNCTION_ALIGNMENT 16

struct bin_resolver {
    const struct resolved_profile *profile;
    struct function_table *functions;
    const struct module *executable;
    GArray *pieces;  /* struct piece: those of the current bin */
    GArray *samples; /* struct sample */
    struct sample_survey survey;
};

/* A gap between symbols holds no instructions if it is padding, or lies in no section of code. */
static bool may_run(const struct module *module, const struct piece *piece)
{
    if (piece->symbol != GMON_NONE)
        return true;
    uint64_t start = piece->start;
    if (start > 0 && module_symbol_at(module, start - 1) != GMON_NONE)
        start += -start % FUNCTION_ALIGNMENT;
    return start < piece->end && module_has_code(module, start, piece->end);
}

/* Sets `pieces` to the pieces of the range that may run, or to the whole range if none may. Returns
 * their total size. */
static uint64_t cut_range(const struct module *module, uint64_t start, uint64_t end, GArray *pieces)
{
    struct piece_walk walk = {module->symbols, module->symbol_count,
                              module_symbol_from(module, start), start, end};
    struct piece piece;
    uint64_t bytes = 0;
    g_array_set_size(pieces, 0);
    while (piece_next(&walk, &piece)) {
        if (may_run(module, &piece)) {
            g_array_append_val(pieces, piece);
            bytes += piece.end - piece.start;
        }
    }
    if (bytes > 0)
        return bytes;
    piece = (struct piece){GMON_NONE, start, end};
    g_array_append_val(pieces, piece);
    return end - start;
}

/* profil() may put the edge of a bin inside an instruction. Where all instructions have four bytes,
 * the edge moves to the next that starts. No function then gets a share for half an instruction. */
static uint64_t align_edge(const struct module *module, const struct raw_sample *bin, uint64_t edge)
{
    bool four_bytes = module->machine == EM_AARCH64 || module->machine == EM_PPC ||
                      module->machine == EM_PPC64 || module->machine == EM_SPARCV9;
    return four_bytes && bin->histogram->granule == 2 ? gmon_saturating_add(edge, -edge % 4) : edge;
}

/* Sets the sample's function, and lowers its end to the end of that function's line under -l. A
 * firmware runtime cannot tell its own samples from the program's, but its symbols can. */
static void attribute_piece(struct bin_resolver *resolver, uint32_t symbol, struct sample *sample)
{
    struct location location = {resolver->executable, sample->address, symbol};
    if (location_is_runtime(resolver->profile, &location)) {
        sample->mark = ARCPROF_MARK_PROFILER;
        sample->function = function_of_mark(resolver->functions, ARCPROF_MARK_PROFILER);
    } else {
        sample->function = innermost_function_at(resolver->functions, &location, &sample->end);
    }
}

/* Notes a bin whose `pieces` are of several functions, unless it is as narrow as glibc's. */
static void survey_pieces(struct sample_survey *survey, const struct raw_sample *bin,
                          const GArray *pieces)
{
    guint symbols = 0;
    for (guint i = 0; i < pieces->len; i++)
        symbols += g_array_index(pieces, struct piece, i).symbol != GMON_NONE;
    if (symbols > 1 && gmon_histogram_first_width(bin->histogram) > GLIBC_BIN_BYTES) {
        survey->in_shared_bins += bin->value;
        survey->widest_shared_bin = MAX(survey->widest_shared_bin, bin->end - bin->start);
    }
}

/* Shares a bin among its pieces, in proportion to their sizes, which add up to `bytes`. */
static void share_bin(struct bin_resolver *resolver, double value, const struct piece *pieces,
                      guint count, uint64_t bytes)
{
    struct sample sample = {.frame = GMON_NONE, .thread = GMON_NONE, .whole_value = value};
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        for (sample.address = piece->start; sample.address < piece->end;
             sample.address = sample.end) {
            sample.end = piece->end;
            sample.mark = 0;
            attribute_piece(resolver, piece->symbol, &sample);
            sample.value = (double)(sample.end - sample.address) * value / (double)bytes;
            g_array_append_val(resolver->samples, sample);
            sample.whole_value = 0;
        }
    }
}

static void resolve_bin(struct bin_resolver *resolver, const struct raw_sample *bin)
{
    const struct module *module = resolver->executable;
    uint64_t start = MIN(align_edge(module, bin, bin->start), UINT64_MAX - 1);
    uint64_t end = MAX(align_edge(module, bin, bin->end), start + 1);
    resolver->survey.bin_hits = gmon_saturating_add(resolver->survey.bin_hits, bin->count);
    uint32_t symbol = module_symbol_at(module, start);
    if (symbol != GMON_NONE && end <= module->symbols[symbol].end) { /* as for nearly every bin */
        share_bin(resolver, bin->value, &(struct piece){symbol, start, end}, 1, end - start);
        return;
    }
    GArray *pieces = resolver->pieces;
    uint64_t bytes = cut_range(module, start, end, pieces);
    survey_pieces(&resolver->survey, bin, pieces);
    share_bin(resolver, bin->value, (const void *)pieces->data, pieces->len, bytes);
}

struct sample_survey resolve_samples(struct function_table *functions,
                                     struct profile_tables *tables)
{
    const struct resolved_profile *profile = function_table_profile(functions);
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(struct piece));
    struct bin_resolver bins = {.profile = profile,
                                .functions = functions,
                                .executable = resolved_module(profile, GMON_EXECUTABLE),
                                .pieces = pieces,
                                .samples = g_array_new(false, false, sizeof(struct sample))};
    g_autofree double *frame_values = g_new0(double, profile->source->frames->len);
    struct sample_iterator iterator = {.profile = profile->source, .metric = &profile->metric};
    for (struct raw_sample sample; sample_iterator_next(&iterator, &sample);) {
        bins.survey.total += sample.value;
        if (sample.histogram)
            resolve_bin(&bins, &sample);
        else
            frame_values[sample.frame] = sample.value;
    }
    GArray *frames = resolve_stacks(functions, frame_values, bins.samples);
    tables->frames = take_elements(frames, &tables->frame_count);
    tables->samples = take_elements(bins.samples, &tables->sample_count);
    return bins.survey;
}

static int compare_blocks(const void *left, const void *right)
{
    const struct basic_block *a = left, *b = right;
    return COMPARE(a->address, b->address);
}

void resolve_basic_blocks(struct function_table *functions, struct profile_tables *tables)
{
    const struct resolved_profile *profile = function_table_profile(functions);
    GArray *all = g_array_new(false, false, sizeof(struct basic_block));
    for (guint i = 0; i < profile->source->basic_blocks->len; i++) {
        const struct gmon_basic_block *record = GMON_BASIC_BLOCK(profile->source, i);
        struct location location = location_at(profile, GMON_EXECUTABLE, record->address);
        struct basic_block block = {innermost_function_at(functions, &location, NULL),
                                    record->address, record->count};
        g_array_append_val(all, block);
    }
    g_array_sort(all, compare_blocks);

    uint32_t count, kept = 0;
    struct basic_block *blocks = tables->blocks = take_elements(all, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (kept > 0 && blocks[kept - 1].address == blocks[i].address)
            blocks[kept - 1].count = gmon_saturating_add(blocks[kept - 1].count, blocks[i].count);
        else
            blocks[kept++] = blocks[i];
    }
    tables->block_count = kept;
}
