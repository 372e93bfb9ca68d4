#include "analyzer/symbols/dwarf/line_table.h"

#include "analyzer/symbols/address_order.h"
#include "analyzer/symbols/dwarf/debug_info.h"
#include "analyzer/symbols/image/image_private.h"

#include <dwarf.h>

struct line_file {
    const char *name, *directory;
    const char *path; /* NULL until asked for */
};

/* A read past the end gives zero and leaves nothing to read, which ends every loop. */
struct reader {
    struct gmon_cursor bytes;
    const struct line_sections *sections;
    unsigned version, offset_size;
    uint8_t instruction_size, line_range, opcode_base;
    int8_t line_base;
    const uint8_t *operand_counts;
};

/* A run of rows with rising addresses. */
struct sequence {
    uint64_t address;
    guint first, count;
};

static bool at_end(const struct reader *reader)
{
    return reader->bytes.pos == reader->bytes.size;
}

static const uint8_t *take(struct reader *reader, uint64_t size)
{
    struct gmon_cursor *bytes = &reader->bytes;
    bool fits = size <= gmon_cursor_left(bytes);
    const uint8_t *start = fits ? bytes->data + bytes->pos : NULL;
    bytes->pos = fits ? bytes->pos + size : bytes->size;
    return start;
}

static uint64_t read_uint(struct reader *reader, uint64_t size)
{
    const uint8_t *start = take(reader, size);
    return start ? gmon_load_uint(start, size, reader->bytes.big_endian) : 0;
}

