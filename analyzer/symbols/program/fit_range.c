#include "analyzer/symbols/program/fit_range.h"

#include "analyzer/symbols/elf/elf_symbols.h"
#include "analyzer/symbols/image/image_private.h"

#include <inttypes.h>

enum {
    PAGE_SIZE_LEAST = 4096,
    WINDOWS_SLIDE_UNIT = 65536,
    TEXT_PADDING = 16,  /* a C library rounds the ends of its range by less than this */
    LIBRARY_RATE = 100, /* the samples per second of glibc and of MinGW */
};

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

/* The PSP's library counts addresses from the start of the text. Returns the start of a stretch of
 * code that has about this size, or 0. It tries the largest section and all of the code. */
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

uint64_t fit_range_slide(const struct fit *fit, const struct gmon_profile *profile)
{
    const struct image *image = fit->image;
    if (profile->run.recorded || profile->histograms->len != 1 || image->code_count == 0)
        return 0;
    const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, 0);
    if (fit->eprol && image->kind == GMON_EXECUTABLE_PE) {
        /* Windows moves a program by a multiple of 64 KiB. */
        uint64_t slide = histogram->low - (fit->eprol & ~UINT64_C(3));
        return slide % WINDOWS_SLIDE_UNIT == 0 ? slide : 0;
    }
    if (histogram->low == 0 && profile->source.version == 0 && image->code[0].start != 0 &&
        histogram->high <= image->code[0].start)
        return -start_of_text_sized(image, histogram->high);
    /* glibc before 2.27 wrote the run-time addresses of a position-independent executable. */
    uint64_t etext = fit->etext ? fit->etext : image->code[image->code_count - 1].end;
    uint64_t slide = histogram->high - round_up_to_4(etext);
    bool fits = fit->maps_header && fit->base == 0 && slide % PAGE_SIZE_LEAST == 0 &&
                histogram->low - slide < etext && !covers_code(image, histogram);
    return fits ? slide : 0;
}

bool fit_range_covers_code(const struct fit *fit, const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->histograms->len; i++)
        if (covers_code(fit->image, GMON_HISTOGRAM(profile, i)))
            return true;
    return false;
}

static bool has_glibc_bins(const struct fit *fit, const struct gmon_profile *profile)
{
    if (!fit->maps_header || profile->histograms->len != 1)
        return false;
    const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, 0);
    /* glibc rounds the number of bins up to a multiple of 2 or 4. */
    return GLIBC_BIN_BYTES * histogram->bin_count - (histogram->high - histogram->low) <
           UINT64_C(4) * GLIBC_BIN_BYTES;
}

/* glibc's range starts at the ELF header. Older versions start it at the entry point. */
bool fit_range_is_glibc(const struct fit *fit, const struct gmon_profile *profile)
{
    return has_glibc_bins(fit, profile) && (GMON_HISTOGRAM(profile, 0)->low == fit->base ||
                                            (fit->has_glibc_start && !profile->run.recorded));
}

static bool is_near(uint64_t first, uint64_t second)
{
    return MAX(first, second) - MIN(first, second) < TEXT_PADDING;
}

/* Without the symbol `etext`, the end of any code section or loaded segment may be its address. */
static bool may_be_etext(const struct fit *fit, uint64_t address)
{
    if (fit->etext)
        return fit->has_glibc_start ? address == round_up_to_4(fit->etext)
                                    : is_near(address, fit->etext);
    for (uint32_t i = 0; i < fit->image->code_count; i++)
        if (address == round_up_to_4(fit->image->code[i].end))
            return true;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(fit->image->internal->file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD &&
            address == round_up_to_4(segment.p_vaddr + segment.p_memsz))
            return true;
    return false;
}

static bool is_start_of_text(const struct fit *fit, uint64_t address)
{
    GElf_Ehdr header;
    return address == fit->base || (gelf_getehdr(fit->image->internal->file->elf, &header) &&
                                    address == (header.e_entry & ~UINT64_C(3)));
}

/* A tool that samples from outside may well cover some whole functions, and no others. */
static bool spans_whole_functions(const struct image *image, const struct gmon_histogram *histogram)
{
    const struct symbol_table *table = &image->internal->table;
    const struct symbol *first = symbol_table_unmerged_at(table, histogram->low);
    const struct symbol *last = symbol_table_unmerged_at(table, histogram->high - GLIBC_BIN_BYTES);
    return first && first->address == histogram->low && last && last->end <= histogram->high;
}

/* True if the C library of a Linux or MinGW program seems to have written the histogram. This is
 * for a program that shows no start-up code for -pg, because it is stripped or has none. */
static bool looks_like_library_range(const struct fit *fit, const struct gmon_profile *profile)
{
    const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, 0);
    const struct image *image = fit->image;
    bool is_hosted =
        image->kind == GMON_EXECUTABLE_PE
            ? profile->source.version == 0 && !image->stripped
            : has_glibc_bins(fit, profile) && image_mentions(image, "__libc_start_main");
    return is_hosted && histogram->rate == LIBRARY_RATE &&
           (is_start_of_text(fit, histogram->low) || !spans_whole_functions(image, histogram));
}

/* True if the range must end at `etext` for the profile to be this executable's. */
static bool must_end_at_etext(const struct fit *fit, const struct gmon_profile *profile,
                              bool calls_agree)
{
    uint64_t low = GMON_HISTOGRAM(profile, 0)->low;
    bool is_glibc = fit->has_glibc_start && has_glibc_bins(fit, profile);
    if (is_glibc && low == fit->base)
        return true;
    /* A program that calls monstartup() chooses its own range. */
    if (profile->run.recorded || elf_symbols_has_dynamic(fit->image->internal->file, "monstartup"))
        return false;
    if (is_glibc)
        return is_start_of_text(fit, low) || !calls_agree;
    if (fit->eprol && fit->etext && profile->source.version == 0)
        return fit->image->kind == GMON_EXECUTABLE_PE || is_near(low, fit->eprol) || !calls_agree;
    return looks_like_library_range(fit, profile) && !(calls_agree && image_calls_hook(fit->image));
}

char *fit_range_objection(const struct fit *fit, const struct gmon_profile *profile,
                          bool calls_agree)
{
    if (profile->histograms->len != 1 || fit->image->code_count == 0)
        return NULL;
    uint64_t end = GMON_HISTOGRAM(profile, 0)->high;
    if (may_be_etext(fit, end) || !must_end_at_etext(fit, profile, calls_agree))
        return NULL;
    uint64_t etext = fit->etext ? fit->etext : fit->image->code[fit->image->code_count - 1].end;
    return g_strdup_printf("the profiled code ended at 0x%" PRIx64 ", not at 0x%" PRIx64, end,
                           round_up_to_4(etext));
}
