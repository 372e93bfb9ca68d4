/* The profile readers. FUZZ_ACCEPTS names the test of the form that one target keeps to. */
#include "gmon/combine/merge.h"
#include "gmon/read/dialect.h"
#include "gmon/read/formats.h"
#include "gmon/read/read.h"
#include "gmon/write/save.h"
#include "test/fuzz/fuzz.h"

/* Larger counts are written as thousands of repeated records, which only slows the search. */
#define MAX_SAVED_COUNT (UINT64_C(1) << 20)
#define MAX_SAVED_BINS (1 << 16)

/* What an executable would have told the reader, if there were one. */
static const struct gmon_read_options executables[] = {
    {.executable = GMON_EXECUTABLE_UNKNOWN},
    {{8, false}, GMON_EXECUTABLE_ELF, .code_start = 0x1000, .code_end = 0x20000},
    {{4, true}, GMON_EXECUTABLE_ELF, .code_start = 0x1000, .code_end = 0x20000},
    {{4, false}, GMON_EXECUTABLE_COFF, .code_start = 0x100, .code_end = 0x130},
    {{2, false}, GMON_EXECUTABLE_LOUT, .code_start = 0x100, .code_end = 0x130},
};

G_GNUC_UNUSED static bool is_any_bsd(const struct gmon_input *input)
{
    return gmon_is_bsd44(input) || gmon_is_old_bsd(input) || gmon_starts_like_old_bsd(input);
}

G_GNUC_UNUSED static bool is_wrapped(const struct gmon_input *input)
{
    return gmon_is_console_log(input) || gmon_is_espressif(input);
}

static uint64_t total_of(const struct gmon_profile *profile)
{
    uint64_t total = 0;
    for (guint i = 0; i < profile->arcs->len; i++)
        total = gmon_saturating_add(total, GMON_ARC(profile, i)->count);
    for (guint i = 0; i < profile->frames->len; i++)
        total = gmon_saturating_add(total, GMON_FRAME(profile, i)->weight);
    for (guint i = 0; i < profile->basic_blocks->len; i++)
        total = gmon_saturating_add(total, GMON_BASIC_BLOCK(profile, i)->count);
    for (guint i = 0; i < profile->histograms->len; i++)
        for (guint bin = 0; bin < GMON_HISTOGRAM(profile, i)->bins->len; bin++)
            total = gmon_saturating_add(total, GMON_BIN(GMON_HISTOGRAM(profile, i), bin)->count);
    return total;
}

static bool is_quick_to_save(const struct gmon_profile *profile)
{
    uint32_t slowest = UINT32_MAX, fastest = 1;
    for (guint i = 0; i < profile->histograms->len; i++) {
        const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, i);
        if (histogram->bin_count > MAX_SAVED_BINS && histogram->bin_count <= UINT32_MAX)
            return false;
        slowest = MIN(slowest, histogram->rate);
        fastest = MAX(fastest, histogram->rate);
    }
    /* Counts grow as they are converted to the highest rate. */
    return total_of(profile) <= MAX_SAVED_COUNT / (fastest / slowest + 1);
}

/* Under ASan, each write to an open_memstream() checks all of its buffer. */
static ssize_t append(void *file, const char *bytes, size_t size)
{
    g_byte_array_append(file, (const uint8_t *)bytes, (guint)size);
    return (ssize_t)size;
}

/* Whatever was read can be added to itself, saved and read again, and no count is lost. */
static void check_sum_survives(const struct gmon_profile *profile)
{
    struct gmon_merge *merge = gmon_merge_new((struct gmon_merge_options){0});
    for (int i = 0; i < 2; i++)
        if (!gmon_merge_add(merge, profile, 1, "input", NULL))
            abort();
    g_autoptr(GmonProfile) sum = gmon_merge_finish(merge, NULL);
    g_autoptr(GByteArray) file = g_byte_array_new();
    FILE *out = fopencookie(file, "w", (cookie_io_functions_t){.write = append});
    bool written =
        gmon_write(sum, (struct gmon_write_options){.layout = GMON_LAYOUT_WHOLE}, out, NULL);
    fclose(out);
    struct gmon_read_options options = {.target = sum->target};
    g_autoptr(GmonProfile) read = gmon_profile_new();
    if (!written || !gmon_read_bytes(read, "sum", file->data, file->len, &options, NULL, NULL) ||
        total_of(read) != 2 * total_of(profile))
        abort();
}

static void read_as(const uint8_t *data, size_t size, const struct gmon_read_options *options,
                    bool *reported)
{
    struct gmon_input input = {{"input", data, size, 0, options->target.big_endian},
                               .options = options};
    if (!FUZZ_ACCEPTS(&input))
        return;
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    g_autoptr(GError) error = NULL;
    gmon_read_bytes(profile, "input", data, size, options, NULL, &error);
    if ((error && error->code != GMON_ERROR_CUT) || *reported)
        return;
    *reported = true;
    if (is_quick_to_save(profile))
        check_sum_survives(profile);
    /* Reports take ten times as long as reading, so most inputs go without. */
    struct graph_options graph = fuzz_graph_options(size);
    bool stands_alone = gmon_profile_has_names(profile) && data[size / 2] % 2 == 1;
    if (stands_alone || data[size / 2] % 4 == 0)
        fuzz_reports(stands_alone ? NULL : fuzz_subject(NULL), profile, &graph);
}

static void append_record(void *file, const void *bytes, size_t size)
{
    append(file, bytes, size);
}

/* A mutation of the carrier records breaks their checksum, and the reader would then skip the
 * blocks in them. Returns a file with the same blocks and the right checksum, or NULL if there are
 * none. */
static GByteArray *repair_checksum(const uint8_t *data, size_t size)
{
    struct gmon_input input = {{"input", data, size, 0, false}, .options = &executables[0]};
    struct gmon_dialect dialect = {0};
    GByteArray *file = NULL;
    if (gmon_is_tagged(&input) && gmon_dialect_find(&dialect, &input, NULL) &&
        dialect.stream->len >= GMON_STREAM_HEADER_SIZE) {
        file = g_byte_array_new();
        struct arcprof_writer writer = {append_record, file, .target = dialect.survey.target};
        arcprof_write_header(&writer);
        arcprof_stream_begin(&writer, GMON_STREAM_WHOLE);
        /* The old CHECKSUM block and its filler stay, and the reader steps over them. */
        arcprof_stream_bytes(&writer, dialect.stream->data + GMON_STREAM_HEADER_SIZE,
                             (dialect.stream->len - GMON_STREAM_HEADER_SIZE) & ~3U);
        arcprof_stream_end(&writer);
    }
    gmon_dialect_clear(&dialect);
    return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool reported = false;
    g_autoptr(GByteArray) repaired = repair_checksum(data, size);
    if (repaired)
        read_as(repaired->data, repaired->len, &executables[0], &reported);
    reported = false;
    for (size_t i = 0; size > 0 && i < G_N_ELEMENTS(executables); i++)
        read_as(data, size, &executables[(i + size) % G_N_ELEMENTS(executables)], &reported);
    return 0;
}
