/* Sums of a file's summary records, in each compiler's layout. Runs are only added; counts take
 * the weight. */
#ifndef GMON_GCDA_SUMMARY_H
#define GMON_GCDA_SUMMARY_H

#include "gmon/gcda/pool.h"
#include "gmon/gcda/reader.h"
#include "gmon/gcda/writer.h"

/* A list, which is NULL while empty and lives in `pool`. Up to GCC 8 a file has a summary for each
 * program that its object was linked into. */
struct gcda_summary;

bool gcda_summaries_add(struct gcda_summary **list, struct gcda_pool *pool,
                        const struct gcda_reader *reader, const struct gcda_record *record,
                        uint64_t weight, GError **error);
/* Gives an empty list the summary of no runs. */
void gcda_summaries_require(struct gcda_summary **list, struct gcda_pool *pool);
void gcda_summaries_write(const struct gcda_summary *list, struct gcda_writer *writer);

#endif
