#include "gmon/read/read.h"

#include "gmon/base/file.h"
#include "gmon/model/histogram.h"
#include "gmon/read/formats.h"

#include <elf.h>

/* Forms with a magic number come first, then those known by their sizes. */
static const struct reader {
    enum gmon_read_format format; /* the choice of -O that means it */
    /* Even when -O chooses this reader, the file must pass its test. */
    bool must_pass_test;
    bool (*is)(const struct gmon_input *input);
    bool (*read)(struct gmon_profile *profile, struct gmon_input *input, GError **error);
} readers[] = {
    {GMON_READ_TAGGED, true, gmon_is_tagged, gmon_read_tagged},
    {GMON_READ_BSD44, true, gmon_is_bsd44, gmon_read_bsd},
    {GMON_READ_AUTO, true, gmon_is_espressif, gmon_read_espressif},
    {GMON_READ_AUTO, true, gmon_is_arena, gmon_read_arena},
    {GMON_READ_AUTO, true, gmon_is_console_log, gmon_read_console_log},
    {GMON_READ_BSD, false, gmon_is_old_bsd, gmon_read_bsd},
    {GMON_READ_MON, false, gmon_is_mon, gmon_read_mon},
    {GMON_READ_AUTO, true, gmon_starts_like_old_bsd, gmon_read_bsd},
};

static const struct reader *choose_reader(const struct gmon_input *input)
{
    enum gmon_read_format wanted = input->options->format;
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        const struct reader *reader = &readers[i];
        if (wanted == GMON_READ_AUTO
                ? reader->is(input)
                : reader->format == wanted && (!reader->must_pass_test || reader->is(input)))
            return reader;
    }
    return NULL;
}

/* Says what a file that no reader takes is instead, and what to do about it. */
static const char *describe_unknown(const struct gmon_input *input)
{
    static const char gcda[] = "this is a .gcda file, which only merge, rewrite and overlap read";
    static const char compressed[] = "the file is compressed; unpack it first";
    static const struct {
        const char *magic, *cause;
    } known[] = {
        {ELFMAG, "this is an executable, not a profile"},
        {"\037\213", "the file is compressed; unpack it, or pipe it from zcat and name '-'"},
        {"\3757zXZ", compressed},
        {"(\265/\375", compressed}, /* Zstandard */
        {"BZh", compressed},
        {"PK\3\4", compressed},
        {"PERFILE2", "this is perf's data, which arcprof does not read; use 'arcprof record'"},
        {"adcg", gcda},
        {"gcda", gcda},
    };
    const struct gmon_cursor *file = &input->cursor;
    if (file->size == 0)
        return "the file is empty; run the program again";
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (gmon_head_starts_with(file->data, file->size, known[i].magic))
            return known[i].cause;
    if (input->options->format != GMON_READ_AUTO)
        return "not in the format that --file-format names; leave that option out";
    if (gmon_content_of(file->data, MIN(file->size, GMON_HEAD_SIZE)) == GMON_CONTENT_TEXT)
        return "this text holds no dump; if it is a console log, capture it again with its lines "
               "whole, until the firmware has called arcprof_dump()";
    return "not a gmon.out, a live file, a memory dump, a console log or a mon.out";
}

/* OpenOCD and monitor() write 32-bit addresses for a 64-bit target too. Neither records callers. */
static bool may_have_narrow_addresses(const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->arcs->len; i++)
        if (GMON_ARC(profile, i)->caller_module != GMON_MODULE_MARK)
            return false;
    return !profile->run.recorded;
}

/* True for a recording of several programs. Their word sizes may differ, so only build ids can tell
 * whether the executable is among them. */
static bool has_several_programs(const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->threads->len; i++)
        if (GMON_THREAD(profile, i)->program != GMON_EXECUTABLE)
            return true;
    return false;
}

