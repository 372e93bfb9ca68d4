/* Where the bins of a histogram lie, and how bins get into one. */
#ifndef GMON_HISTOGRAM_H
#define GMON_HISTOGRAM_H

#include "gmon/base/cursor.h"
#include "gmon/model/profile.h"

/* Returns the shape of a histogram in seconds, without an array of bins. Files do not record the
 * edges of bins, so they are placed by profil()'s formula if the range and count are those that
 * glibc writes, and otherwise at even fractions of the range. */
struct gmon_histogram gmon_histogram_shape(uint64_t low, uint64_t high, uint64_t bin_count,
                                           uint32_t rate);

/* Bins of 2^shift bytes over the whole address space. Our runtimes sample wherever the code is,
 * and with this one shape their histograms add up whatever range each run happened to touch. */
struct gmon_histogram gmon_histogram_unbounded(unsigned shift, uint32_t rate);

/* The first address of bin `index`, which is also the end of the bin before. */
uint64_t gmon_histogram_edge(const struct gmon_histogram *histogram, uint64_t index);

/* The width of the first bin, in bytes. Later bins may differ from it by one granule. */
static inline uint64_t gmon_histogram_first_width(const struct gmon_histogram *histogram)
{
    return gmon_histogram_edge(histogram, 1) - histogram->low;
}
/* The address that stands for a whole bin. */
uint64_t gmon_histogram_middle(const struct gmon_histogram *histogram, uint64_t index);

/* Whether the two differ in nothing but their counts. */
bool gmon_histogram_same_shape(const struct gmon_histogram *a, const struct gmon_histogram *b);

/* Appends a copy of `shape` with no samples. The result is valid until the next append. */
struct gmon_histogram *gmon_histogram_append(struct gmon_profile *profile,
                                             const struct gmon_histogram *shape);

/* Restores the order of `bins` after they were appended to in any order. */
void gmon_histogram_sort_bins(struct gmon_histogram *histogram);

/* Appends the `bin_count` integers of `bin_size` bytes at the cursor. If the file is cut short,
 * fails after appending those that are there. */
bool gmon_histogram_read(struct gmon_histogram *histogram, struct gmon_cursor *cursor,
                         size_t bin_size, GError **error);

#endif
