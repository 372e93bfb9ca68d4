#include "gmon/combine/compatible.h"

#include "gmon/model/histogram.h"
#include "gmon/model/module_id.h"

#include <inttypes.h>

#define ADVICE "use runs of one build, or compare two builds with 'arcprof diff'"

enum { LEAST_PAGE_SIZE = 4096 };

static const char *unit_of(const struct gmon_profile *profile)
{
    if (profile->histograms->len > 0)
        return GMON_HISTOGRAM(profile, 0)->unit;
    return profile->frames->len > 0 ? "seconds" : NULL;
}

bool gmon_check_same_unit(const struct gmon_profile *earlier, const struct gmon_profile *profile,
                          const char *path, GError **error)
{
    const char *unit = unit_of(profile), *earlier_unit = unit_of(earlier);
    return !unit || !earlier_unit || strcmp(unit, earlier_unit) == 0 ||
           gmon_fail(error, GMON_ERROR_INPUT,
                     "%s: counts %s, but the profiles before it count %s; keep them apart", path,
                     unit, earlier_unit);
}

/* Returns the profile's histogram if it spans all of the code, as a C library's does, and otherwise
 * NULL. A histogram that was trimmed to its samples has a sample in its first bin or, if there were
 * none, only one bin. */
static const struct gmon_histogram *histogram_of_all_code(const struct gmon_profile *profile)
{
    if (profile->run.recorded || profile->histograms->len == 0)
        return NULL;
    const struct gmon_histogram *first = GMON_HISTOGRAM(profile, 0);
    bool is_trimmed = first->bins->len ? GMON_BIN(first, 0)->index == 0 : first->bin_count <= 1;
    return is_trimmed ? NULL : first;
}

static bool check_extent(const struct gmon_profile *earlier, const struct gmon_profile *profile,
                         const char *path, GError **error)
{
    const struct gmon_histogram *old = histogram_of_all_code(earlier);
    const struct gmon_histogram *new = histogram_of_all_code(profile);
    if (!old || !new)
        return true;
    /* glibc's histogram starts at the ELF header, so another start means another build. Other
     * writers may cover a different region in each file. */
    if (old->low != new->low && (old->low | new->low) % LEAST_PAGE_SIZE == 0 &&
        (old->granule == 2 || new->granule == 2))
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s: is of another build (its code starts at 0x%" PRIx64
                         ") than the profiles before it (0x%" PRIx64 "); " ADVICE,
                         path, new->low, old->low);
    if (old->low != new->low || old->high == new->high)
        return true;
    /* Bins of different widths round the same end differently. */
    uint64_t old_width = gmon_histogram_first_width(old);
    uint64_t new_width = gmon_histogram_first_width(new);
    return MAX(old->high, new->high) - MIN(old->high, new->high) < MAX(old_width, new_width) ||
           gmon_fail(error, GMON_ERROR_INPUT,
                     "%s: is of another build (its code ends at 0x%" PRIx64
                     ") than the profiles before it (0x%" PRIx64 "); " ADVICE,
                     path, new->high, old->high);
}

static bool check_name(const struct gmon_profile *earlier, const struct gmon_profile *profile,
                       const char *path, GError **error)
{
    const char *old = GMON_MODULE(earlier, GMON_EXECUTABLE)->path;
    const char *new = GMON_MODULE(profile, GMON_EXECUTABLE)->path;
    if (!old || !new)
        return true;
    g_autofree char *old_name = g_path_get_basename(old);
    g_autofree char *new_name = g_path_get_basename(new);
    return strcmp(old_name, new_name) == 0 ||
           gmon_fail(error, GMON_ERROR_INPUT,
                     "%s: is of another build (%s) than the profiles before it (%s); " ADVICE, path,
                     new, old);
}

bool gmon_check_same_build(const struct gmon_profile *earlier, const struct gmon_profile *profile,
                           const char *path, GError **error)
{
    if (earlier->target.word_size && profile->target.word_size &&
        (earlier->target.word_size != profile->target.word_size ||
         earlier->target.big_endian != profile->target.big_endian))
        return gmon_fail(
            error, GMON_ERROR_INPUT,
            "%s: has another word size or byte order than the profiles before it; " ADVICE, path);
    const char *id = GMON_MODULE(profile, GMON_EXECUTABLE)->build_id;
    const char *earlier_id = GMON_MODULE(earlier, GMON_EXECUTABLE)->build_id;
    if (!id || !earlier_id)
        return check_name(earlier, profile, path, error) &&
               check_extent(earlier, profile, path, error);
    return gmon_ids_match(id, earlier_id) ||
           gmon_fail(
               error, GMON_ERROR_INPUT,
               "%s: is of another build (build id %s) than the profiles before it (%s); " ADVICE,
               path, id, earlier_id);
}
