/* Symbols of COFF: plain (Coherent 386, System V), behind DJGPP's DOS stub, and PE (MinGW). */
#include "analyzer/symbols/coff/coff.h"

#include "analyzer/symbols/coff/dwarf_wrapper.h"

#include <elf.h>

enum {
    DOS_HEADER_SIZE = 64,
    DOS_PAGE_SIZE = 512,
    COFF_HEADER_SIZE = 20,
    COFF_SECTION_SIZE = 40,
    COFF_SYMBOL_SIZE = 18,
    COFF_NAME_SIZE = 8,
    COFF_I386 = 0x14c,
    COFF_X86_64 = 0x8664,
    COFF_ARM64 = 0xaa64,
    COFF_SECTION_CODE = 0x20,
    COFF_TYPE_MASK = 0x30,
    COFF_TYPE_FUNCTION = 0x20,
    PE_MAGIC_64 = 0x20b,
    PE_IMAGE_BASE_END = 32, /* in the optional header */
    MAX_DWARF_SECTIONS = 32,
};

enum storage_class { CLASS_GLOBAL = 2, CLASS_STATIC = 3, CLASS_LABEL = 6, CLASS_FILE = 103 };

struct coff {
    struct object *object;
    struct gmon_cursor *file;
    size_t
        origin; /* where the COFF file starts, after any DOS stub; its offsets count from there */
    bool is_pe;
    uint64_t image_base;
    const uint8_t *sections, *symbols;
    size_t section_count, symbol_count;
    const char *strings; /* a copy that ends in NUL */
    size_t strings_size;
};

struct section {
    uint64_t address, size, stored_size, offset;
    bool is_code;
};

static uint64_t load(const uint8_t *bytes, size_t size)
{
    return gmon_load_uint(bytes, size, false);
}

static bool has_bytes_at(const struct gmon_cursor *file, uint64_t offset, const char *bytes,
                         size_t size)
{
    return offset + size <= file->size && memcmp(file->data + offset, bytes, size) == 0;
}

bool coff_is_file(const struct gmon_cursor *file)
{
    return file->size >= 2 && (has_bytes_at(file, 0, "MZ", 2) || load(file->data, 2) == COFF_I386 ||
                               load(file->data, 2) == COFF_X86_64);
}

/* Leaves the cursor at the COFF header. */
static bool skip_dos_program(struct coff *coff, GError **error)
{
    struct gmon_cursor *file = coff->file;
    if (!has_bytes_at(file, 0, "MZ", 2))
        return true;
    const uint8_t *header = gmon_cursor_take(file, 1, DOS_HEADER_SIZE, "the DOS header", error);
    if (!header)
        return false;
    uint64_t signature = load(header + 0x3c, 4);
    coff->is_pe = has_bytes_at(file, signature, "PE\0\0", 4);
    if (coff->is_pe)
        return gmon_cursor_seek(file, signature + 4, "the COFF header", error);

    uint64_t last_page_size = load(header + 2, 2), pages = load(header + 4, 2);
    if (last_page_size && pages)
        pages--;
    coff->origin = pages * DOS_PAGE_SIZE + last_page_size;
    if (!gmon_cursor_seek(file, coff->origin, "the COFF header", error))
        return false;
    return has_bytes_at(file, coff->origin, "\x4c\x01", 2) ||
           gmon_cursor_fail(file, coff->origin, GMON_ERROR_INPUT, error,
                            "no PE or COFF header follows the DOS program; the file is cut short "
                            "or was not made by MinGW or DJGPP");
}

static bool set_machine(struct coff *coff, const uint8_t *header, GError **error)
{
    unsigned machine = (unsigned)load(header, 2);
    if (machine != COFF_I386 && machine != COFF_X86_64 && machine != COFF_ARM64)
        return gmon_cursor_fail(coff->file, (size_t)(header - coff->file->data), GMON_ERROR_INPUT,
                                error, "machine 0x%x is not i386, x86-64 or ARM64", machine);
    struct object *object = coff->object;
    object->kind = coff->is_pe ? GMON_EXECUTABLE_PE : GMON_EXECUTABLE_COFF;
    object->target = (struct gmon_target){.word_size = machine == COFF_I386 ? 4 : 8};
    object->machine = machine == COFF_I386     ? EM_386
                      : machine == COFF_X86_64 ? EM_X86_64
                                               : EM_AARCH64;
    return true;
}

