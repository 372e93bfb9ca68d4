/* Names the code that a JIT compiler generated, from the map that it wrote for perf. */
#ifndef ANALYZER_SYMBOLS_JIT_H
#define ANALYZER_SYMBOLS_JIT_H

#include "gmon/model/profile.h"

/* For each process that has addresses in GMON_MODULE_UNKNOWN and left a /tmp/perf-PID.map, adds
 * that file as a module and moves those addresses to it. program_image() then opens the map like
 * any library. A map that cannot be trusted is left alone, with a notice.
 *
 * Call it before a profile is merged with others, because merging drops the pids. */
void jit_add_modules(struct gmon_profile *profile, GPtrArray *notices);

/* True for a module that jit_add_modules() made. */
bool jit_map_is_module(const struct gmon_module *module);

#endif
