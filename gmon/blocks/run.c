/* RUN blocks: the facts about a whole run. */
#include "gmon/blocks/block_types.h"
#include "gmon/blocks/decoder.h"
#include "gmon/blocks/encoder.h"
#include "gmon/blocks/merger.h"

static const struct gmon_field run_fields[] = {
    GMON_INTEGER_FIELD(struct arcprof_run_block, lost_calls),
    GMON_INTEGER_FIELD(struct arcprof_run_block, lost_samples),
    GMON_INTEGER_FIELD(struct arcprof_run_block, stack_bytes),
    GMON_INTEGER_FIELD(struct arcprof_run_block, bin_variance),
    GMON_INTEGER_FIELD(struct arcprof_run_block, start_ns),
    GMON_INTEGER_FIELD(struct arcprof_run_block, elapsed_ns),
    GMON_INTEGER_FIELD(struct arcprof_run_block, paused_ns),
    GMON_INTEGER_FIELD(struct arcprof_run_block, output_characters),
    GMON_INTEGER_FIELD(struct arcprof_run_block, output_ns),
    GMON_INTEGER_FIELD(struct arcprof_run_block, buffer_needed),
    GMON_INTEGER_FIELD(struct arcprof_run_block, delayed_samples),
    GMON_INTEGER_FIELD(struct arcprof_run_block, watched_ns),
};

static const struct gmon_block_head run_head =
    GMON_BLOCK_HEAD(struct arcprof_run_block, run_fields);

static bool read_run(struct gmon_decoder *decoder, const struct gmon_block *block, GError **error)
{
    (void)error;
    struct arcprof_run_block head;
    gmon_decoder_load(decoder, block, &head.block);
    struct gmon_run run = {
        .lost_calls = head.lost_calls,
        .lost_samples = head.lost_samples,
        .stack_bytes = head.stack_bytes,
        .bin_variance = head.bin_variance,
        .start_ns = head.start_ns,
        .elapsed_ns = head.elapsed_ns,
        .paused_ns = head.paused_ns,
        .output_characters = head.output_characters,
        .output_ns = head.output_ns,
        .buffer_needed = head.buffer_needed,
        .delayed_samples = head.delayed_samples,
        .watched_ns = head.watched_ns,
        .sampling = head.block.flags & ARCPROF_RUN_SAMPLING_FLAGS,
        .recorded = !(head.block.flags & ARCPROF_RUN_FOREIGN),
        .unfinished = head.block.flags & ARCPROF_RUN_UNFINISHED,
        .timer_fallback = head.block.flags & ARCPROF_RUN_TIMER_FALLBACK,
        .spilled = head.block.flags & ARCPROF_RUN_SPILLED,
        .drained = head.block.flags & ARCPROF_RUN_DRAINED,
        .events_refused = head.block.flags & ARCPROF_RUN_EVENTS_REFUSED,
    };
    gmon_run_add(&decoder->profile->run, &run);
    return true;
}

static void write_run(const struct gmon_encoder *encoder, const struct gmon_profile *profile)
{
    const struct gmon_run *run = &profile->run;
    struct arcprof_run_block head = {
        .block.flags = run->sampling | (run->recorded ? 0 : ARCPROF_RUN_FOREIGN) |
                       (run->unfinished ? ARCPROF_RUN_UNFINISHED : 0) |
                       (run->timer_fallback ? ARCPROF_RUN_TIMER_FALLBACK : 0) |
                       (run->spilled ? ARCPROF_RUN_SPILLED : 0) |
                       (run->drained ? ARCPROF_RUN_DRAINED : 0) |
                       (run->events_refused ? ARCPROF_RUN_EVENTS_REFUSED : 0),
        .lost_calls = run->lost_calls,
        .lost_samples = (uint32_t)MIN(run->lost_samples, UINT32_MAX),
        .stack_bytes = (uint32_t)MIN(run->stack_bytes, UINT32_MAX),
        .bin_variance = run->bin_variance,
        .start_ns = run->start_ns,
        .elapsed_ns = run->elapsed_ns,
        .paused_ns = run->paused_ns,
        .output_characters = run->output_characters,
        .output_ns = run->output_ns,
        .buffer_needed = run->buffer_needed,
        .delayed_samples = run->delayed_samples,
        .watched_ns = run->watched_ns,
    };
    gmon_encode_head(encoder, &head.block, 0);
}

/* The variance of the bins is weighted like the samples, since a report compares the two. */
static void merge_run(struct gmon_merger *merger, struct gmon_addend *addend)
{
    struct gmon_run run = addend->profile->run;
    gmon_run_add(&merger->sum->run, &run);
    for (size_t i = 0; i < GMON_RUN_TOTALS; i++)
        gmon_add_weighted(&merger->run_totals[i], addend, *gmon_run_total(&run, i));
}

static void round_run(struct gmon_merger *merger)
{
    for (size_t i = 0; i < GMON_RUN_TOTALS; i++)
        *gmon_run_total(&merger->sum->run, i) =
            gmon_round_total(&merger->others, merger->run_totals[i]);
}

const struct gmon_block_type gmon_run_type = {
    .type = ARCPROF_BLOCK_RUN,
    .head = &run_head,
    .size_in_version_1 = offsetof(struct arcprof_run_block, paused_ns),
    .read = read_run,
    .write = write_run,
    .merge = merge_run,
    .finish_merging = round_run,
};
