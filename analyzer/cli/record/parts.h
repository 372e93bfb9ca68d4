/* The temporary folder where each recorded process leaves its own profile. */
#ifndef ANALYZER_CLI_RECORD_PARTS_H
#define ANALYZER_CLI_RECORD_PARTS_H

#include "gmon/base/error.h"

#define RECORD_LIVE_SUFFIX ".live"

struct record_parts {
    char *root;    /* holds the two below */
    char *folder;  /* of the profiles */
    char *runtime; /* a name for the runtime that LD_PRELOAD can hold */
    bool keep;     /* the folder has data that is nowhere else */
};

bool record_parts_init(struct record_parts *parts, const char *runtime, GError **error);
/* Removes the folder, unless it is to be kept. */
void record_parts_clear(struct record_parts *parts);

/* The paths of the profiles in the folder, one for each run. */
GPtrArray *record_parts_list(const struct record_parts *parts);

#endif
