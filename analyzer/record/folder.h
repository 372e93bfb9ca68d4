/* The temporary folder in which each recorded process leaves its own profile. */
#ifndef ANALYZER_RECORD_FOLDER_H
#define ANALYZER_RECORD_FOLDER_H

#include "gmon/base/error.h"

struct record_folder {
    char *root;     /* PLACE/arcprof-XXXXXX; NULL if it was not made */
    char *profiles; /* the folder inside `root` that the processes write into */
    char *runtime;  /* a path of the runtime that every process can preload; it may be a copy */
    const char *original_runtime; /* borrowed */
    bool keep;                    /* set it if the folder holds data that is nowhere else */
    bool was_full;                /* at any call of record_folder_check_room() */
    bool had_no_spare; /* while it was full, /dev/shm was too, or no link to it could be made */
};

/* Makes the folder in TMPDIR or, if that has too little room or will not do, in another place. The
 * last one tried is the folder of `output`. */
bool record_folder_init(struct record_folder *folder, const char *runtime, const char *output,
                        GError **error);
/* Removes the folder, unless it is to be kept. */
void record_folder_clear(struct record_folder *folder);

/* Updates `was_full` and `had_no_spare`. Call it from time to time during the run. */
void record_folder_check_room(struct record_folder *folder);

/* The files of one run. Either may be NULL. */
struct record_run_files {
    char *live, *finished;
};

/* Returns a new array of struct record_run_files, in the order in which the runs started. */
GArray *record_folder_list(const struct record_folder *folder);

#endif