static bool read_optional_header(struct coff *coff, uint64_t size, GError **error)
{
    size_t start = coff->file->pos;
    const uint8_t *header = gmon_cursor_take(coff->file, size, 1, "the optional header", error);
    if (!header || !coff->is_pe)
        return header != NULL;
    if (size < PE_IMAGE_BASE_END)
        return gmon_cursor_fail(coff->file, start, GMON_ERROR_INPUT, error,
                                "the PE header is too short to hold an image base");
    coff->image_base = load(header, 2) == PE_MAGIC_64 ? load(header + 24, 8) : load(header + 28, 4);
    return true;
}

/* The string table follows the symbols. Old linkers leave it out when no name needs it. */
static bool read_strings(struct coff *coff, GError **error)
{
    struct gmon_cursor *file = coff->file;
    size_t start = file->pos;
    uint64_t size = 0;
    if (gmon_cursor_left(file) && !gmon_cursor_uint(file, 4, "the string table", &size, error))
        return false;
    file->pos = start;
    const uint8_t *table = gmon_cursor_take(file, size, 1, "the string table", error);
    if (!table)
        return false;
    coff->strings =
        g_string_chunk_insert_len(coff->object->strings, (const char *)table, (gssize)size);
    coff->strings_size = size;
    return true;
}

static bool read_tables(struct coff *coff, GError **error)
{
    struct gmon_cursor *file = coff->file;
    const uint8_t *header = gmon_cursor_take(file, 1, COFF_HEADER_SIZE, "the COFF header", error);
    if (!header || !set_machine(coff, header, error) ||
        !read_optional_header(coff, load(header + 16, 2), error))
        return false;
    coff->section_count = load(header + 2, 2);
    coff->sections =
        gmon_cursor_take(file, coff->section_count, COFF_SECTION_SIZE, "the section table", error);
    if (!coff->sections)
        return false;
    coff->symbol_count = load(header + 12, 4);
    if (coff->symbol_count == 0)
        return true;
    if (!gmon_cursor_seek(file, coff->origin + load(header + 8, 4), "the symbol table", error))
        return false;
    coff->symbols =
        gmon_cursor_take(file, coff->symbol_count, COFF_SYMBOL_SIZE, "the symbol table", error);
    return coff->symbols && read_strings(coff, error);
}

static struct section section_at(const struct coff *coff, size_t index)
{
    const uint8_t *entry = coff->sections + index * COFF_SECTION_SIZE;
    struct section section = {
        .address = coff->image_base + load(entry + 12, 4),
        .stored_size = load(entry + 16, 4),
        .offset = load(entry + 20, 4),
        .is_code = load(entry + 36, 4) & COFF_SECTION_CODE,
    };
    /* PE pads the stored bytes, and has the true size where plain COFF has a physical address. */
    section.size = coff->is_pe && load(entry + 8, 4) ? load(entry + 8, 4) : section.stored_size;
    return section;
}

/* Returns NULL if the file does not hold the whole section. */
static const uint8_t *section_bytes(const struct coff *coff, const struct section *section)
{
    uint64_t start = coff->origin + section->offset;
    bool held = section->offset && section->size <= section->stored_size &&
                start + section->size <= coff->file->size;
    return held ? coff->file->data + start : NULL;
}

static void add_code(const struct coff *coff)
{
    for (size_t i = 0; i < coff->section_count; i++) {
        struct section section = section_at(coff, i);
        struct code_range code = {section.address, section.address + section.size,
                                  section_bytes(coff, &section)};
        if (section.is_code && code.start < code.end)
            g_array_append_val(coff->object->code, code);
    }
}

/* The names of DWARF's sections are too long for their field, which holds "/OFFSET". */
static const char *long_section_name(const struct coff *coff, size_t index)
{
    char field[COFF_NAME_SIZE + 1] = {0};
    memcpy(field, coff->sections + index * COFF_SECTION_SIZE, COFF_NAME_SIZE);
    uint64_t offset = g_ascii_strtoull(field + 1, NULL, 10);
    return field[0] == '/' && offset < coff->strings_size ? coff->strings + offset : "";
}

