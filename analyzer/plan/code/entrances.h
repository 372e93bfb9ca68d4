/* Works out how each function of a module can be entered. */
#ifndef ANALYZER_PLAN_ENTRANCES_H
#define ANALYZER_PLAN_ENTRANCES_H

#include "analyzer/plan/code/code_map.h"

/* Scans the module's code and completes the map. Fails as plan_module_read() does. */
bool code_map_complete(struct code_map *map, GError **error);

#endif
