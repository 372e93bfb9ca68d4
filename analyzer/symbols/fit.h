/* Whether a profile is of an executable. */
#ifndef ANALYZER_SYMBOLS_FIT_H
#define ANALYZER_SYMBOLS_FIT_H

#include "analyzer/symbols/image.h"

/* The addresses by which C libraries lay out a profile; 0 where the executable has none. */
struct fit {
    const struct image *image;
    bool maps_header; /* as a Linux program does; `base` is then that address */
    bool has_glibc_start;
    uint64_t base, etext;
    uint64_t eprol; /* where MinGW's histogram starts */
};

/* Takes time linear in the symbols. Borrows the image. */
struct fit fit_prepare(const struct image *image);

/* The module of the profile that names this image, by build id or else by path; or GMON_NONE. */
uint32_t fit_module(const struct image *image, const struct gmon_profile *profile);

/* Moves run-time addresses to link-time ones, then refuses a profile that is clearly of another
 * executable. `path` names the profile. */
bool fit_profile(const struct fit *fit, struct gmon_profile *profile, const char *path,
                 GPtrArray *notices, GError **error);

/* For a library of which the profile has no build id: gives a notice if it is newer than the run.
 */
void fit_unchecked_library(const struct image *image, const struct gmon_run *run,
                           GPtrArray *notices);

#endif
