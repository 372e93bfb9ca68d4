/* The scanner for our own runtime's frames; see gmon/format/frame_format.h. It sorts them into
 * dumps and runs. frame_image.c puts a dump's arena together. */
#include "gmon/format/console_format.h"
#include "gmon/read/log_scan.h"

enum {
    /* Each way of mending a line that is tried has one chance in 2^30 to pass its checksum wrongly.
     * These two limits keep that chance, and the time, small for any log. */
    MAX_LINES_BETWEEN_HALVES = 4,
    MAX_UNMENDED_LINES = 1000,
};

static const char format_name[] = "console log";

static void forget_calls(struct frames_scanner *frames)
{
    g_clear_pointer(&frames->calls, g_byte_array_unref);
    frames->last_calls_before = frames->calls_end = 0;
}

/* A frame may be sent again if a dump or a reset met it. Any other step back is a new run. */
static void take_calls(struct log_scan *scan, const struct log_frame *frame,
                       const struct frame_digits *digits)
{
    struct frames_scanner *frames = &scan->frames;
    if (frame->calls_before < frames->calls_end && frame->calls_before != frames->last_calls_before)
        forget_calls(frames);
    if (!frames->calls)
        frames->calls = g_byte_array_new();
    frame_store(frames->calls, digits);
    frames->last_calls_before = frame->calls_before;
    frames->calls_end = frame->calls_before + frame->calls;
    frames->last_calls_line = scan->line;
}

static struct log_dump *open_dump(struct log_scan *scan)
{
    const struct frames_scanner *frames = &scan->frames;
    struct log_dump *dump = log_dump_open(scan, format_name);
    dump->has_frames = true;
    dump->run = frames->run;
    dump->drained = frames->calls ? g_byte_array_ref(frames->calls) : NULL;
    dump->drained_size = frames->calls ? frames->calls->len : 0;
    return dump;
}

static void cut_dump(struct frames_scanner *frames)
{
    struct log_dump *dump = g_steal_pointer(&frames->dump);
    if (dump)
        log_dump_fail(dump, dump->last_line, "the rest of the dump is missing");
}

static void start_dump(struct log_scan *scan, uint32_t number)
{
    struct frames_scanner *frames = &scan->frames;
    cut_dump(frames);
    if (frames->last_dump_line > 0 && number <= frames->dump_number) {
        frames->run++;
        if (frames->last_calls_line < frames->last_dump_line)
            forget_calls(frames);
    }
    frames->dump = open_dump(scan);
    frames->dump->number = frames->dump_number = number;
    frames->next_frame = 0;
}

static void take_dump_frame(struct log_scan *scan, const struct log_frame *frame,
                            const struct frame_digits *digits)
{
    struct frames_scanner *frames = &scan->frames;
    if (!frames->dump || frame->dump != frames->dump_number || frame->number < frames->next_frame)
        start_dump(scan, frame->dump);
    struct log_dump *dump = frames->dump;
    if (frame->number > frames->next_frame)
        log_dump_fail(dump, scan->line, "lines of the dump are missing or garbled before this one");
    frames->next_frame = (uint64_t)frame->number + 1;
    frames->last_dump_line = dump->last_line = scan->line;
    frame_store(dump->bytes, digits);
    if (frame->kind == GMON_FRAME_END)
        frames->dump = NULL;
}

/* Takes the frame if `text` is one, and tells whether it was. */
static bool take(struct log_scan *scan, char kind, const char *text, size_t size)
{
    struct frames_scanner *frames = &scan->frames;
    struct frame_digits digits;
    struct log_frame frame;
    if (!frame_check(&digits, kind, text, size) || !frame_decode(&frame, &digits))
        return false;
    frames->lines_to_wait = 0;
    if (memcmp(&digits, &frames->last, offsetof(struct frame_digits, values) + digits.size) == 0)
        return true; /* a terminal drew the last line again */
    frames->last = digits;
    (kind == GMON_FRAME_CALLS ? take_calls : take_dump_frame)(scan, &frame, &digits);
    return true;
}

