/* Makes the lines of gmon/format/frame_format.h out of the arena. Nothing here prints. */
#ifndef RUNTIME_FIRMWARE_FRAMES_H
#define RUNTIME_FIRMWARE_FRAMES_H

#include "gmon/format/frame_format.h"
#include "runtime/firmware/port.h"

/* Set `text` and `limit`, which is the room that it has. */
struct arcprof_line {
    char *text;
    unsigned limit, size;
    uintptr_t base;
};

enum { ARCPROF_CALLS_LINE = 80, ARCPROF_CALLS_SLOTS = 10 };

/* The calls of a CALLS frame. They stay in the table until the line has been printed, so that a
 * dump, a fault or a reset in the middle of the line loses none. */
struct arcprof_calls {
    struct arcprof_arc *first;
    unsigned step, slots;
    arcprof_count counts[ARCPROF_CALLS_SLOTS]; /* of every `step`th slot from `first` on */
};

/* Notes the counts of the slots from `first` on, and tells whether any is in use. The caller has
 * set `step`, and holds the lock. */
bool arcprof_calls_note(struct arcprof_calls *calls, struct arcprof_arc *first);

/* Makes the frame, and drops from `calls` the slots that do not fit in it. Unless `callee` is 0,
 * the frame starts with one more call, which is in no slot. */
void arcprof_calls_frame(struct arcprof_calls *calls, struct arcprof_line *line, uintptr_t caller,
                         uintptr_t callee);

/* Takes the calls of a printed frame out of the table. The caller holds the lock. */
void arcprof_calls_remove(const struct arcprof_calls *calls);

/* How far a dump has got. Offsets count words of 32 bits from the start of the arena. */
struct arcprof_dump_state {
    uint32_t pass, number, frames, sum;
    uint32_t offset, end, entry_words; /* of the part of the arena that is being sent */
    uint32_t next_block;
};

/* The caller holds the lock, or recording is paused. */
void arcprof_dump_begin(struct arcprof_dump_state *dump);

/* Makes the dump's next frame, or returns false if there is none. It takes the lock for one entry
 * at a time, so recording may go on. */
bool arcprof_dump_frame(struct arcprof_dump_state *dump, struct arcprof_line *line);

#endif
