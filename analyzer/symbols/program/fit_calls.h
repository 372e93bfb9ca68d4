/* Compares the calls that a profile records with the instructions of an image. It looks at about a
 * hundred arcs and frames, evenly spread, however large the profile is. */
#ifndef ANALYZER_SYMBOLS_FIT_CALLS_H
#define ANALYZER_SYMBOLS_FIT_CALLS_H

#include "analyzer/symbols/image.h"

/* Who wrote the arcs that have no thread. Those with a thread come from arcprof's own hook. */
enum arc_writer {
    ARCS_BY_C_LIBRARY, /* a callee is the hook's exact return address */
    ARCS_BY_ANY_TOOL,  /* a firmware library or a simulator, which may adjust the addresses */
};

enum calls_verdict {
    CALLS_SAY_NOTHING,
    CALLS_AGREE,
    CALLS_PARTLY_DISAGREE, /* too few to refuse the profile */
    CALLS_DISAGREE,
};

/* Judges whether `image` is the file of this module. */
enum calls_verdict fit_calls(const struct image *image, const struct gmon_profile *profile,
                             uint32_t module, enum arc_writer writer);

/* Of the arcs into the executable that were looked at, `outside` have neither end in its code. */
struct arc_census {
    unsigned all, outside;
};

struct arc_census fit_count_arcs(const struct image *image, const struct gmon_profile *profile);

#endif