/* Another task's text may have cut into a frame. This tries each start of the broken line before
 * `rest`, which is what came after that text. */
static bool rejoin(struct log_scan *scan, const char *rest, size_t rest_size)
{
    const char *broken = scan->frames.broken;
    for (size_t size = frame_digit_run(broken) + 1; size-- > 0;) {
        char text[GMON_FRAME_MAX_LINE];
        if (size + rest_size > sizeof text)
            continue;
        memcpy(text, broken, size);
        memcpy(text + size, rest, rest_size);
        if (take(scan, scan->frames.broken_kind, text, size + rest_size))
            return true;
    }
    return false;
}

/* A drain that a dump preempted may still print the one character that it had in hand. */
static bool drop_stray_character(struct log_scan *scan)
{
    const char *broken = scan->frames.broken;
    for (size_t stray = 0, size = strlen(broken); stray < size; stray++) {
        char text[sizeof scan->frames.broken];
        memcpy(text, broken, stray);
        memcpy(text + stray, broken + stray + 1, size - stray);
        if (take(scan, scan->frames.broken_kind, text, frame_digit_run(text)))
            return true;
    }
    return false;
}

static void mend(struct log_scan *scan, char kind, const char *text)
{
    struct frames_scanner *frames = &scan->frames;
    if (frames->unmended >= MAX_UNMENDED_LINES)
        return;
    frames->broken_kind = kind;
    size_t size = strnlen(text, sizeof frames->broken - 1);
    memcpy(frames->broken, text, size);
    frames->broken[size] = '\0';
    if (rejoin(scan, "", 0) || drop_stray_character(scan))
        return;
    frames->unmended++;
    frames->lines_to_wait = MAX_LINES_BETWEEN_HALVES;
}

/* The rest of a broken frame is the last word of its line, since a time stamp may come first. */
static void try_as_rest(struct log_scan *scan, const char *text)
{
    const char *end = text + strlen(text);
    while (end > text && g_ascii_isspace(end[-1]))
        end--;
    const char *start = end;
    while (start > text && !g_ascii_isspace(start[-1]))
        start--;
    scan->frames.lines_to_wait--;
    scan->frames.unmended -= rejoin(scan, start, (size_t)(end - start));
}

/* Returns the checksum of the frame at `marker`, or NULL if the line is of no kind of ours. */
static const char *checksum_of(const char *marker, char *kind)
{
    static const char kinds[] = {GMON_FRAME_CALLS, GMON_FRAME_HEADS, GMON_FRAME_ENTRIES,
                                 GMON_FRAME_END};
    const char *text = marker + strlen(GMON_CONSOLE_MARKER);
    *kind = text[0];
    return memchr(kinds, *kind, sizeof kinds) && text[1] == ' ' ? text + 2 : NULL;
}

static void scan_line(struct log_scan *scan, const char *text)
{
    const char *marker = strstr(text, GMON_CONSOLE_MARKER);
    if (!marker && scan->frames.lines_to_wait > 0)
        try_as_rest(scan, text);
    for (; marker; marker = strstr(marker + 1, GMON_CONSOLE_MARKER)) {
        char kind;
        const char *check = checksum_of(marker, &kind);
        if (check && !take(scan, kind, check, frame_digit_run(check)))
            mend(scan, kind, check);
    }
}

static void finish(struct log_scan *scan)
{
    struct frames_scanner *frames = &scan->frames;
    cut_dump(frames);
    if (frames->last_calls_line > frames->last_dump_line) {
        scan->line = frames->last_calls_line;
        log_dump_fail(open_dump(scan), scan->line,
                      "arcs were drained up to here, but no arcprof_dump() followed");
    }
    forget_calls(frames);
}

static bool ends_dump(const char *text)
{
    char kind;
    struct frame_digits digits;
    const char *marker = g_strrstr(text, GMON_CONSOLE_MARKER);
    const char *check = marker ? checksum_of(marker, &kind) : NULL;
    return check && kind == GMON_FRAME_END &&
           frame_check(&digits, kind, check, frame_digit_run(check));
}

const struct log_scanner log_frames = {scan_line, finish, ends_dump};
