/* Puts the arena of a dump together from its frames, and from those of the run's other dumps. */
#ifndef GMON_READ_FRAME_IMAGE_H
#define GMON_READ_FRAME_IMAGE_H

#include "gmon/read/log_scan.h"

struct frame_image {
    GByteArray *arena; /* with what is missing left empty; NULL if its header is missing too */
    /* The parts that the arena lacks, or has only as another dump saw them. It is empty if the
     * arena is whole. */
    GString *damage;
    bool borrowed; /* Some of it comes from other dumps. */
};

/* `dumps` are all of the log's struct log_dump, and the one at `index` has frames. */
struct frame_image frame_image_make(const GPtrArray *dumps, guint index);
void frame_image_clear(struct frame_image *image);
typedef struct frame_image FrameImage; /* for g_auto */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FrameImage, frame_image_clear)

#endif
