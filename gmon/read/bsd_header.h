/* The header of a BSD gmon.out (see gmon_format.h), for its reader and the scanners of logs. */
#ifndef GMON_READ_BSD_HEADER_H
#define GMON_READ_BSD_HEADER_H

#include "gmon/base/cursor.h"
#include "gmon/format/gmon_format.h"

struct bsd_header {
    struct gmon_target target;
    bool marked; /* 4.4BSD */
    uint64_t low, high;
    size_t size, bins_end;
    uint32_t rate;
};

/* Reads the header from the start of the file. Returns false if the file is too short, or if
 * `marked` is set and the 4.4BSD marker is missing. The file may end just after the marker, as a
 * dump does that is still arriving. */
bool bsd_header_load(const struct gmon_cursor *file, struct gmon_target target, bool marked,
                     struct bsd_header *header);

/* Finds the target for which the file starts with a 4.4BSD header, and reads that header. */
bool bsd_header_find_marked(const struct gmon_cursor *file, struct bsd_header *header);

extern const struct gmon_target bsd_targets[4];

static inline size_t bsd_arc_size(const struct bsd_header *header)
{
    return 3 * (size_t)header->target.word_size;
}

#endif
