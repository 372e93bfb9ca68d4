#include "analyzer/symbols/dwarf/line_table.h"

#include "analyzer/base/address_order.h"
#include "analyzer/symbols/object/byte_reader.h"

#include <dwarf.h>

/* The bytes of a line table, and what its header says about how to read them. */
struct line_program {
    struct gmon_cursor bytes;
    const struct line_sections *sections;
    unsigned version, offset_size;
    uint8_t instruction_size, line_range, opcode_base;
    int8_t line_base;
    const uint8_t *operand_counts;
};

/* A run of rows with rising addresses. */
struct sequence {
    uint64_t address, end;
    guint first, count;
};

static bool at_end(const struct line_program *program)
{
    return program->bytes.pos == program->bytes.size;
}

static const char *string_at(const struct gmon_cursor *section, uint64_t offset)
{
    bool ends = offset < section->size && memchr(section->data + offset, 0, section->size - offset);
    return ends ? (const char *)section->data + offset : "";
}

static const char *read_string(struct line_program *program)
{
    const char *string = string_at(&program->bytes, program->bytes.pos);
    read_bytes(&program->bytes, strlen(string) + 1);
    return string;
}

/* Of these members, read_form() sets the one that suits the form. */
struct form_value {
    const char *string;
    const uint8_t *block;
    uint64_t number;
};

/* Always steps over at least one byte, so that a loop over damaged data ends. */
static struct form_value read_form(struct line_program *program, uint64_t form)
{
    struct form_value value = {0};
    const struct line_sections *sections = program->sections;
    if (form == DW_FORM_string)
        value.string = read_string(program);
    else if (form == DW_FORM_line_strp || form == DW_FORM_strp)
        value.string =
            string_at(form == DW_FORM_strp ? &sections->strings : &sections->line_strings,
                      read_uint(&program->bytes, program->offset_size));
    else if (form == DW_FORM_udata)
        value.number = read_leb128(&program->bytes, false);
    else if (form == DW_FORM_data1 || form == DW_FORM_data2)
        value.number = read_uint(&program->bytes, form == DW_FORM_data1 ? 1 : 2);
    else if (form == DW_FORM_data4 || form == DW_FORM_data8)
        value.number = read_uint(&program->bytes, form == DW_FORM_data4 ? 4 : 8);
    else if (form == DW_FORM_block)
        read_bytes(&program->bytes, read_leb128(&program->bytes, false));
    else
        value.block = read_bytes(&program->bytes, form == DW_FORM_data16 ? MD5_SIZE : UINT64_MAX);
    return value;
}

static void add_file(GArray *files, struct line_file file, GArray *directories, uint64_t directory)
{
    if (directory < directories->len)
        file.directory = g_array_index(directories, struct line_file, directory).name;
    g_array_append_val(files, file);
}

/* DWARF 5 describes the fields of its directories and files before it lists them. */
static void read_described_entries(struct line_program *program, GArray *entries,
                                   GArray *directories)
{
    uint64_t fields[UINT8_MAX][2], field_count = read_uint(&program->bytes, 1);
    for (uint64_t i = 0; i < field_count; i++) {
        fields[i][0] = read_leb128(&program->bytes, false);
        fields[i][1] = read_leb128(&program->bytes, false);
    }
    uint64_t count = read_leb128(&program->bytes, false);
    for (; count && field_count && !at_end(program); count--) {
        struct line_file file = {0};
        uint64_t directory = 0;
        for (uint64_t i = 0; i < field_count; i++) {
            struct form_value value = read_form(program, fields[i][1]);
            if (fields[i][0] == DW_LNCT_path)
                file.name = value.string;
            else if (fields[i][0] == DW_LNCT_directory_index)
                directory = value.number;
            else if (fields[i][0] == DW_LNCT_MD5)
                file.md5 = value.block;
        }
        add_file(entries, file, directories, directory);
    }
}

