/* A profile's samples as standard histogram records. GNU gprof takes one rate, one bin width and no
 * overlap, so samples that do not meet this are converted. */
#ifndef GMON_SAVE_SAMPLES_H
#define GMON_SAVE_SAMPLES_H

#include "gmon/format/writer.h"
#include "gmon/model/profile.h"

struct gmon_standard_samples {
    const struct gmon_profile *profile;
    GArray *converted; /* struct arcprof_sample, sorted; NULL if the histograms go out unchanged */
    unsigned shift;
    uint32_t rate;
    uint64_t largest_bin;
};

struct gmon_standard_samples gmon_standard_samples_plan(const struct gmon_profile *profile);
void gmon_standard_samples_clear(struct gmon_standard_samples *samples);

void gmon_standard_samples_write(struct arcprof_writer *writer,
                                 const struct gmon_standard_samples *samples);

#endif
