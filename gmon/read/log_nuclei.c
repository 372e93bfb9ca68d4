/* The scanner for the Nuclei SDK's dump: bare hex between two marker lines, with neither offsets
 * nor checksums. But the header, the bins and each arc start a new line, and a line holds at most
 * 20 bytes, so the length of every line is known beforehand. */
#include "gmon/read/log_scan.h"

enum { LINE_BYTES = 20, LINE_DIGITS = 2 * LINE_BYTES, MANY_DIGITS = 8 };

static const char format_name[] = "Nuclei console log";
static const char start_marker[] = "dump profiling data start";
static const char end_marker[] = "dump profiling data finished";

/* A word of a line, and what the terminal or the logger put before it. */
struct word {
    const char *text;
    size_t size, hex_digits;
    size_t prefix_size, prefix_letters;
};

static bool is_separator(char character)
{
    return strchr(" \t]>:|)", character);
}

/* Moves to the next word of the line, or returns false and leaves `word` at the last one. The
 * caller starts with an empty word at the start of the line. */
static bool next_word(struct word *word)
{
    const char *start = word->text + word->size;
    while (*start && is_separator(*start))
        start++;
    if (!*start)
        return false;
    for (; word->text < start; word->text++, word->prefix_size++)
        word->prefix_letters += g_ascii_isalpha(*word->text);
    for (word->size = word->hex_digits = 0; !is_separator(start[word->size]); word->size++)
        word->hex_digits += g_ascii_isxdigit(start[word->size]);
    return true;
}

static size_t expected_digits(const struct log_dump *dump)
{
    size_t size = dump->bytes->len, left;
    struct bsd_header header;
    if (!log_dump_bsd_header(dump, &header))
        return LINE_DIGITS; /* the first line, or the second of a 64-bit header */
    if (size < header.size)
        left = header.size - size;
    else if (size < header.bins_end)
        left = header.bins_end - size;
    else
        left = bsd_arc_size(&header) - (size - header.bins_end) % bsd_arc_size(&header);
    return 2 * MIN(left, LINE_BYTES);
}

/* True if the text before the word resembles that on the dump's first line. Time stamps differ only
 * in their digits, while another task's output adds letters. */
static bool has_our_prefix(const struct nuclei_scanner *nuclei, const struct word *word)
{
    return nuclei->dump->bytes->len > 0 && word->prefix_letters == nuclei->prefix_letters &&
           2 * word->prefix_size >= nuclei->prefix_size;
}

/* True if the word looks like a line of the dump that was cut, or that other text ran into. */
static bool looks_like_data(const struct nuclei_scanner *nuclei, const struct word *word)
{
    bool nearly_all_hex = word->hex_digits >= LINE_BYTES && 4 * word->hex_digits >= 3 * word->size;
    bool alone = word->hex_digits == word->size && word->size >= 4 && !word->text[word->size];
    return nearly_all_hex ||
           (has_our_prefix(nuclei, word) && (alone || log_hex_run(word->text) >= MANY_DIGITS));
}

static void take_word(struct log_scan *scan, const struct word *word)
{
    struct nuclei_scanner *nuclei = &scan->nuclei;
    if (nuclei->dump->bytes->len == 0) {
        nuclei->prefix_size = word->prefix_size;
        nuclei->prefix_letters = word->prefix_letters;
    }
    uint8_t bytes[LINE_BYTES];
    for (size_t i = 0; i < word->size / 2; i++)
        bytes[i] = (uint8_t)log_hex_value(word->text + 2 * i, 2);
    g_byte_array_append(nuclei->dump->bytes, bytes, (guint)word->size / 2);
    nuclei->dump->last_line = scan->line;
}

static void take_line(struct log_scan *scan, const char *text)
{
    const struct nuclei_scanner *nuclei = &scan->nuclei;
    struct word word = {.text = text};
    bool has_data = false;
    while (next_word(&word))
        has_data |= looks_like_data(nuclei, &word);
    size_t digits = expected_digits(nuclei->dump);
    if (word.size == digits && word.hex_digits == digits &&
        (digits >= LINE_BYTES || has_our_prefix(nuclei, &word)))
        take_word(scan, &word);
    else if (has_data)
        log_dump_fail(nuclei->dump, scan->line,
                      "%zu hex digits should stand here: this line is garbled, or one before it is "
                      "missing",
                      digits);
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

static bool scan_line(struct log_scan *scan, const char *text)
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
    return false;
}

const struct log_scanner log_nuclei = {scan_line, finish, ends_dump};