static void read_files(struct line_program *program, GArray *files)
{
    g_autoptr(GArray) directories = g_array_new(false, true, sizeof(struct line_file));
    if (program->version >= 5) {
        read_described_entries(program, directories, directories);
        read_described_entries(program, files, directories);
        return;
    }
    g_array_set_size(directories, 1);
    g_array_set_size(files, 1);
    for (const char *name; *(name = read_string(program));)
        add_file(directories, (struct line_file){.name = name}, directories, 0);
    for (const char *name; *(name = read_string(program));) {
        add_file(files, (struct line_file){.name = name}, directories,
                 read_leb128(&program->bytes, false));
        read_leb128(&program->bytes, false); /* time */
        read_leb128(&program->bytes, false); /* size */
    }
}

/* Afterwards `program->bytes` holds exactly the opcodes of this table. */
static bool read_header(struct line_program *program, GArray *files)
{
    uint64_t length = read_uint(&program->bytes, 4);
    program->offset_size = length == UINT32_MAX ? 8 : 4;
    if (length == UINT32_MAX)
        length = read_uint(&program->bytes, 8);
    program->bytes.size = program->bytes.pos + MIN(length, gmon_cursor_left(&program->bytes));
    program->version = (unsigned)read_uint(&program->bytes, 2);
    if (program->version >= 5)
        read_bytes(&program->bytes, 2); /* address and segment sizes */
    length = read_uint(&program->bytes, program->offset_size);
    size_t start = program->bytes.pos;
    program->instruction_size = (uint8_t)read_uint(&program->bytes, 1);
    read_bytes(&program->bytes,
               program->version >= 4 ? 2 : 1); /* operations per instruction, default_is_stmt */
    program->line_base = (int8_t)read_uint(&program->bytes, 1);
    program->line_range = (uint8_t)read_uint(&program->bytes, 1);
    program->opcode_base = (uint8_t)read_uint(&program->bytes, 1);
    program->operand_counts = read_bytes(&program->bytes, program->opcode_base - UINT64_C(1));
    if (program->version < 2 || program->version > 5 || !program->line_range ||
        !program->operand_counts)
        return false;
    read_files(program, files);
    program->bytes.pos = start;
    return read_bytes(&program->bytes, length) != NULL;
}

enum step { STEP_NOTHING, STEP_ROW, STEP_END };

static enum step run_extended(struct line_program *program, struct line_row *state)
{
    uint64_t length = read_leb128(&program->bytes, false), opcode = read_uint(&program->bytes, 1);
    if (opcode == DW_LNE_set_address && length - 1 <= 8)
        state->address = read_uint(&program->bytes, length - 1);
    else
        read_bytes(&program->bytes, length - 1);
    return opcode == DW_LNE_end_sequence ? STEP_END : STEP_NOTHING;
}