static bool check_target(struct gmon_profile *profile, const struct gmon_input *input,
                         GError **error)
{
    struct gmon_target expected = input->options->target;
    if (expected.word_size == 8 && may_have_narrow_addresses(profile))
        profile->target.word_size = 8;
    struct gmon_target found = profile->target;
    if (expected.word_size == 0 || found.word_size == 0 || has_several_programs(profile) ||
        (MAX(found.word_size, 4) == MAX(expected.word_size, 4) &&
         found.big_endian == expected.big_endian))
        return true;
    return gmon_fail(
        error, GMON_ERROR_INPUT,
        "%s: is of a %d-bit %s-endian program, but the executable is %d-bit %s-endian; "
        "name the executable that wrote it",
        input->cursor.path, 8 * found.word_size, found.big_endian ? "big" : "little",
        8 * expected.word_size, expected.big_endian ? "big" : "little");
}

static struct gmon_input input_of(const char *path, const struct gmon_file *file,
                                  const struct gmon_read_options *options, GPtrArray *notices)
{
    return (struct gmon_input){
        {path, file->data, file->size, 0, options->target.big_endian}, options, notices, file};
}

/* Checks and sorts what a reader has read. `failure` is that reader's, or NULL; this frees it. */
static bool finish_reading(struct gmon_profile *profile, const struct gmon_input *input,
                           GError *failure, GError **error)
{
    if (failure)
        profile->partial = failure->code == GMON_ERROR_CUT;
    if ((!failure || profile->partial) && !check_target(profile, input, error)) {
        g_clear_error(&failure);
        return false;
    }
    for (guint i = 0; i < profile->histograms->len; i++)
        gmon_histogram_sort_bins(GMON_HISTOGRAM(profile, i));
    gmon_names_sort(&profile->names);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

static bool read_loaded(struct gmon_profile *profile, const char *path,
                        const struct gmon_file *file, const struct gmon_read_options *options,
                        GPtrArray *notices, GError **error)
{
    struct gmon_input input = input_of(path, file, options, notices);
    const struct reader *reader = file->size > 0 ? choose_reader(&input) : NULL;
    if (!reader)
        return gmon_cursor_fail(&input.cursor, 0, GMON_ERROR_FORMAT, error, "%s",
                                describe_unknown(&input));
    GError *failure = NULL;
    reader->read(profile, &input, &failure);
    return finish_reading(profile, &input, failure, error);
}

bool gmon_read_bytes(struct gmon_profile *profile, const char *path, const uint8_t *data,
                     size_t size, const struct gmon_read_options *options, GPtrArray *notices,
                     GError **error)
{
    return read_loaded(profile, path, &(struct gmon_file){.data = data, .size = size}, options,
                       notices, error);
}

bool gmon_read_file(struct gmon_profile *profile, const char *path,
                    const struct gmon_read_options *options, GPtrArray *notices, GError **error)
{
    g_auto(GmonFile) file = {0};
    return gmon_file_load(&file, path, options->dump > 1 ? NULL : gmon_console_log_is_complete,
                          error) &&
           read_loaded(profile, path, &file, options, notices, error);
}

bool gmon_read_pair(struct gmon_profile *profile, const char *const paths[2],
                    const struct gmon_read_options *options, GPtrArray *notices, GError **error)
{
    g_auto(GmonFile) first = {0}, second = {0};
    struct gmon_file *files[] = {&first, &second};
    struct gmon_input log = {0}, memory = {0};
    for (size_t i = 0; i < 2; i++) {
        if (options->dump || !g_file_test(paths[i], G_FILE_TEST_IS_REGULAR) ||
            !gmon_file_load(files[i], paths[i], NULL, NULL) || files[i]->size == 0)
            return false;
        struct gmon_input input = input_of(paths[i], files[i], options, notices);
        const struct reader *reader = choose_reader(&input);
        if (!reader || (reader->read != gmon_read_arena && reader->read != gmon_read_console_log))
            return false;
        *(reader->read == gmon_read_arena ? &memory : &log) = input;
    }
    GError *failure = NULL;
    return log.file && memory.file &&
           (gmon_read_log_and_memory(profile, &log, &memory, &failure) || failure) &&
           finish_reading(profile, &memory, failure, error);
}
