/* A mon.out does not say which system wrote it. This tries every layout that the executable and the
 * options allow, and takes the one that fits best. */
#include "gmon/model/histogram.h"
#include "gmon/read/mon_reading.h"

static const struct {
    const char *option, *format;
} names[MON_VARIANTS] = {
    [MON_V7] = {"v7", "mon.out (V7)"},
    [MON_V9] = {"v9", "mon.out (V9)"},
    [MON_SYSV] = {"sysv", "mon.out (System V)"},
    [MON_COHERENT286] = {"coherent286", "mon.out (Coherent 286)"},
    [MON_COHERENT386] = {"coherent386", "mon.out (Coherent 386)"},
};

/* If several layouts fit equally badly, the error message is that of the first. */
static const struct mon_reading layouts[] = {
    {.variant = MON_V9, .target = {4, false}},
    {.variant = MON_V9, .target = {4, true}},
    {.variant = MON_SYSV, .target = {4, false}},
    {.variant = MON_SYSV, .target = {4, true}},
    {.variant = MON_SYSV, .target = {8, false}},
    {.variant = MON_SYSV, .target = {8, true}},
    {.variant = MON_COHERENT386, .target = {4, false}},
    {.variant = MON_COHERENT286, .target = {2, false}},
    {.variant = MON_V7, .target = {2, false}},
};

struct readings {
    struct mon_reading all[G_N_ELEMENTS(layouts)];
    size_t count;
    struct mon_reading *best; /* NULL if there is none */
};

static bool is_allowed(const struct mon_reading *layout, const struct gmon_read_options *options)
{
    if (options->mon_variant &&
        g_ascii_strcasecmp(options->mon_variant, names[layout->variant].option) != 0)
        return false;
    struct gmon_target target = options->target;
    if (target.word_size == 0)
        return true;
    if (layout->target.big_endian != target.big_endian)
        return false;
    if (layout->target.word_size == target.word_size)
        return true;
    /* Our monitor() writes V9's 32-bit fields on 64-bit machines too. */
    if (layout->variant == MON_V9 && target.word_size == 8)
        return true;
    /* A variant that was asked for by name is read whatever the executable's word size. */
    return options->mon_variant && layout->variant != MON_SYSV;
}

/* Whether the executable's format is the one that this variant's system ran. */
static bool is_native(const struct mon_reading *reading, const struct gmon_read_options *options)
{
    return (options->executable == GMON_EXECUTABLE_LOUT && reading->variant == MON_COHERENT286) ||
           (options->executable == GMON_EXECUTABLE_COFF && reading->variant == MON_COHERENT386);
}

/* Returns a score, which is higher for a likelier layout. Coherent's header gives the size of the
 * file, so an exact fit proves that layout. Unless the executable or the user points to Coherent,
 * nothing less counts, because almost any header reads as that of a Coherent file that is too short
 * or too long. The other headers give no size, so for them call records in range are the better
 * evidence. */
static unsigned rank(const struct mon_reading *reading, const struct gmon_read_options *options)
{
    if (!mon_is_coherent(reading->variant))
        return 3 * reading->fit + reading->has_calls_in_range;
    bool trusted = reading->fit == MON_EXACT || options->mon_variant || is_native(reading, options);
    return trusted ? 3 * reading->fit + 2 : 0;
}

static void readings_try(struct readings *readings, const struct gmon_input *input)
{
    const struct gmon_read_options *options = input->options;
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        if (!is_allowed(&layouts[i], options))
            continue;
        struct mon_reading *reading = &readings->all[readings->count++];
        *reading = layouts[i];
        mon_reading_try(reading, input);
        if (!readings->best || rank(reading, options) > rank(readings->best, options))
            readings->best = reading;
    }
}

static void readings_clear(struct readings *readings)
{
    for (size_t i = 0; i < readings->count; i++)
        mon_reading_clear(&readings->all[i]);
}

/* True if the two give the same profile. V9 and System V differ only in how they compute the scale,
 * and usually get the same one. */