static enum step run_opcode(struct line_program *program, struct line_row *state)
{
    unsigned opcode = (unsigned)read_uint(&program->bytes, 1);
    if (opcode >= program->opcode_base || opcode == DW_LNS_const_add_pc) {
        bool special = opcode >= program->opcode_base;
        unsigned step = (special ? opcode : UINT8_MAX) - program->opcode_base;
        state->address += (uint64_t)(step / program->line_range) * program->instruction_size;
        if (special)
            state->line += (uint32_t)program->line_base + step % program->line_range;
        return special ? STEP_ROW : STEP_NOTHING;
    }
    switch (opcode) {
    case 0:
        return run_extended(program, state);
    case DW_LNS_copy:
        return STEP_ROW;
    case DW_LNS_advance_pc:
        state->address += read_leb128(&program->bytes, false) * program->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        state->address += read_uint(&program->bytes, 2);
        break;
    case DW_LNS_advance_line:
        state->line += (uint32_t)read_leb128(&program->bytes, true);
        break;
    case DW_LNS_set_file:
        state->file = (uint32_t)read_leb128(&program->bytes, false);
        break;
    default:
        for (unsigned i = program->operand_counts[opcode - 1]; i; i--)
            read_leb128(&program->bytes, false);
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

static void run_program(struct line_program *program, GArray *rows, GArray *sequences)
{
    const struct line_row initial = {.file = 1, .line = 1};
    struct line_row state = initial;
    guint first = 0;
    while (!at_end(program)) {
        enum step step = run_opcode(program, &state);
        if (step == STEP_ROW)
            add_row(rows, first, state);
        if (step != STEP_END)
            continue;
        add_row(rows, first, (struct line_row){.address = state.address});
        struct sequence sequence = {g_array_index(rows, struct line_row, first).address,
                                    state.address, first, rows->len - first};
        g_array_append_val(sequences, sequence);
        first = rows->len;
        state = initial;
    }
}

bool debug_range_is_live(const struct object *object, const struct symbol_table *symbols,
                         uint64_t start, uint64_t end)
{
    if (start >= end || !object_code_at(object, start))
        return false;
    if (start > 1) /* in a range list, where 0 would end the list, the linker writes 1 */
        return true;
    /* Firmware may have real code at 0. Its ranges start and end where functions do. */
    uint32_t first = symbol_table_at(symbols, start), last = symbol_table_at(symbols, end - 1);
    return first != GMON_NONE && symbol_table_get(symbols, first)->is_function &&
           last != GMON_NONE && symbol_table_get(symbols, last)->end == end;
}

struct line_table *line_table_new(const struct line_sections *sections, uint64_t offset,
                                  const char *unit_directory, GStringChunk *paths)
{
    struct line_table *table = g_new(struct line_table, 1);
    struct line_program *program = g_new(struct line_program, 1);
    *program = (struct line_program){.bytes = sections->lines, .sections = sections};
    *table = (struct line_table){
        .files = g_array_new(false, true, sizeof(struct line_file)),
        .unit_directory = unit_directory,
        .paths = paths,
        .program = program,
    };
    if (!program->bytes.data || !read_bytes(&program->bytes, offset) ||
        !read_header(program, table->files))
        program->bytes.pos = program->bytes.size = 0;
    return table;
}

void line_table_free(struct line_table *table)
{
    if (!table)
        return;
    g_clear_pointer(&table->rows, g_array_unref);
    g_array_unref(table->files);
    g_free(table->program);
    g_free(table);
}

void line_table_decode(struct line_table *table, const struct object *object,
                       const struct symbol_table *symbols)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct line_row));
    g_autoptr(GArray) sequences = g_array_new(false, false, sizeof(struct sequence));
    struct line_program program = *table->program;
    run_program(&program, rows, sequences);
    address_sort(sequences);
    GArray *joined = table->rows = g_array_new(false, false, sizeof(struct line_row));
    for (guint i = 0; i < sequences->len; i++) {
        const struct sequence *sequence = &g_array_index(sequences, struct sequence, i);
        if (!debug_range_is_live(object, symbols, sequence->address, sequence->end))
            continue;
        /* Where sequences overlap, the one that starts later wins. */
        g_array_set_size(joined, address_rank_before(joined, sequence->address));
        g_array_append_vals(joined, &g_array_index(rows, struct line_row, sequence->first),
                            sequence->count);
    }
}

/* Programs built on Windows have paths such as C:\src. */
static bool is_absolute(const char *path)
{
    return path[0] == '/' || path[0] == '\\' || (g_ascii_isalpha(path[0]) && path[1] == ':');
}

static void prepend_directory(GString *path, const char *directory)
{
    if (directory && *directory && !is_absolute(path->str))
        g_string_prepend(g_string_prepend_c(path, '/'), directory);
}

/* In DWARF 5, directory 0 is the unit's own. -ffile-prefix-map can make it relative, and then the
 * paths that start with it must not get it a second time. */
static bool starts_in_unit_directory(const struct line_table *table, const char *path)
{
    const char *directory = table->unit_directory;
    return table->program->version >= 5 && directory && g_str_has_prefix(path, directory) &&
           path[strlen(directory)] == '/';
}

const char *line_table_file(struct line_table *table, uint64_t number)
{
    if (number >= table->files->len)
        return NULL;
    struct line_file *file = &g_array_index(table->files, struct line_file, number);
    if (file->path || !file->name)
        return file->path;
    g_autoptr(GString) path = g_string_new(file->name);
    if (table->program->version < 5 || g_strcmp0(file->directory, table->unit_directory) != 0)
        prepend_directory(path, file->directory);
    if (!starts_in_unit_directory(table, path->str))
        prepend_directory(path, table->unit_directory);
    return file->path = g_string_chunk_insert_const(table->paths, path->str);
}
