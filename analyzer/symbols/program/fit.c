#include "analyzer/symbols/fit.h"

#include "analyzer/symbols/code/instructions.h"
#include "analyzer/symbols/image/image_private.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    PAGE_SIZE_LEAST = 4096,
    WINDOWS_SLIDE_UNIT = 65536,
    TEXT_PADDING = 16,
    ARCS_TO_JUDGE_BY = 512,
};

#define MOMENT_SECONDS 0.02

static uint64_t address_of(const struct image *image, const char *name)
{
    const struct object_symbol *symbol = image_find_symbol(image, name);
    return symbol ? symbol->address : 0;
}

struct fit fit_prepare(const struct image *image)
{
    struct fit fit = {.image = image, .etext = address_of(image, "etext")};
    fit.maps_header = image->code_count && elf_file_base(image->internal->file, &fit.base) &&
                      fit.base < image->code[0].start;
    fit.has_glibc_start = fit.etext && image_find_symbol(image, "__gmon_start__");
    if (image->kind == GMON_EXECUTABLE_PE)
        fit.eprol = address_of(image, "__eprol");
    return fit;
}

uint32_t fit_module(const struct image *image, const struct gmon_profile *profile)
{
    g_autofree char *path = realpath(image->path, NULL);
    for (guint i = 0; i < profile->modules->len; i++) {
        const struct gmon_module *module = GMON_MODULE(profile, i);
        if (module->build_id && image->build_id ? strcmp(module->build_id, image->build_id) == 0
                                                : path && g_strcmp0(module->path, path) == 0)
            return i;
    }
    return GMON_NONE;
}

static uint64_t round_up_to_4(uint64_t address)
{
    return (address + 3) & ~UINT64_C(3);
}

static bool covers_code(const struct image *image, const struct gmon_histogram *histogram)
{
    for (uint32_t i = 0; i < image->code_count; i++)
        if (histogram->low < image->code[i].end && image->code[i].start < histogram->high)
            return true;
    /* Functions in ROM, or from a listing, lie in no section. */
    uint32_t symbol = image_symbol_from(image, histogram->low);
    return symbol < image->symbol_count && image->symbols[symbol].address < histogram->high &&
           image->symbols[symbol].is_function;
}

/* The PSP's library counts from the start of the text. Returns that start, or 0. */
static uint64_t start_of_text_sized(const struct image *image, uint64_t size)
{
    const struct code_range *largest = image->code, *last = &image->code[image->code_count - 1];
    for (const struct code_range *code = image->code; code <= last; code++)
        if (code->end - code->start > largest->end - largest->start)
            largest = code;
    const uint64_t starts[] = {largest->start, image->code[0].start};
    const uint64_t ends[] = {largest->end, last->end};
    for (size_t i = 0; i < 4; i++)
        if (ends[i / 2] - starts[i % 2] - size + TEXT_PADDING < UINT64_C(2) * TEXT_PADDING)
            return starts[i % 2];
    return 0;
}

/* Run-time address minus link-time address; 0 for the usual profile, which holds the latter. */
static uint64_t find_slide(const struct fit *fit, const struct gmon_profile *profile)
{
    const struct image *image = fit->image;
    if (profile->run.recorded || profile->histograms->len != 1 || image->code_count == 0)
        return 0;
    const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, 0);
    if (fit->eprol) {
        uint64_t slide = histogram->low - (fit->eprol & ~UINT64_C(3));
        return slide % WINDOWS_SLIDE_UNIT == 0 ? slide : 0;
    }
    if (histogram->low == 0 && profile->source.version == 0 && image->code[0].start != 0 &&
        histogram->high <= image->code[0].start)
        return -start_of_text_sized(image, histogram->high);
    /* A position-independent executable under glibc before 2.27. */
    uint64_t etext = fit->etext ? fit->etext : image->code[image->code_count - 1].end;
    uint64_t slide = histogram->high - round_up_to_4(etext);
    bool fits = fit->maps_header && fit->base == 0 && slide % PAGE_SIZE_LEAST == 0 &&
                histogram->low - slide < etext && !covers_code(image, histogram);
    return fits ? slide : 0;
}

/* glibc profiles from the ELF header to `etext`, in bins of about 4 bytes. */
static bool is_by_glibc(const struct fit *fit, const struct gmon_profile *profile)
{
    if (!fit->maps_header || profile->histograms->len != 1)
        return false;
    const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, 0);
    return histogram->low == fit->base &&
           (histogram->granule == 2 ||
            histogram->high - histogram->low == 4 * histogram->bin_count);
}

/* Both glibc's and MinGW's start-up code profile up to there. */
static bool ends_at_etext(const struct fit *fit, const struct gmon_profile *profile)
{
    if (!fit->etext || profile->histograms->len != 1)
        return false;
    if (fit->eprol)
        return !profile->run.recorded && profile->source.version == 0;
    return fit->has_glibc_start && is_by_glibc(fit, profile);
}

static bool is_mon_out(const struct gmon_profile *profile)
{
    return profile->source.format && g_str_has_prefix(profile->source.format, "mon.out");
}

static bool holds(const struct image *image, uint64_t address)
{
    return image_code_at(image, address) || image_symbol_at(image, address) != GMON_NONE;
}

/* A hook records the address that it returns to; other tools, the start of the function. */
static bool could_be_callee(const struct image *image, uint64_t address)
{
    uint32_t symbol = image_symbol_at(image, address);
    uint64_t target;
    return symbol == GMON_NONE || image->symbols[symbol].address == address ||
           instructions_call_before(image, address, &target) != CALL_NONE;
}

