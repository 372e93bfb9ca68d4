/* Decides whether a profile was written by an executable. docs/symbols.md has the rules. */
#ifndef ANALYZER_SYMBOLS_FIT_H
#define ANALYZER_SYMBOLS_FIT_H

#include "analyzer/symbols/image.h"

/* The addresses by which a C library lays out its histogram. Each is 0 if the image has none. */
struct fit {
    const struct image *image;
    bool maps_header;     /* it loads its ELF header before its code, as a Linux program does */
    bool has_glibc_start; /* it has the start-up code that glibc links for -pg */
    uint64_t base;        /* the address of the ELF header */
    uint64_t etext;       /* where the histogram ends */
    uint64_t eprol;       /* where the histograms of MinGW and the BSDs start */
};

/* Takes time linear in the symbols. Borrows the image. */
struct fit fit_prepare(const struct image *image);

/* The module of the profile that has this image's id or, where there are no ids to compare, its
 * path. Returns GMON_NONE if there is none. */
uint32_t fit_module(const struct image *image, const struct gmon_profile *profile);

/* Moves run-time addresses to link-time ones, then refuses a profile that another executable wrote.
 * `path` names the profile. */
bool fit_profile(const struct fit *fit, struct gmon_profile *profile, const char *path,
                 GPtrArray *notices, GError **error);

/* True if `image`, which was found by the module's path, is the build that ran. */
bool fit_is_module(const struct image *image, const struct gmon_profile *profile, uint32_t module);

#endif
