/* Opens the modules that jit_add_modules() makes. */
#ifndef ANALYZER_SYMBOLS_JIT_MAP_H
#define ANALYZER_SYMBOLS_JIT_MAP_H

#include "analyzer/symbols/image.h"
#include "analyzer/symbols/jit.h"

/* Returns NULL if the map is gone, or no longer starts with the text that it had. */
struct image *jit_map_open(const struct gmon_module *module);

#endif
