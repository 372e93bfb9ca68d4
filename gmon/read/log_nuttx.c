/* The scanner for NuttX's hexdump of a gmon.out. Row offsets count from the start of their block:
 *
 *     /data/gmon.out at 00000200:
 *     0010: e8 03 00 00 02 00 00 00 fe ff ff ff 50 a4 00 20 ............P..
 *
 * Through syslog there may be no blocks, and two spaces follow the offset. */
#include "gmon/read/log_scan.h"

enum { ROW_BYTES = 16, TEXT_COLUMN = 3 * ROW_BYTES, BLOCK_DIGITS = 8 };

struct row {
    uint64_t offset;
    guint size;
    uint8_t bytes[ROW_BYTES];
    bool garbled;
};

/* A row has no checksum, so its hex digits are checked against its text column. */
static bool text_agrees(const struct row *row, const char *text)
{
    for (guint i = 0; i < row->size && text[i]; i++) {
        char byte = (char)row->bytes[i];
        if (text[i] != (g_ascii_isprint(byte) ? g_ascii_tolower(byte) : '.'))
            return false;
    }
    return true;
}

/* Parses a row by its fixed columns, because the text column can look like hex digits. */
static void parse_columns(const char *text, struct row *row)
{
    size_t column = 0;
    for (row->size = 0; row->size < ROW_BYTES; row->size++) {
        const char *pair = text + column;
        if (!g_ascii_isxdigit(pair[0]) || !g_ascii_isxdigit(pair[1]) || (pair[2] && pair[2] != ' '))
            break;
        row->bytes[row->size] = (uint8_t)log_hex_value(pair, 2);
        column += pair[2] ? 3 : 2;
    }
    while (column < TEXT_COLUMN && text[column] == ' ')
        column++;
    row->garbled = row->size == 0 || (column < TEXT_COLUMN && text[column]) ||
                   !text_agrees(row, text + column);
}

/* Finds a row behind any prefix. A garbled one counts only if it has the offset `expected`. */
static bool find_row(const char *text, uint64_t expected, struct row *row)
{
    while (*text) {
        size_t digits = log_hex_run(text);
        const char *end = text + digits;
        if (digits >= 4 && digits <= 8 && end[-1] == '0' && (end[0] == ':' || end[0] == ' ') &&
            end[1] == ' ') {
            row->offset = log_hex_value(text, digits);
            parse_columns(end + 2, row);
            if (!row->garbled || (row->offset == expected && row->size > 0))
                return true;
        }
        text += MAX(digits, 1);
    }
    return false;
}

bool log_is_nuttx_row(const char *text)
{
    struct row row;
    return find_row(text, UINT64_MAX, &row);
}

static bool find_block(const char *text, uint64_t *offset)
{
    for (; (text = strstr(text, " at ")); text++) {
        const char *digits = text + strlen(" at ");
        const char *end = digits + BLOCK_DIGITS;
        if (log_hex_run(digits) == BLOCK_DIGITS && *end == ':' && !end[1 + strspn(end + 1, " ")]) {
            *offset = log_hex_value(digits, BLOCK_DIGITS);
            return true;
        }
    }
    return false;
}

/* Ends the current dump. A hexdump of a file that is no gmon.out is dropped without a fault. */
static void finish(struct log_scan *scan)
{
    struct log_dump *dump = g_steal_pointer(&scan->nuttx.dump);
    struct bsd_header header;
    if (!dump)
        return;
    /* Our own runtime writes the tagged layout, in which the reader notices a cut. */
    bool tagged = dump->bytes->len >= 4 && memcmp(dump->bytes->data, GMON_MAGIC, 4) == 0;
    if (!tagged && !scan->nuttx.named_gmon && !log_dump_bsd_header(dump, &header)) {
        log_dump_free(dump);
        return;
    }
    if (!tagged)
        log_dump_check_bsd(dump);
    dump->may_be_cut = !scan->nuttx.followed && dump->bytes->len % ROW_BYTES == 0;
    g_ptr_array_add(scan->dumps, dump);
}

static void start_dump(struct log_scan *scan)
{
    finish(scan);
    scan->nuttx = (struct nuttx_scanner){.dump = log_dump_new(scan, "NuttX console log")};
}

static void check_position(const struct log_scan *scan, uint64_t position)
{
    struct log_dump *dump = scan->nuttx.dump;
    dump->last_line = scan->line;
    if (position != dump->bytes->len)
        log_dump_fail(dump, scan->line,
                      "a line is missing or garbled before this one: byte 0x%x should come next",
                      dump->bytes->len);
}

static void take_block(struct log_scan *scan, const char *text, uint64_t offset)
{
    struct nuttx_scanner *nuttx = &scan->nuttx;
    if (offset == 0 || !nuttx->dump || offset <= nuttx->block)
        start_dump(scan);
    nuttx->has_blocks = true;
    nuttx->named_gmon |= strstr(text, "gmon") != NULL;
    nuttx->block = offset;
    check_position(scan, offset);
}

static void take_row(struct log_scan *scan, const struct row *row)
{
    struct nuttx_scanner *nuttx = &scan->nuttx;
    bool ended = nuttx->dump && (!nuttx->has_blocks || nuttx->dump->bytes->len % ROW_BYTES != 0);
    if (!nuttx->dump || (row->offset == 0 && ended))
        start_dump(scan);
    check_position(scan, nuttx->block + row->offset);
    if (row->garbled)
        log_dump_fail(nuttx->dump, scan->line, "this line is garbled");
    /* After a fault only the first rows are kept, which tell whether the file is a gmon.out. */
    if (!nuttx->dump->fault || nuttx->dump->bytes->len < 2 * ROW_BYTES)
        g_byte_array_append(nuttx->dump->bytes, row->bytes, row->size);
}

/* A hexdump may be of any file, so no line is surely ours. */
static bool scan_line(struct log_scan *scan, const char *text)
{
    struct nuttx_scanner *nuttx = &scan->nuttx;
    uint64_t offset, expected = nuttx->dump ? nuttx->dump->bytes->len - nuttx->block : UINT64_MAX;
    struct row row;
    if (find_row(text, expected, &row))
        take_row(scan, &row);
    else if (find_block(text, &offset))
        take_block(scan, text, offset);
    nuttx->followed = nuttx->dump && nuttx->dump->last_line != scan->line;
    return false;
}

static bool ends_dump(const char *text)
{
    struct row row;
    return find_row(text, UINT64_MAX, &row) && row.size < ROW_BYTES;
}

const struct log_scanner log_nuttx = {scan_line, finish, ends_dump};
