/* A profile's samples as standard histogram records. GNU gprof takes one rate, one bin width and no
 * overlap, so samples that do not meet this are converted. */
#ifndef GMON_SAVE_SAMPLES_H
#define GMON_SAVE_SAMPLES_H

#include "gmon/format/writer.h"
#include "gmon/model/profile.h"

/* Eclipse keeps only the last histogram record of a file, so one record is best. */
enum gmon_histogram_policy {
    GMON_HISTOGRAMS_JOIN, /* write one record wherever its bins can be narrow and its counts fit */
    /* The same, except that another profiler's histograms go out as they came in, so that GNU gprof
     * can add more of its runs to them. */
    GMON_HISTOGRAMS_KEEP,
    GMON_HISTOGRAMS_FORCE_ONE, /* widen the bins and lower the rate as far as one record needs */
};

struct gmon_standard_samples {
    const struct gmon_profile *profile;
    GArray *converted; /* struct arcprof_sample, sorted; NULL if the histograms go out unchanged */
    unsigned shift;    /* a converted bin covers at least 2^shift bytes */
    uint32_t rate;
    uint64_t largest_bin;
};

/* Borrows the profile. Under GMON_HISTOGRAMS_FORCE_ONE, `notices` (which may be NULL) is told what
 * one record costs; `largest_bin` still passes 16 bits if even a rate of 1 is too high. */
struct gmon_standard_samples gmon_standard_samples_plan(const struct gmon_profile *profile,
                                                        enum gmon_histogram_policy policy,
                                                        GPtrArray *notices);
void gmon_standard_samples_clear(struct gmon_standard_samples *samples);

void gmon_standard_samples_write(struct arcprof_writer *writer,
                                 const struct gmon_standard_samples *samples);

#endif
