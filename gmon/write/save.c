#include "gmon/write/save.h"

#include "gmon/blocks/block_types.h"
#include "gmon/blocks/encoder.h"
#include "gmon/write/output.h"

static void write_to_stream(void *out, const void *bytes, size_t size)
{
    fwrite_unlocked(bytes, 1, size, out);
}

static uint64_t largest_word(struct gmon_target target)
{
    return target.word_size == 8 ? UINT64_MAX : UINT32_MAX;
}

static bool counts_fit(const struct gmon_profile *profile, struct gmon_target target)
{
    for (guint i = 0; i < profile->arcs->len; i++)
        if (GMON_ARC(profile, i)->count > ARCPROF_MAX_ARC_COUNT)
            return false;
    for (guint i = 0; i < profile->basic_blocks->len; i++)
        if (GMON_BASIC_BLOCK(profile, i)->count / ARCPROF_MAX_REPEATS > largest_word(target))
            return false;
    return true;
}

/* Whether the standard records say all that the profile knows, given that the counts fit. */
static bool is_plain(const struct gmon_profile *profile)
{
    const struct gmon_module *executable = GMON_MODULE(profile, GMON_EXECUTABLE);
    if (profile->run.recorded || profile->run.stack_bytes || profile->threads->len ||
        executable->path || executable->build_id || gmon_profile_has_names(profile))
        return false;
    /* Without carriers, a big-endian file with no arcs could be taken for one of OpenOCD's, whose
     * bins are little-endian. */
    if (profile->target.big_endian && profile->arcs->len == 0)
        return false;
    for (guint i = 0; i < profile->arcs->len; i++)
        if (GMON_ARC(profile, i)->caller_module != GMON_EXECUTABLE ||
            GMON_ARC(profile, i)->callee_module != GMON_EXECUTABLE)
            return false;
    return true;
}

/* A call from outside the executable keeps its count, under a caller that no function holds. */
static uint64_t standard_caller(const struct gmon_arc *arc, struct gmon_target target)
{
    /* Readers skip a caller of all ones. */
    bool inside = arc->caller_module == GMON_EXECUTABLE && arc->caller != UINT64_MAX;
    return inside ? arc->caller : gmon_carrier_caller(target) - 1;
}

static void write_arcs(struct arcprof_writer *writer, const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->arcs->len; i++) {
        const struct gmon_arc *arc = GMON_ARC(profile, i);
        if (arc->callee_module == GMON_EXECUTABLE)
            arcprof_write_arc(writer, standard_caller(arc, writer->target), arc->callee,
                              arc->count);
    }
}

/* Counts that are too large for a word continue in further records. */
static void write_basic_blocks(struct arcprof_writer *writer, const struct gmon_profile *profile)
{
    uint64_t most = largest_word(writer->target);
    g_autofree struct gmon_basic_block *left = g_memdup2(
        profile->basic_blocks->data, profile->basic_blocks->len * sizeof(struct gmon_basic_block));
    guint count = profile->basic_blocks->len;
    for (unsigned repeat = 0; count > 0 && repeat <= ARCPROF_MAX_REPEATS + 1; repeat++) {
        arcprof_write_uint(writer, GMON_TAG_BASIC_BLOCKS, 1);
        arcprof_write_uint(writer, count, 4);
        guint kept = 0;
        for (guint i = 0; i < count; i++) {
            arcprof_write_uint(writer, left[i].address, writer->target.word_size);
            arcprof_write_uint(writer, MIN(left[i].count, most), writer->target.word_size);
            if (left[i].count > most)
                left[kept++] = (struct gmon_basic_block){left[i].address, left[i].count - most};
        }
        count = kept;
    }
}

/* Writes the whole profile into the writer's carrier stream, which must be open. */
static void write_blocks(struct arcprof_writer *writer, const struct gmon_profile *profile)
{
    struct gmon_string_table strings = gmon_string_table_make(&profile->names);
    for (const struct gmon_block_type *const *type = gmon_block_types; *type; type++)
        if ((*type)->write)
            (*type)->write(&(struct gmon_encoder){writer, &strings, *type}, profile);
    gmon_string_table_clear(&strings);
}

static bool write_tagged(struct arcprof_writer *writer, const struct gmon_standard_samples *samples,
                         bool allow_carriers, GError **error)
{
    const struct gmon_profile *profile = samples->profile;
    bool fits =
        counts_fit(profile, writer->target) && samples->largest_bin <= ARCPROF_MAX_BIN_COUNT;
    if (!fits && !allow_carriers)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "a count is too large for a plain gmon.out; scale the profile down first");
    bool carriers = allow_carriers && (!fits || samples->converted || !is_plain(profile));
    arcprof_write_header(writer);
    gmon_standard_samples_write(writer, samples);
    if (carriers)
        arcprof_stream_begin(writer, GMON_STREAM_WHOLE);
    write_arcs(writer, profile);
    write_basic_blocks(writer, profile);
    if (carriers) {
        write_blocks(writer, profile);
        arcprof_stream_end(writer);
    }
    return true;
}

