/* The scanner for the lines that our runtime printed in format version 1; see
 * gmon/format/console_format.h. */
#include "gmon/format/console_format.h"
#include "gmon/read/log_scan.h"

#include <zlib.h>

static const char format_name[] = "console log";

struct hex_frame {
    uint32_t number, check;
    guint size;
    uint8_t kind, payload[GMON_CONSOLE_MAX_PAYLOAD];
};

static bool parse_field(const char **text, size_t digits, uint32_t *value)
{
    const char *field = *text;
    if (field[0] != ' ' || log_hex_run(field + 1) != digits)
        return false;
    *value = (uint32_t)log_hex_value(field + 1, digits);
    *text += 1 + digits;
    return true;
}

static bool parse_frame(const char *marker, struct hex_frame *frame)
{
    static const char kinds[] = {GMON_CONSOLE_DRAINED, GMON_CONSOLE_DATA, GMON_CONSOLE_RECALL,
                                 GMON_CONSOLE_END};
    const char *text = marker + strlen(GMON_CONSOLE_MARKER);
    frame->kind = (uint8_t)*text++;
    if (!memchr(kinds, frame->kind, sizeof kinds) ||
        !parse_field(&text, GMON_CONSOLE_NUMBER_DIGITS, &frame->number) ||
        !parse_field(&text, GMON_CONSOLE_CHECK_DIGITS, &frame->check))
        return false;
    text += *text == ' ';
    frame->size = (guint)MIN(log_hex_run(text) / 2, sizeof frame->payload);
    for (size_t i = 0; i < frame->size; i++)
        frame->payload[i] = (uint8_t)log_hex_value(text + 2 * i, 2);
    return true;
}

/* Advances the channel and returns true if `frame` is its next line. Otherwise it records the fault
 * in `dump`, unless the line is only a repeat. */
static bool accept(const struct log_scan *scan, struct version_1_channel *channel,
                   struct log_dump *dump, const struct hex_frame *frame)
{
    uLong check = crc32(crc32(channel->check, &frame->kind, 1), frame->payload, frame->size);
    if (frame->number == channel->lines && frame->check == check) {
        *channel = (struct version_1_channel){.lines = channel->lines + 1, .check = frame->check};
        return true;
    }
    if (frame->number == channel->lines || frame->check == check)
        log_dump_fail(dump, scan->line, "this line is garbled: its checksum is wrong");
    else if (frame->number + 1 == channel->lines && frame->check == channel->check)
        return false; /* a terminal drew the last line again */
    else if (channel->garbled_line)
        log_dump_fail(dump, channel->garbled_line, "this line is garbled");
    else
        log_dump_fail(dump, scan->line, "line '%c %06x' of the dump is missing before this one",
                      frame->kind == GMON_CONSOLE_DRAINED ? frame->kind : GMON_CONSOLE_DATA,
                      channel->lines);
    return false;
}

static void take_drained(struct log_scan *scan, const struct hex_frame *frame)
{
    struct version_1_scanner *scanner = &scan->version_1;
    if (frame->number == 0 || !scanner->drained) {
        g_clear_pointer(&scanner->drained, log_dump_free);
        scanner->drained = log_dump_new(scan, format_name);
        scanner->drained_channel.lines = scanner->drained_channel.check = 0;
    }
    scanner->drained->last_line = scan->line;
    if (accept(scan, &scanner->drained_channel, scanner->drained, frame))
        g_byte_array_append(scanner->drained->bytes, frame->payload, frame->size);
}

static void recall_drained(struct log_scan *scan, const struct hex_frame *frame)
{
    struct log_dump *dump = scan->version_1.dump, *drained = scan->version_1.drained;
    const struct version_1_channel *channel = &scan->version_1.drained_channel;
    if (dump->fault)
        return;
    if (frame->size != GMON_CONSOLE_RECALL_SIZE || dump->drained) {
        log_dump_fail(dump, scan->line, "this line is garbled");
    } else if (drained && drained->fault) {
        dump->fault = g_strdup(drained->fault);
    } else if (drained && gmon_load_uint(frame->payload, 4, true) == channel->lines &&
               gmon_load_uint(frame->payload + 4, 4, true) == channel->check) {
        dump->drained = g_byte_array_ref(drained->bytes);
        dump->drained_size = drained->bytes->len;
        dump->drained_at = dump->bytes->len;
    } else if (channel->garbled_line) {
        log_dump_fail(dump, channel->garbled_line, "this line is garbled");
    } else if (drained) {
        log_dump_fail(dump, drained->last_line, "lines of drained arcs are missing after this one");
    } else {
        log_dump_fail(dump, scan->line, "the arcs drained earlier in the run are not in the log");
    }
}

static void cut_dump(struct version_1_scanner *scanner)
{
    struct log_dump *dump = g_steal_pointer(&scanner->dump);
    if (dump && scanner->dump_channel.garbled_line)
        log_dump_fail(dump, scanner->dump_channel.garbled_line, "this line is garbled");
    else if (dump)
        log_dump_fail(dump, dump->last_line, "the rest of the dump is missing");
}

static void take_dump_line(struct log_scan *scan, const struct hex_frame *frame)
{
    struct version_1_scanner *scanner = &scan->version_1;
    if (frame->number == 0 || !scanner->dump) {
        cut_dump(scanner);
        scanner->dump = log_dump_open(scan, format_name);
        scanner->dump_channel.lines = scanner->dump_channel.check = 0;
    }
    scanner->dump->last_line = scan->line;
    if (accept(scan, &scanner->dump_channel, scanner->dump, frame)) {
        if (frame->kind == GMON_CONSOLE_RECALL)
            recall_drained(scan, frame);
        else
            g_byte_array_append(scanner->dump->bytes, frame->payload, frame->size);
    }
    if (frame->kind == GMON_CONSOLE_END)
        scanner->dump = NULL;
}

/* Remembers a line that has our marker but does not parse. It is blamed only if the channel later
 * turns out to lack a line. */
static void suspect_line(struct version_1_channel *channel, size_t line)
{
    channel->garbled_line = channel->garbled_line ? channel->garbled_line : line;
}

static bool scan_line(struct log_scan *scan, const char *text)
{
    bool has_frame = false;
    for (; (text = strstr(text, GMON_CONSOLE_MARKER)); text++) {
        struct hex_frame frame;
        bool is_frame = parse_frame(text, &frame);
        has_frame |= is_frame;
        if (!is_frame) {
            suspect_line(&scan->version_1.dump_channel, scan->line);
            suspect_line(&scan->version_1.drained_channel, scan->line);
        } else if (frame.kind == GMON_CONSOLE_DRAINED) {
            take_drained(scan, &frame);
        } else {
            take_dump_line(scan, &frame);
        }
    }
    return has_frame;
}

static void finish(struct log_scan *scan)
{
    struct version_1_scanner *scanner = &scan->version_1;
    cut_dump(scanner);
    const struct log_dump *last =
        scan->dumps->len ? scan->dumps->pdata[scan->dumps->len - 1] : NULL;
    if (scanner->drained && (!last || last->last_line < scanner->drained->last_line))
        log_dump_fail(log_dump_open(scan, format_name), scanner->drained->last_line,
                      "arcs were drained up to here, but no arcprof_dump() followed");
    g_clear_pointer(&scanner->drained, log_dump_free);
}

static bool ends_dump(const char *text)
{
    struct hex_frame frame;
    const char *marker = g_strrstr(text, GMON_CONSOLE_MARKER);
    return marker && parse_frame(marker, &frame) && frame.kind == GMON_CONSOLE_END;
}

const struct log_scanner log_version_1 = {scan_line, finish, ends_dump};
