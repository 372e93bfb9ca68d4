/* The scanner for the Nuclei SDK's dump: bare hex between two marker lines, with neither offsets
 * nor checksums. But the header, the bins and each arc start a new line, and a line holds at most
 * 20 bytes, so the length of every line is known beforehand. */
#include "gmon/read/log_scan.h"

enum { LINE_BYTES = 20, LINE_DIGITS = 2 * LINE_BYTES, MIN_DIGITS = 4 };

static const char format_name[] = "Nuclei console log";
static const char start_marker[] = "dump profiling data start";
static const char end_marker[] = "dump profiling data finished";

/* The end of a line, and what the terminal or the logger put before it. */
struct last_word {
    const char *text;
    size_t size, hex_digits;
    size_t prefix_size, prefix_letters;
};

static struct last_word find_last_word(const char *text)
{
    size_t end = strlen(text);
    while (end > 0 && g_ascii_isspace(text[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && !strchr(" \t]>:|)", text[start - 1]))
        start--;
    struct last_word word = {.text = text + start, .size = end - start, .prefix_size = start};
    for (size_t i = start; i < end; i++)
        word.hex_digits += g_ascii_isxdigit(text[i]);
    for (size_t i = 0; i < start; i++)
        word.prefix_letters += g_ascii_isalpha(text[i]);
    return word;
}

static size_t expected_digits(const struct log_dump *dump)
{
    size_t size = dump->bytes->len, left;
    struct log_bsd_layout layout;
    if (!log_dump_bsd_layout(dump, &layout))
        return LINE_DIGITS; /* the first line, or the second of a 64-bit header */
    if (size < layout.header_size)
        left = layout.header_size - size;
    else if (size < layout.bins_end)
        left = layout.bins_end - size;
    else
        left = layout.arc_size - (size - layout.bins_end) % layout.arc_size;
    return 2 * MIN(left, LINE_BYTES);
}

/* Time stamps differ in their digits; another task's words add letters. */
static bool has_our_prefix(const struct nuclei_scanner *nuclei, const struct last_word *word)
{
    return word->prefix_letters == nuclei->prefix_letters &&
           2 * word->prefix_size >= nuclei->prefix_size;
}

static bool has_long_hex_run(const char *text)
{
    for (size_t digits; *text; text += MAX(digits, 1))
        if ((digits = log_hex_run(text)) >= LINE_BYTES)
            return true;
    return false;
}

static bool looks_like_data(const struct last_word *word)
{
    return word->size >= MIN_DIGITS && 4 * word->hex_digits >= 3 * word->size &&
           (word->size > LINE_BYTES || !memchr(word->text, '.', word->size));
}

static void take_line(struct log_scan *scan, const char *text)
{
    struct nuclei_scanner *nuclei = &scan->nuclei;
    struct log_dump *dump = nuclei->dump;
    struct last_word word = find_last_word(text);
    size_t digits = expected_digits(dump);
    bool ours = dump->bytes->len > 0 && has_our_prefix(nuclei, &word);
    if (word.size == digits && word.hex_digits == digits && (ours || digits >= LINE_BYTES)) {
        if (dump->bytes->len == 0) {
            nuclei->prefix_size = word.prefix_size;
            nuclei->prefix_letters = word.prefix_letters;
        }
        for (size_t i = 0; i < digits; i += 2)
            g_byte_array_append(dump->bytes, &(uint8_t){(uint8_t)log_hex_value(word.text + i, 2)},
                                1);
        dump->last_line = scan->line;
    } else if ((ours && looks_like_data(&word)) || has_long_hex_run(text)) {
        log_dump_fail(dump, scan->line,
                      "%zu hex digits should stand here: this line is garbled, or one before it is "
                      "missing",
                      digits);
    }
}

static void finish(struct log_scan *scan)
{
    struct log_dump *dump = g_steal_pointer(&scan->nuclei.dump);
    if (dump)
        log_dump_fail(dump, dump->last_line, "the rest of the dump is missing");
}

static bool ends_dump(const char *text)
{
    return strstr(text, end_marker);
}

static void scan_line(struct log_scan *scan, const char *text)
{
    struct nuclei_scanner *nuclei = &scan->nuclei;
    if (strstr(text, start_marker)) {
        finish(scan);
        nuclei->dump = log_dump_open(scan, format_name);
    } else if (ends_dump(text) && nuclei->dump) {
        log_dump_check_bsd(g_steal_pointer(&nuclei->dump));
    } else if (ends_dump(text)) {
        log_dump_fail(log_dump_open(scan, format_name), scan->line,
                      "a dump ends here, but the line that starts it is missing");
    } else if (nuclei->dump && !nuclei->dump->fault) {
        take_line(scan, text);
    }
}

const struct log_scanner log_nuclei = {scan_line, finish, ends_dump};