static uint64_t read_leb128(struct reader *reader, bool is_signed)
{
    uint64_t value = 0, byte;
    unsigned shift = 0;
    do {
        byte = read_uint(reader, 1);
        value |= shift < 64 ? (byte & 0x7f) << shift : 0;
        shift += 7;
    } while (byte & 0x80);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static const char *string_at(const struct gmon_cursor *section, uint64_t offset)
{
    bool ends = offset < section->size && memchr(section->data + offset, 0, section->size - offset);
    return ends ? (const char *)section->data + offset : "";
}

static const char *read_string(struct reader *reader)
{
    const char *string = string_at(&reader->bytes, reader->bytes.pos);
    take(reader, strlen(string) + 1);
    return string;
}

/* Sets `string` or `number`, as the form is. Takes at least one byte. */
static void read_form(struct reader *reader, uint64_t form, const char **string, uint64_t *number)
{
    const struct line_sections *sections = reader->sections;
    if (form == DW_FORM_string)
        *string = read_string(reader);
    else if (form == DW_FORM_line_strp || form == DW_FORM_strp)
        *string = string_at(form == DW_FORM_strp ? &sections->strings : &sections->line_strings,
                            read_uint(reader, reader->offset_size));
    else if (form == DW_FORM_udata)
        *number = read_leb128(reader, false);
    else if (form == DW_FORM_data1 || form == DW_FORM_data2)
        *number = read_uint(reader, form == DW_FORM_data1 ? 1 : 2);
    else if (form == DW_FORM_data4 || form == DW_FORM_data8)
        *number = read_uint(reader, form == DW_FORM_data4 ? 4 : 8);
    else if (form == DW_FORM_block)
        take(reader, read_leb128(reader, false));
    else
        take(reader, form == DW_FORM_data16 ? 16 : UINT64_MAX);
}

static void add_file(GArray *files, const char *name, GArray *directories, uint64_t directory)
{
    struct line_file file = {.name = name};
    if (directory < directories->len)
        file.directory = g_array_index(directories, struct line_file, directory).name;
    g_array_append_val(files, file);
}

/* DWARF 5 describes the fields of its directories and files before it lists them. */
static void read_described_entries(struct reader *reader, GArray *entries, GArray *directories)
{
    uint64_t fields[UINT8_MAX][2], field_count = read_uint(reader, 1);
    for (uint64_t i = 0; i < field_count; i++) {
        fields[i][0] = read_leb128(reader, false);
        fields[i][1] = read_leb128(reader, false);
    }
    uint64_t count = read_leb128(reader, false);
    for (; count && field_count && !at_end(reader); count--) {
        const char *name = NULL, *other_string;
        uint64_t directory = 0, other_number;
        for (uint64_t i = 0; i < field_count; i++)
            read_form(reader, fields[i][1], fields[i][0] == DW_LNCT_path ? &name : &other_string,
                      fields[i][0] == DW_LNCT_directory_index ? &directory : &other_number);
        add_file(entries, name, directories, directory);
    }
}

static void read_files(struct reader *reader, GArray *files)
{
    g_autoptr(GArray) directories = g_array_new(false, true, sizeof(struct line_file));
    if (reader->version >= 5) {
        read_described_entries(reader, directories, directories);
        read_described_entries(reader, files, directories);
        return;
    }
    g_array_set_size(directories, 1);
    g_array_set_size(files, 1);
    for (const char *name; *(name = read_string(reader));)
        add_file(directories, name, directories, 0);
    for (const char *name; *(name = read_string(reader));) {
        add_file(files, name, directories, read_leb128(reader, false));
        read_leb128(reader, false); /* time */
        read_leb128(reader, false); /* size */
    }
}

/* Leaves the reader on the line program, and nothing after that. */
static bool read_header(struct reader *reader, GArray *files)
{
    uint64_t length = read_uint(reader, 4);
    reader->offset_size = length == UINT32_MAX ? 8 : 4;
    if (length == UINT32_MAX)
        length = read_uint(reader, 8);
    reader->bytes.size = reader->bytes.pos + MIN(length, gmon_cursor_left(&reader->bytes));
    reader->version = (unsigned)read_uint(reader, 2);
    if (reader->version >= 5)
        take(reader, 2); /* address and segment sizes */
    length = read_uint(reader, reader->offset_size);
    size_t start = reader->bytes.pos;
    reader->instruction_size = (uint8_t)read_uint(reader, 1);
    take(reader, reader->version >= 4 ? 2 : 1); /* operations per instruction, default_is_stmt */
    reader->line_base = (int8_t)read_uint(reader, 1);
    reader->line_range = (uint8_t)read_uint(reader, 1);
    reader->opcode_base = (uint8_t)read_uint(reader, 1);
    reader->operand_counts = take(reader, reader->opcode_base - UINT64_C(1));
    if (reader->version < 2 || reader->version > 5 || !reader->line_range ||
        !reader->operand_counts)
        return false;
    read_files(reader, files);
    reader->bytes.pos = start;
    return take(reader, length) != NULL;
}

enum step { STEP_NOTHING, STEP_ROW, STEP_END };

static enum step run_extended(struct reader *reader, struct line_row *state)
{
    uint64_t length = read_leb128(reader, false), opcode = read_uint(reader, 1);
    if (opcode == DW_LNE_set_address && length - 1 <= 8)
        state->address = read_uint(reader, length - 1);
    else
        take(reader, length - 1);
    return opcode == DW_LNE_end_sequence ? STEP_END : STEP_NOTHING;
}

static enum step run_opcode(struct reader *reader, struct line_row *state)
{
    unsigned opcode = (unsigned)read_uint(reader, 1);
    if (opcode >= reader->opcode_base || opcode == DW_LNS_const_add_pc) {
        bool special = opcode >= reader->opcode_base;
        unsigned step = (special ? opcode : UINT8_MAX) - reader->opcode_base;
        state->address += (uint64_t)(step / reader->line_range) * reader->instruction_size;
        if (special)
            state->line += (uint32_t)reader->line_base + step % reader->line_range;
        return special ? STEP_ROW : STEP_NOTHING;
    }
    switch (opcode) {
    case 0:
        return run_extended(reader, state);
    case DW_LNS_copy:
        return STEP_ROW;
    case DW_LNS_advance_pc:
        state->address += read_leb128(reader, false) * reader->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        state->address += read_uint(reader, 2);
        break;
    case DW_LNS_advance_line:
        state->line += (uint32_t)read_leb128(reader, true);
        break;
    case DW_LNS_set_file:
        state->file = (uint32_t)read_leb128(reader, false);
        break;
    default:
        for (unsigned i = reader->operand_counts[opcode - 1]; i; i--)
            read_leb128(reader, false);
    }
    return STEP_NOTHING;
}

/* Of the rows for one address the last counts, and a row that changes nothing is left out. */
static void add_row(GArray *rows, guint first, struct line_row row)
{
    if (rows->len > first) {
        struct line_row *last = &g_array_index(rows, struct line_row, rows->len - 1);
        if (row.address <= last->address) {
            *last = (struct line_row){last->address, row.file, row.line};
            return;
        }
        if (row.line && row.line == last->line && row.file == last->file)
            return;
    }
    g_array_append_val(rows, row);
}

static void run_program(struct image *image, struct reader *reader, GArray *rows, GArray *sequences)
{
    const struct line_row initial = {.file = 1, .line = 1};
    struct line_row state = initial;
    guint first = 0;
    while (!at_end(reader)) {
        enum step step = run_opcode(reader, &state);
        if (step == STEP_ROW)
            add_row(rows, first, state);
        if (step != STEP_END)
            continue;
        add_row(rows, first, (struct line_row){.address = state.address});
        struct sequence sequence = {g_array_index(rows, struct line_row, first).address, first,
                                    rows->len - first};
        if (debug_range_is_live(image, sequence.address, state.address))
            g_array_append_val(sequences, sequence);
        first = rows->len;
        state = initial;
    }
}

/* Where sequences overlap, the one that starts later wins. */
static void join_sequences(GArray *joined, GArray *rows, GArray *sequences)
{
    address_sort(sequences);
    for (guint i = 0; i < sequences->len; i++) {
        const struct sequence *sequence = &g_array_index(sequences, struct sequence, i);
        g_array_set_size(joined,
                         sequence->address ? address_rank(joined, sequence->address - 1) : 0);
        g_array_append_vals(joined, &g_array_index(rows, struct line_row, sequence->first),
                            sequence->count);
    }
}

struct line_table *line_table_read(struct image *image, const struct line_sections *sections,
                                   uint64_t offset, const char *unit_directory)
{
    struct line_table *table = g_new(struct line_table, 1);
    *table = (struct line_table){
        .rows = g_array_new(false, false, sizeof(struct line_row)),
        .files = g_array_new(false, true, sizeof(struct line_file)),
        .unit_directory = unit_directory,
        .paths = image->internal->object.strings,
    };
    struct reader reader = {.bytes = sections->lines, .sections = sections};
    if (!reader.bytes.data || !take(&reader, offset) || !read_header(&reader, table->files))
        return table;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct line_row));
    g_autoptr(GArray) sequences = g_array_new(false, false, sizeof(struct sequence));
    run_program(image, &reader, rows, sequences);
    join_sequences(table->rows, rows, sequences);
    return table;
}

void line_table_free(struct line_table *table)
{
    if (!table)
        return;
    g_array_unref(table->rows);
    g_array_unref(table->files);
    g_free(table);
}

/* Programs built on Windows have paths such as C:\src. */
static bool is_absolute(const char *path)
{
    return path[0] == '/' || path[0] == '\\' || (g_ascii_isalpha(path[0]) && path[1] == ':');
}

const char *line_table_file(struct line_table *table, uint64_t number)
{
    if (number >= table->files->len)
        return NULL;
    struct line_file *file = &g_array_index(table->files, struct line_file, number);
    if (file->path || !file->name)
        return file->path;
    g_autoptr(GString) path = g_string_new(file->name);
    const char *outer[] = {file->directory, table->unit_directory};
    for (size_t i = 0; i < G_N_ELEMENTS(outer); i++)
        if (outer[i] && *outer[i] && !is_absolute(path->str))
            g_string_prepend(g_string_prepend_c(path, '/'), outer[i]);
    return file->path = g_string_chunk_insert_const(table->paths, path->str);
}
