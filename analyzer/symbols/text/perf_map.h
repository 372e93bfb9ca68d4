/* Reads the map in which a JIT compiler names its code for perf. Each line is "START SIZE NAME",
 * with both numbers in hex. The text is untrusted: any bytes are safe to pass. */
#ifndef ANALYZER_SYMBOLS_PERF_MAP_H
#define ANALYZER_SYMBOLS_PERF_MAP_H

#include "analyzer/symbols/object/object.h"

enum { PERF_MAP_MAX_NAME = 1024 };

/* Gives an empty object a symbol for each line, and a code range that spans them. Lines of another
 * form are skipped. A line is dropped if a later one reuses any of its addresses, and the later
 * name then says so. Names are cut to PERF_MAP_MAX_NAME bytes, and control characters in them
 * become question marks. */
void perf_map_read(struct object *object, const char *text, size_t size);

#endif
