/* The scanner for our own runtime's frames; see gmon/format/frame_format.h. It sorts them into
 * dumps and runs. frame_image.c puts a dump's arena together. */
#include "gmon/format/console_format.h"
#include "gmon/read/log_scan.h"

enum {
    /* Each way of mending a line that is tried has one chance in 2^30 to pass its checksum wrongly.
     * These two limits keep that chance, and the time, small for any log. */
    MAX_LINES_TO_WAIT = 4,
    MAX_UNMENDED_LINES = 1000,
};

static const char format_name[] = "console log";
static const char kinds[] = {GMON_FRAME_CALLS, GMON_FRAME_HEADS, GMON_FRAME_ENTRIES,
                             GMON_FRAME_END};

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
    if (!frame_parse(&frame, &digits, kind, text, size))
        return false;
    frames->broken.lines_to_wait = 0;
    if (memcmp(&digits, &frames->last, offsetof(struct frame_digits, values) + digits.size) == 0)
        return true; /* a terminal drew the last line again */
    frames->last = digits;
    (kind == GMON_FRAME_CALLS ? take_calls : take_dump_frame)(scan, &frame, &digits);
    return true;
}

/* Takes `text` as the whole of the broken frame, if it is that. */
static bool take_mended(struct log_scan *scan, const char *text, size_t size)
{
    char kind = scan->frames.broken.kind;
    for (size_t i = 0; i < sizeof kinds; i++)
        if ((kind == kinds[i] || !kind) && take(scan, kinds[i], text, size))
            return true;
    return false;
}

/* Another task's text may have cut into a frame. This tries each start of the broken line before
 * `rest`, which is what came after that text. */
static bool rejoin(struct log_scan *scan, const char *rest, size_t rest_size)
{
    const char *start = scan->frames.broken.start;
    for (size_t size = frame_digit_run(start) + 1; size-- > 0;) {
        char text[GMON_FRAME_MAX_LINE];
        if (size + rest_size > sizeof text)
            continue;
        memcpy(text, start, size);
        memcpy(text + size, rest, rest_size);
        if (take_mended(scan, text, size + rest_size))
            return true;
    }
    return false;
}

/* A narrow terminal may have wrapped a frame more than once. This adds its next piece. */
static bool unwrap(struct log_scan *scan, const char *piece, size_t piece_size)
{
    char *text = scan->frames.broken.unwrapped;
    size_t size = strlen(text);
    if (size + piece_size > GMON_FRAME_MAX_LINE)
        return false;
    memcpy(text + size, piece, piece_size);
    text[size + piece_size] = '\0';
    return take_mended(scan, text, size + piece_size);
}

/* A drain that a dump preempted may still print the one character that it had in hand. */
static bool drop_stray_character(struct log_scan *scan)
{
    const char *start = scan->frames.broken.start;
    for (size_t stray = 0, size = strlen(start); stray < size; stray++) {
        char text[sizeof scan->frames.broken.start];
        memcpy(text, start, stray);
        memcpy(text + stray, start + stray + 1, size - stray);
        if (take_mended(scan, text, frame_digit_run(text)))
            return true;
    }
    return false;
}

/* A success also makes up for one earlier failure. Otherwise, where a terminal wraps every line, a
 * few lost ones in a long log would end all mending. */
static void note_mended(struct frames_scanner *frames)
{
    frames->unmended -= MIN(frames->unmended, 2);
}

/* Mends a frame within its line, or else waits for its rest. `text` starts at its checksum. */
static void mend(struct log_scan *scan, char kind, const char *text)
{
    struct frames_scanner *frames = &scan->frames;
    struct broken_frame *broken = &frames->broken;
    if (frames->unmended >= MAX_UNMENDED_LINES)
        return;
    *broken = (struct broken_frame){.kind = kind};
    memcpy(broken->start, text, strnlen(text, GMON_FRAME_MAX_LINE));
    memcpy(broken->unwrapped, broken->start, frame_digit_run(broken->start));
    frames->unmended++;
    broken->lines_to_wait = MAX_LINES_TO_WAIT;
    if (rejoin(scan, "", 0) || drop_stray_character(scan))
        note_mended(frames);
}

/* Returns the start of the line's last word, and sets `size` to its length. */
static const char *last_word(const char *text, size_t *size)
{
    const char *end = text + strlen(text);
    while (end > text && g_ascii_isspace(end[-1]))
        end--;
    const char *start = end;
    while (start > text && !g_ascii_isspace(start[-1]))
        start--;
    *size = (size_t)(end - start);
    return start;
}

/* The rest of a broken frame is the last word of its line, since a time stamp may come first. */
static bool try_as_rest(struct log_scan *scan, const char *text)
{
    size_t size;
    const char *word = last_word(text, &size);
    scan->frames.broken.lines_to_wait--;
    bool is_mended = unwrap(scan, word, size) || rejoin(scan, word, size);
    if (is_mended)
        note_mended(&scan->frames);
    return is_mended;
}

/* True if a line without a whole marker has the start of one. A start as short as that of
 * "@archlinux" counts only if it is the line's last word. */
static bool has_cut_marker(const char *text)
{
    enum { TELLING_SIZE = sizeof "@arcp" - 1 };
    for (const char *at = text; (at = strchr(at, GMON_CONSOLE_MARKER[0])); at++) {
        size_t size = strnlen(at, TELLING_SIZE);
        bool starts_word = at == text || at[-1] == ' ';
        if ((size == TELLING_SIZE || starts_word) && strncmp(at, GMON_CONSOLE_MARKER, size) == 0)
            return true;
    }
    return false;
}

/* Returns the checksum of the frame at `marker`, or NULL if the line is of no kind of ours. */
static const char *checksum_of(const char *marker, char *kind)
{
    const char *text = marker + strlen(GMON_CONSOLE_MARKER);
    *kind = text[0];
    return memchr(kinds, *kind, sizeof kinds) && text[1] == ' ' ? text + 2 : NULL;
}

/* Returns true if a frame of ours starts at `marker`, and is whole. */
static bool scan_frame(struct log_scan *scan, const char *marker)
{
    char kind;
    const char *check = checksum_of(marker, &kind);
    if (check && take(scan, kind, check, frame_digit_run(check)))
        return true;
    /* A line of version 1 has a kind of its own, and then a space. */
    bool lacks_kind = !kind || marker[strlen(GMON_CONSOLE_MARKER) + 1] != ' ';
    if (check)
        mend(scan, kind, check);
    else if (lacks_kind)
        mend(scan, 0, "");
    return false;
}

static bool scan_line(struct log_scan *scan, const char *text)
{
    const char *marker = strstr(text, GMON_CONSOLE_MARKER);
    if (!marker && scan->frames.broken.lines_to_wait > 0 && try_as_rest(scan, text))
        return true;
    if (!marker && has_cut_marker(text))
        mend(scan, 0, "");
    bool has_frame = false;
    for (; marker; marker = strstr(marker + 1, GMON_CONSOLE_MARKER))
        has_frame |= scan_frame(scan, marker);
    return has_frame;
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
    struct log_frame frame;
    const char *marker = g_strrstr(text, GMON_CONSOLE_MARKER);
    const char *check = marker ? checksum_of(marker, &kind) : NULL;
    return check && kind == GMON_FRAME_END &&
           frame_parse(&frame, &digits, kind, check, frame_digit_run(check));
}

const struct log_scanner log_frames = {scan_line, finish, ends_dump};
