/* Makes the unwind table of firmware; gmon/format/unwind_table_format.h describes it. */
#ifndef ANALYZER_UNWIND_TABLE_H
#define ANALYZER_UNWIND_TABLE_H

#include "analyzer/unwind/firmware.h"

/* Returns the bytes of the table, however much space the firmware has for them. Returns NULL with
 * an error if the code needs more rules than the format allows. */
GByteArray *unwind_table_make(const struct firmware *firmware, GError **error);

/* Replaces the firmware's file with a copy that holds `table`. If the table does not fit, it fails
 * and says how much space to reserve. */
bool unwind_table_store(const struct firmware *firmware, const GByteArray *table, GError **error);

#endif
