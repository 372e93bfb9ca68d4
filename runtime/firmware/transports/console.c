/* The transport that prints the lines of gmon/format/console_format.h. */
#include "gmon/format/writer.h"
#include "runtime/firmware/transports/transport.h"

/* A console is slow, and its log passes through `arcprof rewrite` before another tool can read it.
 */
enum { MAX_BINS = 1024 };

struct channel {
    uint32_t lines, check;
};

static struct {
    int (*put)(int);
    struct channel drained, dump;
} console;

/* Bit by bit, since a table would cost a KiB of flash. */
__attribute__((noinline)) static uint32_t arcprof_crc32(uint32_t crc, uint8_t byte)
{
    crc = ~crc ^ byte;
    for (int bit = 0; bit < 8; bit++)
        crc = crc >> 1 ^ (0xEDB88320 & -(crc & 1));
    return ~crc;
}

static void arcprof_put_hex(uint32_t value, unsigned digits)
{
    while (digits-- > 0)
        console.put("0123456789abcdef"[value >> 4 * digits & 15]);
}

static bool arcprof_send_line(enum gmon_console_kind kind, bool first, const uint8_t *payload,
                              size_t size)
{
    uint8_t recall[GMON_CONSOLE_RECALL_SIZE];
    if (kind == GMON_CONSOLE_RECALL) {
        uint8_t *check = arcprof_store_uint(recall, console.drained.lines, 4, true);
        arcprof_store_uint(check, console.drained.check, 4, true);
        payload = recall;
        size = sizeof recall;
    }
    struct channel *channel = kind == GMON_CONSOLE_DRAINED ? &console.drained : &console.dump;
    if (first)
        channel->lines = channel->check = 0;
    channel->check = arcprof_crc32(channel->check, (uint8_t)kind);
    for (size_t i = 0; i < size; i++)
        channel->check = arcprof_crc32(channel->check, payload[i]);

    for (const char *marker = GMON_CONSOLE_MARKER; *marker; marker++)
        console.put(*marker);
    console.put((int)kind);
    console.put(' ');
    arcprof_put_hex(channel->lines++, GMON_CONSOLE_NUMBER_DIGITS);
    console.put(' ');
    arcprof_put_hex(channel->check, GMON_CONSOLE_CHECK_DIGITS);
    console.put(' ');
    for (size_t i = 0; i < size; i++)
        arcprof_put_hex(payload[i], 2);
    console.put('\n');
    return true;
}

const struct arcprof_transport *arcprof_console(int (*put)(int))
{
    static const struct arcprof_transport transport = {arcprof_send_line, .drains = true,
                                                       .max_bins = MAX_BINS};
    console.put = put;
    return &transport;
}

const struct arcprof_transport *arcprof_console_locked(int (*put)(int))
{
    static const struct arcprof_transport transport = {arcprof_send_line, .drains = true,
                                                       .locked = true, .max_bins = MAX_BINS};
    console.put = put;
    return &transport;
}

const struct arcprof_transport *arcprof_console_undrained(int (*put)(int))
{
    static const struct arcprof_transport transport = {arcprof_send_line, .drains = false,
                                                       .max_bins = MAX_BINS};
    console.put = put;
    return &transport;
}
