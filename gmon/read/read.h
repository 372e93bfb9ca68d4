/* Reads a profile in any form, telling the form from the bytes. */
#ifndef GMON_READ_READ_H
#define GMON_READ_READ_H

#include "gmon/model/profile.h"

enum gmon_read_format {
    GMON_READ_AUTO,
    GMON_READ_TAGGED,
    GMON_READ_BSD,
    GMON_READ_BSD44,
    GMON_READ_MON, /* mon.out */
};

enum gmon_executable_kind {
    GMON_EXECUTABLE_UNKNOWN,
    GMON_EXECUTABLE_ELF,
    GMON_EXECUTABLE_PE,
    GMON_EXECUTABLE_COFF,
    GMON_EXECUTABLE_LOUT,
};

/* All zero means: work everything out from the file. */
struct gmon_read_options {
    /* From the executable, where there is one. */
    struct gmon_target target;
    enum gmon_executable_kind executable;
    uint64_t code_start, code_end;

    enum gmon_read_format format; /* -O */
    const char *mon_variant;      /* --mon-variant */
    uint32_t rate;                /* --rate: for files that state none */
    unsigned dump; /* --dump: which of a log's dumps, from 1; 0 is the last whole one */
};

/* Fills `profile`, which must be new. After a GMON_ERROR_CUT it holds what came before the cut and
 * is marked partial; after any other error it is only fit to be freed. */
bool gmon_read_file(struct gmon_profile *profile, const char *path,
                    const struct gmon_read_options *options, GPtrArray *notices, GError **error);
bool gmon_read_bytes(struct gmon_profile *profile, const char *path, const uint8_t *data,
                     size_t size, const struct gmon_read_options *options, GPtrArray *notices,
                     GError **error);

#endif