static GBytes *wrap_dwarf(const struct coff *coff)
{
    struct dwarf_section found[MAX_DWARF_SECTIONS];
    size_t count = 0, room = coff->file->size; /* limits the copies if sections overlap */
    for (size_t i = 0; i < coff->section_count && count < MAX_DWARF_SECTIONS; i++) {
        struct section section = section_at(coff, i);
        found[count] = (struct dwarf_section){long_section_name(coff, i),
                                              section_bytes(coff, &section), section.size};
        if (strncmp(found[count].name, ".debug_", 7) == 0 && found[count].bytes &&
            section.size <= room)
            room -= found[count++].size;
    }
    return count > 0 ? dwarf_wrap(found, count, coff->object->machine) : NULL;
}

/* A name lies in its field or, if the first word of the field is 0, in the string table. */
static const char *name_in(const struct coff *coff, const uint8_t *field, size_t size,
                           GError **error)
{
    const char *text = (const char *)field;
    uint64_t offset = load(field + 4, 4);
    if (load(field, 4) != 0 || offset == 0)
        return g_string_chunk_insert_len(coff->object->strings, text, (gssize)strnlen(text, size));
    if (offset < coff->strings_size)
        return coff->strings + offset;
    gmon_cursor_fail(coff->file, (size_t)(field - coff->file->data), GMON_ERROR_INPUT, error,
                     "a name lies past the end of the string table; the file is cut short or "
                     "damaged");
    return NULL;
}

static bool add_symbol(const struct coff *coff, const uint8_t *entry, const char *unit,
                       GError **error)
{
    uint64_t number = load(entry + 12, 2);
    enum storage_class class = entry[16];
    if (number == 0 || number > coff->section_count ||
        (class != CLASS_GLOBAL && class != CLASS_STATIC && class != CLASS_LABEL))
        return true;
    struct section section = section_at(coff, number - 1);
    if (!section.is_code)
        return true;
    bool is_static = class != CLASS_GLOBAL;
    struct object_symbol symbol = {
        .name = name_in(coff, entry, COFF_NAME_SIZE, error),
        .unit = is_static ? unit : NULL,
        .address = load(entry + 8, 4) + (coff->is_pe ? section.address : 0),
        .is_static = is_static,
        /* Only MinGW is known to fill in the type. */
        .is_function = coff->is_pe ? (load(entry + 14, 2) & COFF_TYPE_MASK) == COFF_TYPE_FUNCTION
                                   : class != CLASS_LABEL,
    };
    if (!symbol.name)
        return false;
    /* The linker leaves a static symbol, such as .text$x, for each section that it took in. */
    if (symbol.name[0] && !(is_static && symbol.name[0] == '.'))
        g_array_append_val(coff->object->symbols, symbol);
    return true;
}

static bool add_symbols(const struct coff *coff, GError **error)
{
    const char *unit = NULL;
    for (size_t i = 0; i < coff->symbol_count; i++) {
        const uint8_t *entry = coff->symbols + i * COFF_SYMBOL_SIZE;
        size_t auxiliaries = MIN(entry[17], coff->symbol_count - 1 - i);
        if (entry[16] == CLASS_FILE && auxiliaries)
            unit = name_in(coff, entry + COFF_SYMBOL_SIZE, auxiliaries * COFF_SYMBOL_SIZE, NULL);
        else if (!add_symbol(coff, entry, unit, error))
            return false;
        i += auxiliaries;
    }
    return true;
}

/* DJGPP and 32-bit Windows put _ before each name; Coherent does not. Without its stub, a DJGPP
 * file differs from Coherent's in nothing but the names. */
static bool has_underscores(const struct coff *coff)
{
    const struct object *object = coff->object;
    if (coff->is_pe || coff->origin > 0)
        return object->machine == EM_386;
    bool found = false;
    for (guint i = 0; i < object->symbols->len; i++) {
        const char *name = g_array_index(object->symbols, struct object_symbol, i).name;
        if (strcmp(name, "main") == 0)
            return false;
        found |= strcmp(name, "_main") == 0;
    }
    return found;
}

bool coff_read(struct object *object, struct gmon_cursor *file, GBytes **dwarf, GError **error)
{
    struct coff coff = {.object = object, .file = file};
    if (!skip_dos_program(&coff, error) || !read_tables(&coff, error) || !add_symbols(&coff, error))
        return false;
    add_code(&coff);
    *dwarf = wrap_dwarf(&coff);
    object->underscores = has_underscores(&coff);
    return true;
}
