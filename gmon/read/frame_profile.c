#include "gmon/read/frame_profile.h"

#include "gmon/base/row_index.h"
#include "gmon/read/frame_image.h"

#include <inttypes.h>

/* What the LOG block of an arena says. */
struct log_position {
    uint64_t drained_calls;
    uint32_t dumps;
};

static bool find_position(const struct gmon_input *arena, struct log_position *position)
{
    struct gmon_cursor block;
    if (!gmon_arena_find_block(arena, ARCPROF_BLOCK_LOG, &block) ||
        block.size < sizeof(struct arcprof_log_block))
        return false;
    position->drained_calls = gmon_load_uint(
        block.data + offsetof(struct arcprof_log_block, drained_calls), 8, block.big_endian);
    position->dumps = (uint32_t)gmon_load_uint(
        block.data + offsetof(struct arcprof_log_block, dumps), 4, block.big_endian);
    return true;
}

static void add_arcs(struct gmon_profile *profile, struct row_index *index,
                     const struct log_frame *frame)
{
    for (size_t i = 0; i < frame->count; i += 3) {
        struct gmon_arc arc = {frame->numbers[i], frame->numbers[i + 1], .thread = GMON_NONE};
        uint32_t row =
            row_index_find_or_add(index, row_hash(arc.caller, arc.callee),
                                  gmon_arc_has_addresses_of, profile, &arc, profile->arcs->len);
        if (row == profile->arcs->len)
            g_array_append_val(profile->arcs, arc);
        GMON_ARC(profile, row)->count += frame->numbers[i + 2];
    }
}

/* Adds the first `limit` calls that were drained before a dump to an empty profile, and returns how
 * many of them the log has. Of two frames with one position, the later replaces the earlier. */
static uint64_t add_drained_calls(struct gmon_profile *profile, const struct log_dump *dump,
                                  uint64_t limit)
{
    struct row_index index = {0};
    struct log_frame frames[2], *frame = &frames[0], *next = &frames[1];
    uint64_t found = 0;
    guint at = 0;
    for (bool more = frame_load(next, dump->drained, &at, dump->drained_size); more;) {
        struct log_frame *spare = frame;
        frame = next;
        next = spare;
        more = frame_load(next, dump->drained, &at, dump->drained_size);
        if ((!more || next->calls_before != frame->calls_before) &&
            frame->calls_before + frame->calls <= limit) {
            add_arcs(profile, &index, frame);
            found += frame->calls;
        }
    }
    row_index_clear(&index);
    return found;
}

/* Reads `arena`, if there is one, and the calls drained before it. `damage` lists what is missing
 * from the arena, and this adds to it. */
static bool read_with_calls(struct gmon_profile *profile, struct gmon_input *arena,
                            const struct log_dump *dump, GString *damage, GError **error)
{
    struct log_position position = {.drained_calls = UINT64_MAX};
    bool knows_position = arena && find_position(arena, &position);
    uint64_t found = add_drained_calls(profile, dump, position.drained_calls);
    if (arena && !gmon_read_arena(profile, arena, error))
        return false;
    profile->run.recorded = true;
    profile->run.drained = false;
    if (knows_position && found < position.drained_calls)
        g_string_append_printf(damage, "%s%" PRIu64 " of the %" PRIu64 " calls that were drained",
                               damage->len ? ", " : "", position.drained_calls - found,
                               position.drained_calls);
    return true;
}

bool frame_dump_is_whole(const GPtrArray *dumps, guint index)
{
    g_auto(FrameImage) image = frame_image_make(dumps, index);
    return image.damage->len == 0;
}

bool frame_read_dump(struct gmon_profile *profile, const GPtrArray *dumps, guint index,
                     const struct gmon_input *log, GError **error)
{
    const struct log_dump *dump = dumps->pdata[index];
    const char *path = log->cursor.path;
    g_auto(FrameImage) image = frame_image_make(dumps, index);
    bool whole_arena = image.damage->len == 0;
    g_autofree char *name =
        g_strdup_printf("%s, lines %zu to %zu", path, dump->first_line, dump->last_line);
    struct gmon_input arena = {.options = log->options, .notices = log->notices};
    if (image.arena) {
        arena.cursor = (struct gmon_cursor){name, image.arena->data, .size = image.arena->len};
        if (!gmon_is_arena(&arena))
            return gmon_fail(error, GMON_ERROR_INPUT,
                             "%s: the dump does not start with a header; the firmware may have "
                             "overwritten the profiler's buffer",
                             name);
    }
    profile->partial = !whole_arena; /* The reader of a tree of stacks needs to know. */
    if (!read_with_calls(profile, image.arena ? &arena : NULL, dump, image.damage, error))
        return false;
    profile->source.format = dump->format;
    if (whole_arena && image.borrowed)
        gmon_notice(log->notices, "%s: %s; other dumps had them, so nothing was lost", path,
                    dump->fault);
    if (image.damage->len == 0)
        return true;
    if (dump->bytes->len > 0)
        gmon_notice(log->notices,
                    "%s: lines are lost; save the terminal's raw output from the start of the run, "
                    "with room for lines of %d characters, and on a poor line dump twice",
                    path, GMON_FRAME_MAX_LINE);
    if (!whole_arena && dump->fault)
        return gmon_fail(error, GMON_ERROR_CUT, "%s: %s, so the log lacks %s", path, dump->fault,
                         image.damage->str);
    return gmon_fail(error, GMON_ERROR_CUT, "%s: the log lacks %s", name, image.damage->str);
}

/* Returns the number of calls that had surely left the firmware's table by the time of a dump. That
 * excludes those of the last CALLS frame, which are taken out only after the frame is printed. */
static uint64_t calls_surely_drained(const struct log_dump *dump)
{
    struct log_frame frame = {.calls_before = 0};
    for (guint at = 0; frame_load(&frame, dump->drained, &at, dump->drained_size);)
        continue;
    return frame.calls_before;
}

bool frame_log_leads_to(const GPtrArray *dumps, const struct gmon_input *memory)
{
    struct log_position position;
    const struct log_dump *last = dumps->len ? dumps->pdata[dumps->len - 1] : NULL;
    if (!last || !last->has_frames || !find_position(memory, &position))
        return false;
    bool is_dump = last->bytes->len > 0;
    return position.drained_calls >= calls_surely_drained(last) &&
           (!is_dump || position.dumps > last->number);
}

bool frame_read_with_memory(struct gmon_profile *profile, const GPtrArray *dumps,
                            const struct gmon_input *log, struct gmon_input *memory, GError **error)
{
    g_autoptr(GString) damage = g_string_new(NULL);
    if (!read_with_calls(profile, memory, dumps->pdata[dumps->len - 1], damage, error))
        return false;
    gmon_notice(log->notices, "%s and %s are read as one run: its drained arcs, and its buffer",
                log->cursor.path, memory->cursor.path);
    return damage->len == 0 ||
           gmon_fail(error, GMON_ERROR_CUT, "%s: the log lacks %s", log->cursor.path, damage->str);
}
