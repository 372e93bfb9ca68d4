/* Plans how to count the calls of a module that was built without -pg. The plan's layout is in
 * gmon/format/plan_format.h, and docs/calls.md explains the method. */
#ifndef ANALYZER_PLAN_PLAN_H
#define ANALYZER_PLAN_PLAN_H

#include "analyzer/plan/machine/module.h"

/* Returns a struct arcprof_plan with its tables. If the module must be left alone, it returns NULL
 * and an error whose message completes the sentence "Calls were not counted because ...". */
GBytes *plan_make(const struct elf_file *file, GError **error);

#endif
