/* Sums of a file's summary records, in each compiler's layout. Runs are only added; counts take
 * the weight. */
#ifndef GMON_GCDA_SUMMARY_H
#define GMON_GCDA_SUMMARY_H

#include "gmon/gcda/reader.h"
#include "gmon/gcda/writer.h"

/* An empty list, to be freed with g_array_unref(). Up to GCC 8 a file has a summary for each
 * program that its object was linked into. */
GArray *gcda_summaries_new(void);

bool gcda_summaries_add(GArray *summaries, const struct gcda_reader *reader,
                        const struct gcda_record *record, uint64_t weight, GError **error);
/* Gives an empty list the summary of no runs. */
void gcda_summaries_require(GArray *summaries);
void gcda_summaries_write(const GArray *summaries, struct gcda_writer *writer);

#endif
