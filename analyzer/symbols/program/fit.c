#include "analyzer/symbols/fit.h"

#include "analyzer/symbols/image/image_private.h"
#include "analyzer/symbols/program/file_time.h"
#include "analyzer/symbols/program/fit_calls.h"
#include "analyzer/symbols/program/fit_range.h"
#include "gmon/model/module_id.h"

#include <inttypes.h>
#include <stdlib.h>

#define CALLS_OBJECTION "the recorded calls do not fit its functions"

enum id_match { ID_UNKNOWN, ID_SAME, ID_DIFFERENT };

/* The address of the first of these symbols that the image has, or 0. A NULL ends the names. */
static uint64_t address_of(const struct image *image, const char *const *names)
{
    for (; *names; names++) {
        const struct object_symbol *symbol = object_find_symbol(&image->internal->object, *names);
        if (symbol)
            return symbol->address;
    }
    return 0;
}

struct fit fit_prepare(const struct image *image)
{
    struct fit fit = {.image = image, .etext = address_of(image, (const char *[]){"etext", NULL})};
    fit.maps_header = image->code_count && elf_file_base(image->internal->file, &fit.base) &&
                      fit.base < image->code[0].start;
    if (fit.etext)
        fit.has_glibc_start = address_of(image, (const char *[]){"__gmon_start__", NULL});
    if (image->kind == GMON_EXECUTABLE_PE || (fit.etext && !fit.has_glibc_start))
        fit.eprol = address_of(image, (const char *[]){"__eprol", "_eprol", "eprol", NULL});
    return fit;
}

/* The image's id of the same kind as the module's, or NULL. */
static const char *comparable_id(const struct image *image, const struct gmon_module *module)
{
    return gmon_is_code_id(module->build_id) ? image_code_id(image) : image->build_id;
}

static enum id_match match_id(const struct image *image, const struct gmon_module *module)
{
    const char *id = comparable_id(image, module);
    if (!id || !module->build_id)
        return ID_UNKNOWN;
    return gmon_id_matches_file(module->build_id, id) ? ID_SAME : ID_DIFFERENT;
}

uint32_t fit_module(const struct image *image, const struct gmon_profile *profile)
{
    g_autofree char *path = realpath(image->path, NULL);
    uint32_t by_path = GMON_NONE;
    for (guint i = 0; i < profile->modules->len; i++) {
        const struct gmon_module *module = GMON_MODULE(profile, i);
        enum id_match match = match_id(image, module);
        if (match == ID_SAME)
            return i;
        if (match == ID_UNKNOWN && path && g_strcmp0(module->path, path) == 0)
            by_path = MIN(by_path, i);
    }
    return by_path;
}

bool fit_is_module(const struct image *image, const struct gmon_profile *profile, uint32_t module)
{
    if (GMON_MODULE(profile, module)->build_id)
        return match_id(image, GMON_MODULE(profile, module)) == ID_SAME;
    return fit_calls(image, profile, module, ARCS_BY_ANY_TOOL) != CALLS_DISAGREE;
}

static char *id_objection(const struct image *image, const struct gmon_module *module)
{
    const char *writer = module->path ? module->path : "a program";
    if (gmon_is_code_id(module->build_id))
        return g_strdup_printf("it was written by %s, which had different code", writer);
    return g_strdup_printf("it was written by %s with build id %s, and this one has build id %s",
                           writer, module->build_id, image->build_id);
}

static bool is_mon_out(const struct gmon_profile *profile)
{
    return profile->source.format && g_str_has_prefix(profile->source.format, "mon.out");
}

static enum calls_verdict judge_calls(const struct fit *fit, const struct gmon_profile *profile,
                                      uint32_t module)
{
    const struct image *image = fit->image;
    /* The records of other systems' mon.out files, and of mark points, need not follow a call. */
    if (is_mon_out(profile) && (image->kind != GMON_EXECUTABLE_ELF || !image_calls_hook(image)))
        return CALLS_SAY_NOTHING;
    bool by_library = fit_range_is_glibc(fit, profile) || is_mon_out(profile);
    return fit_calls(image, profile, module, by_library ? ARCS_BY_C_LIBRARY : ARCS_BY_ANY_TOOL);
}

/* Returns a new string that says why the profile cannot be of this executable, or NULL. */
static char *address_objection(const struct fit *fit, const struct gmon_profile *profile,
                               enum calls_verdict calls)
{
    if (is_mon_out(profile)) /* its reader has already compared its range with the code */
        return calls == CALLS_DISAGREE ? g_strdup(CALLS_OBJECTION) : NULL;
    /* A call with one end in the code may have its other end in a library. */
    struct arc_census arcs = fit_count_arcs(fit->image, profile);
    bool covers_code = fit_range_covers_code(fit, profile);
    if (profile->histograms->len && !covers_code && arcs.outside == arcs.all &&
        !profile->run.recorded)
        return g_strdup_printf("it has no code at the profiled addresses, 0x%" PRIx64
                               " to 0x%" PRIx64,
                               GMON_HISTOGRAM(profile, 0)->low, GMON_HISTOGRAM(profile, 0)->high);
    if (calls == CALLS_DISAGREE)
        return g_strdup(CALLS_OBJECTION);
    if (arcs.outside && (arcs.outside >= 3 || !covers_code) && arcs.outside * 4 > arcs.all * 3)
        return g_strdup("the recorded calls lie outside its code");
    return fit_range_objection(fit, profile, calls == CALLS_AGREE);
}

/* Judges a profile that has no id to compare. Returns an objection as a new string, or NULL. */
static char *judge_by_addresses(const struct fit *fit, struct gmon_profile *profile,
                                const char *path, GPtrArray *notices)
{
    const struct image *image = fit->image;
    uint64_t slide = is_mon_out(profile) ? 0 : fit_range_slide(fit, profile);
    if (slide)
        gmon_profile_rebase(profile, -slide);
    enum calls_verdict calls = judge_calls(fit, profile, GMON_EXECUTABLE);
    char *objection = address_objection(fit, profile, calls);
    if (objection)
        return objection;
    if (calls == CALLS_PARTLY_DISAGREE)
        gmon_notice(notices, "%s: some calls do not fit the functions of %s; was it rebuilt?", path,
                    image->path);
    else if ((fit_range_is_glibc(fit, profile) || profile->run.recorded) &&
             file_is_newer(image->path, file_time(path)))
        gmon_notice(notices,
                    "%s is newer than the profile, which has no build id to check; if it was "
                    "rebuilt since the run, this report is wrong",
                    image->path);
    return NULL;
}

bool fit_profile(const struct fit *fit, struct gmon_profile *profile, const char *path,
                 GPtrArray *notices, GError **error)
{
    const struct image *image = fit->image;
    uint32_t found = fit_module(image, profile);
    uint32_t module = found == GMON_NONE ? GMON_EXECUTABLE : found;
    enum id_match match = match_id(image, GMON_MODULE(profile, module));
    g_autofree char *objection = NULL;
    if (match == ID_DIFFERENT)
        objection = id_objection(image, GMON_MODULE(profile, module));
    else if (match == ID_UNKNOWN && module == GMON_EXECUTABLE)
        objection = judge_by_addresses(fit, profile, path, notices);
    else if (match == ID_UNKNOWN && judge_calls(fit, profile, module) == CALLS_DISAGREE)
        objection = g_strdup(CALLS_OBJECTION);
    return !objection ||
           gmon_fail(error, GMON_ERROR_INPUT,
                     "%s does not match %s: %s; name the executable that wrote it or, after a "
                     "rebuild, run the program again",
                     path, image->path, objection);
}