/* Returns the reason why a BSD layout cannot hold the profile, or NULL if it can. */
static const char *bsd_obstacle(const struct gmon_standard_samples *samples,
                                struct gmon_target target, bool marked)
{
    const struct gmon_profile *profile = samples->profile;
    if (samples->converted || profile->histograms->len != 1)
        return "holds exactly one histogram";
    if (samples->largest_bin > UINT16_MAX || !counts_fit(profile, target))
        return "cannot hold counts this large";
    if (!marked && GMON_HISTOGRAM(profile, 0)->rate != GMON_BSD_RATE)
        return "holds no sampling rate";
    return profile->basic_blocks->len > 0 ? "holds no basic blocks" : NULL;
}

static void write_bsd_bins(struct arcprof_writer *writer, const struct gmon_histogram *histogram,
                           bool marked)
{
    arcprof_write_uint(writer, histogram->low, writer->target.word_size);
    arcprof_write_uint(writer, histogram->high, writer->target.word_size);
    arcprof_write_uint(writer,
                       gmon_bsd_header_size(writer->target, marked) + 2 * histogram->bin_count, 4);
    if (marked) {
        arcprof_write_uint(writer, GMON_BSD_VERSION, 4);
        arcprof_write_uint(writer, histogram->rate, 4);
        for (int spare = 0; spare < GMON_BSD_SPARE_SIZE; spare++)
            arcprof_write_uint(writer, 0, 1);
    }
    guint next = 0;
    for (uint64_t i = 0; i < histogram->bin_count; i++) {
        bool used = next < histogram->bins->len && GMON_BIN(histogram, next)->index == i;
        arcprof_write_uint(writer, used ? GMON_BIN(histogram, next++)->count : 0, 2);
    }
}

static bool write_bsd(struct arcprof_writer *writer, const struct gmon_standard_samples *samples,
                      bool marked, GError **error)
{
    const struct gmon_profile *profile = samples->profile;
    const char *obstacle = bsd_obstacle(samples, writer->target, marked);
    if (obstacle)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "this BSD layout %s, so data would be lost; leave out -O", obstacle);
    write_bsd_bins(writer, GMON_HISTOGRAM(profile, 0), marked);
    size_t word = writer->target.word_size;
    for (guint i = 0; i < profile->arcs->len; i++) {
        const struct gmon_arc *arc = GMON_ARC(profile, i);
        uint64_t left = arc->count;
        do {
            /* A record holds no more than 32 bits, because that is all that a Win64 reader
             * takes. */
            uint64_t part = MIN(left, UINT32_MAX);
            arcprof_write_uint(writer, standard_caller(arc, writer->target), word);
            arcprof_write_uint(writer, arc->callee, word);
            arcprof_write_uint(writer, part, word);
            left -= part;
        } while (left > 0);
    }
    return true;
}

bool gmon_write(const struct gmon_profile *profile, struct gmon_write_options options, FILE *out,
                GError **error)
{
    struct arcprof_writer writer = {
        .sink = write_to_stream, .context = out, .target = profile->target};
    writer.target.word_size = MAX(writer.target.word_size, 4);
    struct gmon_standard_samples samples =
        gmon_standard_samples_plan(profile, options.histograms, options.notices);
    enum gmon_layout layout = options.layout;
    bool written;
    if (options.histograms == GMON_HISTOGRAMS_FORCE_ONE && samples.largest_bin > UINT16_MAX)
        written = gmon_fail(error, GMON_ERROR_INPUT,
                            "a bin is too full for one histogram even at a rate of 1; scale the "
                            "profile down with -s");
    else if (layout == GMON_LAYOUT_WHOLE || layout == GMON_LAYOUT_PLAIN)
        written = write_tagged(&writer, &samples, layout == GMON_LAYOUT_WHOLE, error);
    else
        written = write_bsd(&writer, &samples, layout == GMON_LAYOUT_BSD44, error);
    gmon_standard_samples_clear(&samples);
    return written;
}

struct save_request {
    const struct gmon_profile *profile;
    struct gmon_write_options options;
    const char *path;
};

static bool fill(FILE *out, void *context, GError **error)
{
    const struct save_request *request = context;
    if (gmon_write(request->profile, request->options, out, error))
        return true;
    g_prefix_error(error, "%s: ", request->path);
    return false;
}

bool gmon_save(const struct gmon_profile *profile, struct gmon_write_options options,
               const char *path, GError **error)
{
    struct save_request request = {profile, options, path};
    return gmon_output_save(path, GMON_OUTPUT_PROFILE, fill, &request, error);
}
