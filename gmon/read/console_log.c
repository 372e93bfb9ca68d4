/* Console logs as terminals save them: cleans their lines for the scanners, and picks a dump. */
#include "gmon/base/compare.h"
#include "gmon/base/file.h"
#include "gmon/read/frame_profile.h"

enum {
    ESCAPE = 0x1b,
    MAX_DUMPS = 100000,
    MAX_REPAIRS = 8,      /* damaged dumps that are tried in the search for a whole one */
    MAX_LOOK_BACK = 1024, /* bytes of a stream that are scanned again with each fresh piece */
    OVERSIZE_SEARCH_SIZE = 1 << 24,
};

static const struct log_scanner *const scanners[] = {&log_frames, &log_version_1, &log_nuttx,
                                                     &log_nuclei};

struct log_lines {
    const uint8_t *next, *end;
    /* The character by which an editor would count lines: LF, or CR if the log has no LF. */
    uint8_t newline;
    size_t number; /* of the next line */
    GString *text;
    bool ended; /* the last line was not cut off by the end of the data */
};

static struct log_lines lines_of(const uint8_t *data, size_t size, GString *text)
{
    return (struct log_lines){data, data + size, memchr(data, '\n', size) ? '\n' : '\r',
                              1,    text,        false};
}

/* Returns the position after the sequence whose ESC stands before `byte`. It never passes the end
 * of a line. */
static const uint8_t *skip_escape(const uint8_t *byte, const uint8_t *end)
{
    while (byte < end && *byte == 0)
        byte++;
    if (byte < end && *byte == ']') { /* a window title or a link */
        while (byte < end && (*byte >= ' ' || *byte == 0))
            byte++;
        return byte;
    }
    bool has_parameters = byte < end && *byte == '[';
    uint8_t first_final = has_parameters ? '@' : '0';
    for (byte += has_parameters; byte < end && *byte < first_final; byte++)
        if (*byte != 0 && *byte < ' ')
            return byte;
    return byte + (byte < end);
}

/* Appends some of the text before the next line end or escape sequence, and returns where it
 * stopped. Other control characters are dropped, and dropping NULs turns UTF-16 into ASCII. */
static const uint8_t *append_text(GString *text, const uint8_t *byte, const uint8_t *end)
{
    char piece[256];
    size_t size = 0;
    for (end = byte + MIN((size_t)(end - byte), sizeof piece); byte < end; byte++) {
        if (*byte >= ' ')
            piece[size++] = (char)(*byte >= 'A' && *byte <= 'Z' ? *byte - 'A' + 'a' : *byte);
        else if (*byte == '\t')
            piece[size++] = '\t';
        else if (*byte == '\n' || *byte == '\r' || *byte == ESCAPE)
            break;
    }
    g_string_append_len(text, piece, (gssize)size);
    return byte;
}

/* Reads the next line into `lines->text`, in lower case and without control characters. Both CR and
 * LF end a line. Returns false at the end. */
static bool next_line(struct log_lines *lines)
{
    const uint8_t *byte = lines->next, *end = lines->end;
    if (byte == end)
        return false;
    g_string_truncate(lines->text, 0);
    while (byte < end && *byte != '\n' && *byte != '\r')
        byte = *byte == ESCAPE ? skip_escape(byte + 1, end) : append_text(lines->text, byte, end);
    lines->ended = byte < end;
    lines->number += lines->ended && *byte == lines->newline;
    lines->next = byte + lines->ended;
    return true;
}

static gint compare_ends(gconstpointer first, gconstpointer second)
{
    size_t a = (*(struct log_dump *const *)first)->last_line;
    size_t b = (*(struct log_dump *const *)second)->last_line;
    return COMPARE(a, b);
}

/* Returns true if a scanner knew the line for one of its own. */
static bool offer_line(struct log_scan *scan, const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(scanners) && text[0]; i++)
        if (scanners[i]->line(scan, text))
            return true;
    return false;
}

/* Returns the log's dumps (struct log_dump) in order. It stops once it has more than `enough`. With
 * 0 it also stops at drained arcs, which are enough to make a dump. */
static GPtrArray *find_dumps(const struct gmon_cursor *cursor, guint enough)
{
    struct log_scan scan = {.dumps = g_ptr_array_new_with_free_func((GDestroyNotify)log_dump_free)};
    g_autoptr(GString) text = g_string_new(NULL);
    struct log_lines lines = lines_of(cursor->data, cursor->size, text);
    for (size_t number = 1; scan.dumps->len <= enough && next_line(&lines); number = lines.number) {
        scan.line = number;
        if (offer_line(&scan, text->str) && enough == 0)
            break;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(scanners); i++)
        scanners[i]->finish(&scan);
    g_ptr_array_sort(scan.dumps, compare_ends);
    return scan.dumps;
}

bool gmon_is_console_log(const struct gmon_input *input)
{
    struct gmon_cursor searched = input->cursor;
    /* A file this large is refused anyway. Its start is searched only to choose the message. */
    if (searched.size > GMON_MAX_STREAM_SIZE)
        searched.size = OVERSIZE_SEARCH_SIZE;
    g_autoptr(GPtrArray) dumps = find_dumps(&searched, 0);
    return dumps->len > 0;
}

/* Returns the number, from 1, of the last dump that is whole or can be repaired, or 0. */
static guint last_whole_dump(const GPtrArray *dumps)
{
    guint number = dumps->len;
    for (guint repairs = 0; number > 0; number--) {
        const struct log_dump *dump = dumps->pdata[number - 1];
        if (!dump->fault ||
            (dump->has_frames && repairs++ < MAX_REPAIRS && frame_dump_is_whole(dumps, number - 1)))
            break;
    }
    return number;
}

