/* The temporary folder where each recorded process leaves its own profile, and their sum. */
#ifndef ANALYZER_CLI_RECORD_PARTS_H
#define ANALYZER_CLI_RECORD_PARTS_H

#include "gmon/profile.h"

struct record_parts {
    char *root;    /* holds the two below */
    char *folder;  /* of the profiles */
    char *runtime; /* a name for the runtime that LD_PRELOAD can hold */
    bool keep;     /* the folder has data that is nowhere else */
};

bool record_parts_init(struct record_parts *parts, const char *runtime, GError **error);
/* Removes the folder, unless it is to be kept. */
void record_parts_clear(struct record_parts *parts);

/* The sum, whose executable is the program that the user most likely wants to see: one built with
 * -pg if there is any, and among equals the one that took the most CPU time. NULL if no process
 * left a profile. `cpu_ns` is what all the processes used, by the kernel's account. A file that
 * cannot be added gives a notice and sets `keep`. */
struct gmon_profile *record_parts_sum(struct record_parts *parts, uint64_t cpu_ns,
                                      GPtrArray *notices);

#endif
