/* LOG blocks: what firmware's output cost, and how large a buffer its arcs need. The analyzer keeps
 * the results in the RUN block, and writes no LOG block. */
#include "gmon/blocks/block_types.h"
#include "gmon/blocks/decoder.h"
#include "gmon/format/frame_format.h"

#include <math.h>

/* In a table this sparse, it is very rare that a search gives up. */
#define SLOTS_PER_ARC 2.5
enum { SIZE_STEP = 256, MAX_BITS = 65536, FEWEST_CLEAR_BITS = 3 };

static const struct gmon_field log_fields[] = {
    GMON_INTEGER_FIELD(struct arcprof_log_block, drained_calls),
    GMON_INTEGER_FIELD(struct arcprof_log_block, characters),
    GMON_INTEGER_FIELD(struct arcprof_log_block, samples),
    GMON_INTEGER_FIELD(struct arcprof_log_block, buffer_size),
    GMON_INTEGER_FIELD(struct arcprof_log_block, dumps),
};

static const struct gmon_block_head log_head =
    GMON_BLOCK_HEAD(struct arcprof_log_block, log_fields);

static uint32_t count_distinct_arcs(const struct gmon_profile *profile)
{
    struct row_index index = {0};
    uint32_t count = 0;
    for (guint i = 0; i < profile->arcs->len; i++) {
        const struct gmon_arc *arc = GMON_ARC(profile, i);
        count += row_index_find_or_add(&index, row_hash(arc->caller, arc->callee),
                                       gmon_arc_has_addresses_of, profile, arc, i) == i;
    }
    row_index_clear(&index);
    return count;
}

/* Estimates, on the high side, the number of arcs that lost all of their calls. Only they can have
 * set a bit that stands for none of the profile's arcs, so the share of such bits that are still
 * clear gives their number (linear counting). Returns infinity if too few are clear. */
static double count_unseen_arcs(const struct gmon_profile *profile, const uint8_t *lost,
                                uint32_t bits)
{
    g_autofree bool *seen = g_new0(bool, bits + 1);
    for (guint i = 0; i < profile->arcs->len; i++)
        seen[gmon_lost_arc_bit((uint32_t)GMON_ARC(profile, i)->caller,
                               (uint32_t)GMON_ARC(profile, i)->callee, bits)] = true;
    double telling = 0, clear = 0;
    for (uint32_t bit = 0; bit < bits; bit++) {
        telling += !seen[bit];
        clear += !seen[bit] && !(lost[bit / 8] >> bit % 8 & 1);
    }
    if (clear < FEWEST_CLEAR_BITS)
        return INFINITY;
    double standard_error = sqrt(1 / clear - 1 / telling);
    return bits * (log(telling / clear) + standard_error);
}

/* Returns a size of buffer whose table has room for every arc, or 0 if too much was lost to tell.
 * The estimate is safe because the table grows at least in proportion to the buffer. */
static uint64_t buffer_needed(const struct gmon_decoder *decoder, const struct gmon_block *block,
                              uint32_t buffer_size)
{
    size_t size;
    const uint8_t *lost = gmon_decoder_body(decoder, block, &size);
    const struct gmon_profile *profile = decoder->profile;
    double seen = count_distinct_arcs(profile), lost_calls = (double)profile->run.lost_calls;
    double unseen = count_unseen_arcs(profile, lost, (uint32_t)MIN(8 * size, MAX_BITS));
    if (decoder->arc_slots == 0 || (isinf(unseen) && lost_calls > seen))
        return 0;
    double growth = SLOTS_PER_ARC * (seen + MIN(unseen, lost_calls)) / (double)decoder->arc_slots;
    return SIZE_STEP * (uint64_t)ceil(MAX(growth, 1.25) * buffer_size / SIZE_STEP);
}

static bool read_log(struct gmon_decoder *decoder, const struct gmon_block *block, GError **error)
{
    (void)error;
    struct gmon_run *run = &decoder->profile->run;
    if (decoder->has_log) /* An arena has one. More would only cost time. */
        return true;
    decoder->has_log = true;
    struct arcprof_log_block head;
    gmon_decoder_load(decoder, block, &head.block);
    run->output_characters = head.characters;
    run->output_ns =
        head.samples * UINT64_C(1000000000) / gmon_profile_highest_rate(decoder->profile, 1);
    if (run->lost_calls > 0 || head.drained_calls > 0)
        run->buffer_needed = buffer_needed(decoder, block, head.buffer_size);
    return true;
}

const struct gmon_block_type gmon_log_type = {
    .type = ARCPROF_BLOCK_LOG,
    .head = &log_head,
    .read = read_log,
};