/* Returns the number of the last whole dump. If none is whole it is that of the last dump, which
 * drained arcs after it do not displace. */
static guint choose_dump(const GPtrArray *dumps, const struct gmon_input *input)
{
    if (dumps->len <= 1)
        return dumps->len;
    guint chosen = last_whole_dump(dumps);
    const struct log_dump *last = dumps->pdata[dumps->len - 1];
    if (chosen == 0)
        return dumps->len - (last->has_frames && last->bytes->len == 0);
    const struct log_dump *dump = dumps->pdata[chosen - 1];
    if (last->fault && last != dump)
        gmon_notice(input->notices, "%s: %s", input->cursor.path, last->fault);
    gmon_notice(input->notices,
                "%s: using dump %u of %u, the last whole one (lines %zu to %zu); --dump=N picks "
                "another",
                input->cursor.path, chosen, dumps->len, dump->first_line, dump->last_line);
    return chosen;
}

static bool read_dump(struct gmon_profile *profile, struct log_dump *dump,
                      const struct gmon_input *input, GError **error)
{
    GByteArray *bytes = dump->bytes;
    if (dump->drained) {
        guint rest = bytes->len - dump->drained_at;
        g_byte_array_set_size(bytes, bytes->len + dump->drained_size);
        uint8_t *gap = bytes->data + dump->drained_at;
        memmove(gap + dump->drained_size, gap, rest);
        if (dump->drained_size > 0)
            memcpy(gap, dump->drained->data, dump->drained_size);
    }
    g_autofree char *name = g_strdup_printf("%s, lines %zu to %zu", input->cursor.path,
                                            dump->first_line, dump->last_line);
    struct gmon_cursor cursor = {.path = name, .data = bytes->data, .size = bytes->len};
    bool read = gmon_read_embedded(profile, input, cursor, error);
    profile->source.format = dump->format;
    return read;
}

/* Returns all of the log's dumps, or NULL with an error if it is past a limit. */
static GPtrArray *find_all_dumps(const struct gmon_cursor *log, GError **error)
{
    if (log->size > GMON_MAX_STREAM_SIZE) {
        gmon_fail(error, GMON_ERROR_INPUT,
                  "%s: a log has a limit of %zu MiB; keep only its last run, or the lines that "
                  "grep finds for @arcprof",
                  log->path, GMON_MAX_STREAM_SIZE >> 20);
        return NULL;
    }
    g_autoptr(GPtrArray) dumps = find_dumps(log, MAX_DUMPS);
    if (dumps->len <= MAX_DUMPS)
        return g_steal_pointer(&dumps);
    gmon_fail(
        error, GMON_ERROR_INPUT,
        "%s: line %zu: a log has a limit of %d dumps; keep only the lines before this one, or "
        "only its last run",
        log->path, ((const struct log_dump *)dumps->pdata[MAX_DUMPS])->first_line, MAX_DUMPS);
    return NULL;
}

bool gmon_read_console_log(struct gmon_profile *profile, struct gmon_input *input, GError **error)
{
    const char *path = input->cursor.path;
    g_autoptr(GPtrArray) dumps = find_all_dumps(&input->cursor, error);
    if (!dumps)
        return false;
    guint number = input->options->dump ? input->options->dump : choose_dump(dumps, input);
    if (number == 0 || number > dumps->len)
        return gmon_fail(error, GMON_ERROR_INPUT, "%s: has no dump %u, only %u; lower --dump", path,
                         number, dumps->len);
    struct log_dump *dump = dumps->pdata[number - 1];
    if (dump->has_frames)
        return frame_read_dump(profile, dumps, number - 1, input, error);
    if (dump->fault)
        return gmon_fail(error, GMON_ERROR_INPUT, "%s: %s; capture the log again", path,
                         dump->fault);
    if (dump->may_be_cut)
        gmon_notice(input->notices,
                    "%s: no prompt follows line %zu, so arcs at the end of the dump may be missing",
                    path, dump->last_line);
    return read_dump(profile, dump, input, error);
}

bool gmon_read_log_and_memory(struct gmon_profile *profile, const struct gmon_input *log,
                              struct gmon_input *memory, GError **error)
{
    g_autoptr(GPtrArray) dumps = find_all_dumps(&log->cursor, NULL);
    return dumps && frame_log_leads_to(dumps, memory) &&
           frame_read_with_memory(profile, dumps, log, memory, error);
}

static bool is_prompt(const GString *text)
{
    /* A bare "> " would also match the time stamps of some terminals. */
    return g_str_has_suffix(text->str, "sh> ") && !log_is_nuttx_row(text->str);
}

bool gmon_console_log_is_complete(const uint8_t *data, size_t size, size_t fresh)
{
    /* A line may have begun before the fresh bytes. */
    size_t start = fresh - MIN(fresh, MAX_LOOK_BACK);
    g_autoptr(GString) text = g_string_new(NULL);
    struct log_lines lines = lines_of(data + start, size - start, text);
    bool in_hexdump = false;
    while (next_line(&lines)) {
        /* If a hexdump's last row is full, only the shell's prompt shows that it has ended. */
        if (in_hexdump && !lines.ended && is_prompt(text))
            return true;
        in_hexdump = in_hexdump || log_is_nuttx_row(text->str);
        for (size_t i = 0; i < G_N_ELEMENTS(scanners) && lines.ended; i++)
            if (lines.next > data + fresh && scanners[i]->ends_dump(text->str))
                return true;
    }
    return false;
}
