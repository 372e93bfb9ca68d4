/* Sums of the counters that list the commonest values seen at each site of a function. Every value
 * is kept until the file is written, so the order of the inputs cannot decide which ones stay. */
#ifndef GMON_GCDA_SITES_H
#define GMON_GCDA_SITES_H

#include "gmon/gcda/reader.h"
#include "gmon/gcda/writer.h"

/* The sites of one file, numbered from 0. */
struct gcda_sites;

struct gcda_sites *gcda_sites_new(void);
void gcda_sites_free(struct gcda_sites *sites);

/* Checks a record's layout and counts its sites. */
bool gcda_count_sites(const struct gcda_reader *reader, const struct gcda_record *record,
                      uint32_t *count, GError **error);

/* Makes `count` empty sites and returns the number of the first. */
uint32_t gcda_sites_append(struct gcda_sites *sites, uint32_t count);
/* Adds a checked record to the sites from `first` on. */
void gcda_sites_add(struct gcda_sites *sites, uint32_t first, const struct gcda_record *record,
                    bool big_endian, uint64_t weight);
void gcda_sites_write(const struct gcda_sites *sites, uint32_t first, uint32_t count,
                      struct gcda_writer *writer);

#endif