struct evidence {
    unsigned arcs;
    unsigned outside; /* neither end is in code; one end may well be in a library */
    unsigned inside, misplaced;
    bool covers_code;
};

/* These options can hide where a function starts. */
static bool has_all_symbols(const struct image *image)
{
    const struct image_options *options = &image->internal->options;
    return !options->no_static && !options->functions_only && !options->symbol_listing;
}

static struct evidence gather(const struct fit *fit, const struct gmon_profile *profile)
{
    const struct image *image = fit->image;
    struct evidence found = {0};
    bool by_hook =
        is_by_glibc(fit, profile) || (is_mon_out(profile) && image->kind == GMON_EXECUTABLE_ELF);
    for (guint i = 0; i < profile->arcs->len; i += profile->arcs->len / ARCS_TO_JUDGE_BY + 1) {
        const struct gmon_arc *arc = GMON_ARC(profile, i);
        if (arc->callee_module != GMON_EXECUTABLE)
            continue;
        found.arcs++;
        if (!holds(image, arc->callee)) {
            found.outside += !holds(image, arc->caller);
        } else if ((by_hook || arc->thread != GMON_NONE) && has_all_symbols(image)) {
            found.inside++;
            found.misplaced += !could_be_callee(image, arc->callee);
        }
    }
    for (guint i = 0; i < profile->histograms->len && !found.covers_code; i++)
        found.covers_code = covers_code(image, GMON_HISTOGRAM(profile, i));
    return found;
}

/* Why the profile cannot be of this executable, or NULL. */
static char *find_misfit(const struct fit *fit, const struct gmon_profile *profile,
                         struct evidence found)
{
    bool mon_out = is_mon_out(profile);
    if (found.misplaced * 4 > found.inside && (!mon_out || image_calls_hook(fit->image)))
        return g_strdup("the recorded calls do not fit its functions");
    if (mon_out) /* its reader has compared its range with the code */
        return NULL;
    const struct gmon_histogram *first =
        profile->histograms->len ? GMON_HISTOGRAM(profile, 0) : NULL;
    if (first && ends_at_etext(fit, profile) && first->high != round_up_to_4(fit->etext))
        return g_strdup_printf("the profiled code ended at 0x%" PRIx64 ", not at 0x%" PRIx64,
                               first->high, round_up_to_4(fit->etext));
    if (first && !found.covers_code && found.outside == found.arcs && !profile->run.recorded)
        return g_strdup_printf("it has no code at the profiled addresses, 0x%" PRIx64
                               " to 0x%" PRIx64,
                               first->low, first->high);
    if (found.outside && (found.outside >= 3 || !found.covers_code) &&
        found.outside * 4 > found.arcs * 3)
        return g_strdup("the recorded calls lie outside its code");
    return NULL;
}

/* In seconds since 1970; 0 for what is no regular file. */
static double written_at(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return 0;
    return (double)file.st_mtim.tv_sec + (double)file.st_mtim.tv_nsec / 1e9;
}

/* Files that were copied together are moments apart, in either order. */
static void doubt_if_newer(const struct image *image, double profiled_at, GPtrArray *notices)
{
    if (profiled_at > 0 && written_at(image->path) - profiled_at > MOMENT_SECONDS)
        gmon_notice(notices,
                    "%s is newer than the profile, which has no build id to check; if it was "
                    "rebuilt since the run, this report is wrong",
                    image->path);
}

void fit_unchecked_library(const struct image *image, const struct gmon_run *run,
                           GPtrArray *notices)
{
    if (run->start_ns)
        doubt_if_newer(image, ((double)run->start_ns + (double)run->elapsed_ns) / 1e9, notices);
}

static bool refuse(const struct fit *fit, const char *path, const char *reason, GError **error)
{
    return gmon_fail(error, GMON_ERROR_INPUT,
                     "%s does not match %s: %s; name the executable that wrote it or, after a "
                     "rebuild, run the program again",
                     path, fit->image->path, reason);
}

bool fit_profile(const struct fit *fit, struct gmon_profile *profile, const char *path,
                 GPtrArray *notices, GError **error)
{
    const struct image *image = fit->image;
    uint32_t module = fit_module(image, profile);
    const struct gmon_module *recorded =
        GMON_MODULE(profile, module == GMON_NONE ? GMON_EXECUTABLE : module);
    if (recorded->build_id && image->build_id) {
        if (module != GMON_NONE)
            return true;
        g_autofree char *reason = g_strdup_printf(
            "it was written by %s with build id %s, and this one has build id %s",
            recorded->path ? recorded->path : "a program", recorded->build_id, image->build_id);
        return refuse(fit, path, reason, error);
    }
    if (recorded != GMON_MODULE(profile, GMON_EXECUTABLE))
        return true;

    uint64_t slide = is_mon_out(profile) ? 0 : find_slide(fit, profile);
    if (slide)
        gmon_profile_rebase(profile, -slide);
    struct evidence found = gather(fit, profile);
    g_autofree char *reason = find_misfit(fit, profile, found);
    if (reason)
        return refuse(fit, path, reason, error);
    if (found.misplaced)
        gmon_notice(notices, "%s: some calls do not fit the functions of %s; was it rebuilt?", path,
                    image->path);
    else if (is_by_glibc(fit, profile) || profile->run.recorded)
        doubt_if_newer(image, written_at(path), notices);
    return true;
}
