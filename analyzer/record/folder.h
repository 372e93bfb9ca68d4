/* The temporary folder where each recorded process leaves its own profile. */
#ifndef ANALYZER_RECORD_FOLDER_H
#define ANALYZER_RECORD_FOLDER_H

#include "gmon/base/error.h"

#define RECORD_LIVE_SUFFIX ".live"

struct record_folder {
    char *root;     /* holds the two below */
    char *profiles; /* of the profiles */
    char *runtime;  /* a name for the runtime that LD_PRELOAD can hold */
    bool keep;      /* the folder has data that is nowhere else */
};

bool record_folder_init(struct record_folder *folder, const char *runtime, GError **error);
/* Removes the folder, unless it is to be kept. */
void record_folder_clear(struct record_folder *folder);

/* The paths of the profiles in the folder, one for each run. */
GPtrArray *record_folder_list(const struct record_folder *folder);

#endif