static bool agree(const struct mon_reading *a, const struct mon_reading *b)
{
    if (a->target.word_size != b->target.word_size || a->target.big_endian != b->target.big_endian)
        return false;
    if (mon_is_coherent(a->variant) || mon_is_coherent(b->variant))
        return a->variant == b->variant;
    return a->profile->histograms->len == 0 ||
           gmon_histogram_same_shape(GMON_HISTOGRAM(a->profile, 0), GMON_HISTOGRAM(b->profile, 0));
}

static bool is_ambiguous_with(const struct mon_reading *reading, const struct mon_reading *best,
                              const struct gmon_read_options *options)
{
    if (best->fit != MON_EXACT || reading->fit < MON_CUT)
        return false;
    if (reading->fit == MON_CUT)
        return is_native(reading, options);
    return rank(reading, options) == rank(best, options) && !agree(reading, best);
}

static bool check_single_fit(const struct readings *readings, const struct gmon_input *input,
                             GError **error)
{
    const struct mon_reading *best = readings->best;
    for (const struct mon_reading *other = readings->all; other < readings->all + readings->count;
         other++) {
        if (!is_ambiguous_with(other, best, input->options))
            continue;
        if (other->variant == best->variant)
            return gmon_fail(error, GMON_ERROR_INPUT,
                             "%s: two readings fit, of different word size or byte order; use a "
                             "command that takes the executable",
                             input->cursor.path);
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s: two readings fit, %s and %s%s; choose one with --mon-variant",
                         input->cursor.path, names[best->variant].option,
                         names[other->variant].option, other->fit == MON_CUT ? " cut short" : "");
    }
    return true;
}

static bool take_best(struct gmon_profile *profile, const struct readings *readings,
                      const struct gmon_input *input, GError **error)
{
    const struct gmon_read_options *options = input->options;
    struct mon_reading *best = readings->best;
    if (!best)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s: no %s machine has the executable's word size and byte order",
                         input->cursor.path, options->mon_variant ? options->mon_variant : "known");
    if (!check_single_fit(readings, input, error))
        return false;

    struct gmon_profile empty = *profile;
    *profile = *best->profile;
    *best->profile = empty;
    profile->target = options->target.word_size ? options->target : best->target;
    profile->source.format = names[best->variant].format;
    if (best->trailing_bytes)
        gmon_notice(input->notices, "%s: ignored %zu bytes after the last bin", input->cursor.path,
                    best->trailing_bytes);
    if (!best->problem)
        return true;
    g_propagate_error(error, g_steal_pointer(&best->problem));
    return false;
}

static bool check_variant_name(const char *name, GError **error)
{
    for (size_t i = 0; name && i < MON_VARIANTS; i++)
        if (g_ascii_strcasecmp(name, names[i].option) == 0)
            return true;
    return !name ||
           gmon_fail(error, GMON_ERROR_USAGE,
                     "unknown variant '%s': use v7, v9, sysv, coherent286 or coherent386", name);
}

bool gmon_is_mon(const struct gmon_input *input)
{
    const struct gmon_read_options *options = input->options;
    g_autofree char *name = g_path_get_basename(input->cursor.path);
    if (options->mon_variant || options->executable == GMON_EXECUTABLE_LOUT ||
        g_ascii_strncasecmp(name, "mon.", 4) == 0)
        return true;
    /* Text can pass for 16-bit fields, but it has no zero byte. */
    if (!memchr(input->cursor.data, 0, MIN(input->cursor.size, 4096)))
        return false;
    struct readings readings = {0};
    readings_try(&readings, input);
    const struct mon_reading *best = readings.best;
    /* Almost any bytes read as the start of a file that was cut short, so that fit counts only with
     * call records in range. */
    bool fits =
        best && best->fit != MON_NO_FIT && (best->fit != MON_CUT || best->has_calls_in_range);
    readings_clear(&readings);
    return fits;
}

bool gmon_read_mon(struct gmon_profile *profile, struct gmon_input *input, GError **error)
{
    if (!check_variant_name(input->options->mon_variant, error))
        return false;
    struct readings readings = {0};
    readings_try(&readings, input);
    bool done = take_best(profile, &readings, input, error);
    readings_clear(&readings);
    return done;
}
