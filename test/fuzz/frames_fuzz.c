/* The reader of firmware's frames. A mutation would only break a line's checksum, so this gives
 * each line the right one. Whatever follows a NUL is a dump of memory to read with the log. */
#include "gmon/format/console_format.h"
#include "gmon/read/formats.h"
#include "gmon/read/frame.h"
#include "gmon/read/read.h"
#include "test/fuzz/fuzz.h"

#include <zlib.h>

static void repair_checksums(char *log)
{
    for (char *kind = log; (kind = strstr(kind, GMON_CONSOLE_MARKER));) {
        kind += strlen(GMON_CONSOLE_MARKER);
        size_t size = kind[0] && kind[1] == ' ' ? frame_digit_run(kind + 2) : 0;
        if (size < GMON_FRAME_CHECK_DIGITS)
            continue;
        char *check = kind + 2;
        uLong crc = crc32(crc32(0, (Bytef *)kind, 1), (Bytef *)check + GMON_FRAME_CHECK_DIGITS,
                          (uInt)(size - GMON_FRAME_CHECK_DIGITS));
        for (size_t i = 0; i < GMON_FRAME_CHECK_DIGITS; i++, crc >>= 6)
            check[i] = gmon_frame_digit(crc & 63);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct gmon_read_options options;
    g_autofree char *text = g_strndup((const char *)data, size);
    if (!text || !strstr(text, GMON_CONSOLE_MARKER))
        return 0;
    repair_checksums(text);
    size_t length = strlen(text), skipped = MIN(length + 1, size);
    struct gmon_input log = {{"log", (uint8_t *)text, .size = length}, .options = &options};
    struct gmon_input memory = {{"memory", data + skipped, .size = size - skipped},
                                .options = &options};
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    g_autoptr(GError) error = NULL;
    gmon_console_log_is_complete(log.cursor.data, length, length / 2);
    gmon_read_log_and_memory(profile, &log, &memory, NULL);
    gmon_profile_reset(profile);
    gmon_read_bytes(profile, "log", log.cursor.data, length, &options, NULL, &error);
    if ((!error || profile->partial) && data[size / 2] % 8 == 0) {
        struct graph_options graph = fuzz_graph_options(size);
        fuzz_reports(fuzz_subject(NULL), profile, &graph);
    }
    return 0;
}
