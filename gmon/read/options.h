/* What the user and the executable can tell the readers of profiles. */
#ifndef GMON_READ_OPTIONS_H
#define GMON_READ_OPTIONS_H

#include "gmon/format/gmon_format.h"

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

#endif
