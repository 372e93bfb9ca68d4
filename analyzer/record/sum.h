/* Adds up the profiles of all recorded processes. */
#ifndef ANALYZER_RECORD_SUM_H
#define ANALYZER_RECORD_SUM_H

#include "analyzer/record/folder.h"
#include "gmon/model/profile.h"

/* The sum, whose executable is the program that the user most likely wants to see: one built with
 * -pg if there is any, and among equals the one that took the most CPU time. NULL if no process
 * left a profile. `cpu_ns` is what all the processes used, by the kernel's account. A file that
 * cannot be added gives a notice and sets `keep`. */
struct gmon_profile *record_sum(struct record_folder *folder, uint64_t cpu_ns, GPtrArray *notices);

#endif
