/* Credits the samples that have no stack, and the counts of basic blocks. */
#include "analyzer/graph/pieces.h"
#include "analyzer/graph/profiler_time.h"
#include "gmon/model/histogram.h"
#include "gmon/model/order.h"

#include <elf.h>

/* Compilers pad a function to at most this alignment, so a gap that starts off it and stays below
 * the next multiple is taken for padding. */
#define FUNCTION_ALIGNMENT 16

static void add_spot(struct builder *builder, struct graph_spot spot, double bin_samples)
{
    g_array_append_val(builder->spots, spot);
    g_array_append_val(builder->bin_samples, bin_samples);
}

/* A firmware runtime cannot tell its own samples from the program's, but its names can. */
static uint32_t sampled_row(struct builder *builder, const struct place *place, uint64_t *end)
{
    if (!is_runtime_code(builder, place))
        return code_row(builder, place, end);
    struct place mark = profiler_place(builder, GMON_NONE);
    return function_row(builder, &mark);
}

/* Whether a piece may hold instructions: a gap does not, if it is padding or in no code section. */
static bool may_run(const struct image *image, const struct piece *piece)
{
    if (piece->symbol != GMON_NONE)
        return true;
    uint64_t start = piece->start;
    if (start > 0 && image_symbol_at(image, start - 1) != GMON_NONE)
        start += -start % FUNCTION_ALIGNMENT;
    if (start >= piece->end)
        return false;
    for (uint32_t i = 0; i < image->code_count && image->code[i].start < piece->end; i++)
        if (start < image->code[i].end)
            return true;
    return false;
}

/* Leaves the pieces of the range that may run, or else the whole as one. Returns their bytes. */
static uint64_t cut_bin(const struct image *image, uint64_t start, uint64_t end, GArray *pieces)
{
    struct piece_walk walk = {image->symbols, image->symbol_count, image_symbol_from(image, start),
                              start, end};
    struct piece piece;
    uint64_t bytes = 0;
    g_array_set_size(pieces, 0);
    while (piece_next(&walk, &piece)) {
        if (may_run(image, &piece)) {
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

static void share_bin(struct builder *builder, struct place place, const GArray *pieces,
                      uint64_t bytes, double samples)
{
    double unopened = samples;
    for (guint i = 0; i < pieces->len; i++) {
        const struct piece *piece = &g_array_index(pieces, struct piece, i);
        place.symbol = piece->symbol;
        for (place.address = piece->start; place.address < piece->end;) {
            struct graph_spot spot = {.address = place.address, .end = piece->end};
            spot.row = sampled_row(builder, &place, &spot.end);
            spot.self = (double)(spot.end - spot.address) * samples / (double)bytes;
            add_spot(builder, spot, unopened);
            unopened = 0;
            place.address = spot.end;
        }
    }
}

/* profil() may put an edge inside an instruction. Where all have one size, the edge can move to the
 * next that starts, and no function then gets a share for the second half of its last one. */
static uint64_t bin_edge(const struct image *image, const struct gmon_histogram *histogram,
                         uint64_t index)
{
    uint64_t edge = gmon_histogram_edge(histogram, index);
    bool four_bytes = image->machine == EM_AARCH64 || image->machine == EM_PPC ||
                      image->machine == EM_PPC64 || image->machine == EM_SPARCV9;
    return four_bytes && histogram->granule == 2 ? gmon_saturating_add(edge, -edge % 4) : edge;
}

void collect_histograms(struct builder *builder)
{
    if (!is_selected(builder, GMON_NONE, GMON_EXECUTABLE))
        return;
    struct place executable = executable_place(builder);
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(struct piece));
    for (guint h = 0; h < builder->profile->histograms->len; h++) {
        const struct gmon_histogram *histogram = GMON_HISTOGRAM(builder->profile, h);
        double scale = (double)builder->graph->rate / histogram->rate;
        for (guint b = 0; b < histogram->bins->len; b++) {
            const struct gmon_bin *bin = GMON_BIN(histogram, b);
            /* With more bins than bytes, some start and end at one address. */
            uint64_t start = MIN(bin_edge(executable.image, histogram, bin->index), UINT64_MAX - 1);
            uint64_t end = MAX(bin_edge(executable.image, histogram, bin->index + 1), start + 1);
            uint64_t bytes = cut_bin(executable.image, start, end, pieces);
            share_bin(builder, executable, pieces, bytes, (double)bin->count * scale);
        }
    }
}

void collect_stackless_frames(struct builder *builder)
{
    for (guint i = 0; i < builder->profile->frames->len; i++) {
        const struct gmon_frame *frame = GMON_FRAME(builder->profile, i);
        if (frame->weight == 0 || !is_selected(builder, frame->thread, frame->module))
            continue;
        struct place place = place_at(builder, frame->module, frame->address, frame->thread);
        double samples = frame_samples(builder, frame);
        claim_for_profiler(builder, &place, samples);
        struct graph_spot spot = {code_row(builder, &place, NULL), place.address, place.address + 1,
                                  samples};
        add_spot(builder, spot, spot.self);
    }
}

/* The order of the sums is gprof's, so that a share on the edge of rounding prints the same. */
void credit_stackless_spots(struct builder *builder)
{
    double total = 0;
    for (guint i = 0; i < builder->bin_samples->len; i++) {
        struct graph_spot *spot = SPOT(builder, i);
        struct graph_row *row = ROW(builder, spot->row);
        total += g_array_index(builder->bin_samples, double, i);
        if (graph_row_passes(row, FILTER_FLAT))
            row->self += spot->self;
        else
            total -= spot->self;
    }
    builder->graph->flat_total = MAX(total, 0);
}

static int compare_blocks(const void *left, const void *right)
{
    const struct graph_block *a = left, *b = right;
    return COMPARE(a->address, b->address);
}

void collect_basic_blocks(struct builder *builder)
{
    if (!is_selected(builder, GMON_NONE, GMON_EXECUTABLE))
        return;
    for (guint i = 0; i < builder->profile->basic_blocks->len; i++) {
        const struct gmon_basic_block *record = GMON_BASIC_BLOCK(builder->profile, i);
        struct place place = place_at(builder, GMON_EXECUTABLE, record->address, GMON_NONE);
        struct graph_block block = {code_row(builder, &place, NULL), record->address,
                                    record->count};
        g_array_append_val(builder->blocks, block);
    }
    g_array_sort(builder->blocks, compare_blocks);

    struct graph_block *blocks = (struct graph_block *)builder->blocks->data;
    guint kept = 0;
    for (guint i = 0; i < builder->blocks->len; i++) {
        if (kept > 0 && blocks[kept - 1].address == blocks[i].address)
            blocks[kept - 1].count = gmon_saturating_add(blocks[kept - 1].count, blocks[i].count);
        else
            blocks[kept++] = blocks[i];
    }
    g_array_set_size(builder->blocks, kept);
}
