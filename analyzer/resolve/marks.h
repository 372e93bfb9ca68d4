/* The rows that marks get in a report. */
#ifndef ANALYZER_RESOLVE_MARKS_H
#define ANALYZER_RESOLVE_MARKS_H

#include "gmon/format/arena_format.h"

/* The mark whose row shows `mark`, or 0 if it is none. Marks that differ only in their cause share
 * a row, and the summary tells them apart. */
enum arcprof_mark mark_shown_for(uint64_t mark);

/* The name of that row, such as "<unsampled>". */
const char *mark_name(uint64_t mark);

#endif
