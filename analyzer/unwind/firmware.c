#include "analyzer/unwind/firmware.h"

#include "analyzer/base/address_order.h"

#include <string.h>

#define TABLE_SYMBOL "arcprof_unwind_table"
#define RUNTIME_SYMBOL "arcprof_walk_stack"
#define PUSHING_HOOK "__gnu_mcount_nc"
#define ARM_EXECUTE_ONLY 0x20000000 /* SHF_ARM_PURECODE */
#define ARM_FRAME_REGISTER 11
#define THUMB_FRAME_REGISTER 7
#define MAX_CODE_SECTIONS 1024
#define MAX_CODE_MIB 256

struct named_symbol {
    GElf_Sym elf;
    const char *name;
};

struct reader {
    struct firmware *firmware;
    uint16_t elf_machine;
    effect_decoder *decode;
    GArray *symbols; /* struct named_symbol */
    const GElf_Sym *runtime;
};

static bool choose_machine(struct reader *reader, GError **error)
{
    static const struct {
        effect_decoder *decode;
        unsigned elf_machine, sp, link, frame;
    } machines[] = {
        {effect_of_thumb, EM_ARM, 13, 14, THUMB_FRAME_REGISTER},
        {effect_of_aarch64, EM_AARCH64, 31, 30, 29},
        {effect_of_riscv, EM_RISCV, 2, 1, 8},
        {effect_of_xtensa, EM_XTENSA, 1, 0, 15},
    };
    const struct elf_file *file = reader->firmware->file;
    GElf_Ehdr header;
    if (!gelf_getehdr(file->elf, &header) || header.e_type != ET_EXEC)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s is no ELF executable with fixed addresses; name the linker's output",
                         file->path);
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++) {
        if (machines[i].elf_machine != header.e_machine || header.e_ident[EI_DATA] != ELFDATA2LSB)
            continue;
        reader->elf_machine = header.e_machine;
        reader->decode = machines[i].decode;
        reader->firmware->machine =
            (struct machine){header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4, machines[i].sp,
                             machines[i].link, machines[i].frame};
        return true;
    }
    return gmon_fail(error, GMON_ERROR_INPUT,
                     "%s is not for little-endian ARM, AArch64, RISC-V or Xtensa, so its stacks "
                     "cannot be walked; use arcprof_init(), which needs no table",
                     file->path);
}

static bool read_symbols(struct reader *reader, GError **error)
{
    const struct elf_file *file = reader->firmware->file;
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section_of_type(file, SHT_SYMTAB, &header), NULL);
    if (!data)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s is stripped; fill in its unwind table before you strip it",
                         file->path);
    struct named_symbol symbol;
    for (int i = 1; gelf_getsym(data, i, &symbol.elf); i++) {
        symbol.name = elf_strptr(file->elf, header.sh_link, symbol.elf.st_name);
        if (symbol.name && symbol.name[0] && symbol.elf.st_shndx != SHN_UNDEF)
            g_array_append_val(reader->symbols, symbol);
    }
    return true;
}

static const GElf_Sym *find_symbol(const struct reader *reader, const char *name)
{
    for (guint i = 0; i < reader->symbols->len; i++)
        if (strcmp(g_array_index(reader->symbols, struct named_symbol, i).name, name) == 0)
            return &g_array_index(reader->symbols, struct named_symbol, i).elf;
    return NULL;
}

static bool has_contents(const struct elf_file *file, const GElf_Shdr *header)
{
    return header->sh_type == SHT_PROGBITS && header->sh_offset <= file->bytes.size &&
           header->sh_size <= file->bytes.size - header->sh_offset &&
           header->sh_size <= UINT32_MAX && header->sh_addr <= UINT64_MAX - UINT32_MAX;
}

static bool find_table(struct reader *reader, GError **error)
{
    struct firmware *firmware = reader->firmware;
    const char *path = firmware->file->path;
    const GElf_Sym *table = find_symbol(reader, TABLE_SYMBOL);
    reader->runtime = find_symbol(reader, RUNTIME_SYMBOL);
    if (!reader->runtime)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s records no stacks; call arcprof_init_stacks() in it", path);
    GElf_Shdr header;
    if (!table || !gelf_getshdr(elf_getscn(firmware->file->elf, table->st_shndx), &header) ||
        !has_contents(firmware->file, &header) || table->st_size > header.sh_size ||
        table->st_value - header.sh_addr > header.sh_size - table->st_size)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s has no space for an unwind table; put ARCPROF_UNWIND_TABLE(4096); in "
                         "one of its source files",
                         path);
    firmware->table_address = table->st_value;
    firmware->table_size = table->st_size;
    firmware->table_offset = header.sh_offset + (table->st_value - header.sh_addr);
    /* The sampling interrupt passes r7 if the runtime is Thumb code, and r11 if it is A32. */
    if (reader->elf_machine == EM_ARM && !(reader->runtime->st_value & 1))
        firmware->machine.frame = ARM_FRAME_REGISTER;
    return true;
}

/* Code that is loaded together with the runtime is in place by the time that the runtime runs. */
static bool is_constant(const struct reader *reader, const GElf_Shdr *section)
{
    if (section->sh_flags & (SHF_WRITE | (reader->elf_machine == EM_ARM ? ARM_EXECUTE_ONLY : 0)))
        return false;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(reader->firmware->file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && section->sh_addr - segment.p_vaddr < segment.p_filesz &&
            reader->runtime->st_value - segment.p_vaddr < segment.p_filesz)
            return true;
    return false;
}

static void change_encoding(struct code_section *section, uint64_t start, effect_decoder *decode)
{
    struct encoding_change change = {start, decode};
    g_array_append_val(section->encodings, change);
}

/* An assembler marks each change between instruction sets and data with a symbol such as $t. */
static void add_symbol(const struct reader *reader, struct code_section *section,
                       const struct named_symbol *symbol)
{
    unsigned type = GELF_ST_TYPE(symbol->elf.st_info);
    bool is_function = type == STT_FUNC, on_arm = reader->elf_machine == EM_ARM;
    uint64_t start = symbol->elf.st_value & ~(uint64_t)(is_function && on_arm);
    if (start < section->start || start >= section->end || g_str_has_prefix(symbol->name, ".L"))
        return;
    if (symbol->name[0] == '$') {
        char kind = symbol->name[1];
        change_encoding(section, start,
                        kind == 'd'             ? NULL
                        : kind == 'a' && on_arm ? effect_of_arm
                                                : reader->decode);
        return;
    }
    uint64_t end = start + MIN(symbol->elf.st_size, section->end - start);
    if (type == STT_OBJECT) {
        change_encoding(section, start, NULL);
        return;
    }
    if (is_function)
        change_encoding(section, start,
                        on_arm && !(symbol->elf.st_value & 1) ? effect_of_arm : reader->decode);
    bool is_hook = strstr(symbol->name, PUSHING_HOOK) != NULL;
    bool is_ours = is_function && symbol_roles_of(symbol->name) & SYMBOL_ROLE_RUNTIME;
    struct routine routine = {start, end, is_function, is_hook || is_ours, is_hook};
    g_array_append_val(section->routines, routine);
}

/* Joins the routines that start at one address, drops those that start inside another, and ends
 * each that has no size at the next. */
static void separate_routines(struct code_section *section)
{
    address_sort(section->routines);
    struct routine *all = (void *)section->routines->data, *last = all;
    for (const struct routine *next = all + 1; next < all + section->routines->len; next++) {
        if (next->start == last->start) {
            last->end = MAX(last->end, next->end);
            last->is_function |= next->is_function;
            last->is_profiler |= next->is_profiler;
            last->is_pushing_hook |= next->is_pushing_hook;
        } else if (next->start >= last->end) {
            last->end = last->end > last->start ? last->end : next->start;
            *++last = *next;
        }
    }
    last->end = last->end > last->start ? last->end : section->end;
    g_array_set_size(section->routines, (guint)(last - all + 1));
}

static void add_section(const struct reader *reader, size_t index, const GElf_Shdr *header)
{
    struct code_section section = {
        .start = header->sh_addr,
        .end = header->sh_addr + header->sh_size,
        .bytes = reader->firmware->file->bytes.data + header->sh_offset,
        .is_constant = is_constant(reader, header),
        .routines = g_array_new(false, false, sizeof(struct routine)),
        .encodings = g_array_new(false, false, sizeof(struct encoding_change)),
    };
    /* The code at the start of a section may have no symbol. */
    struct routine first = {.start = section.start, .end = section.start};
    g_array_append_val(section.routines, first);
    change_encoding(&section, section.start, reader->decode);
    for (guint i = 0; i < reader->symbols->len; i++) {
        const struct named_symbol *symbol = &g_array_index(reader->symbols, struct named_symbol, i);
        if (symbol->elf.st_shndx == index)
            add_symbol(reader, &section, symbol);
    }
    separate_routines(&section);
    address_sort(section.encodings);
    g_array_append_val(reader->firmware->sections, section);
}

/* Sections may share their bytes in the file, so its size alone would not bound the work. */
static bool read_sections(const struct reader *reader, GError **error)
{
    const struct elf_file *file = reader->firmware->file;
    const uint64_t code_flags = SHF_ALLOC | SHF_EXECINSTR;
    uint64_t code_bytes = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header) || (header.sh_flags & code_flags) != code_flags ||
            header.sh_size == 0 || !has_contents(file, &header))
            continue;
        code_bytes += header.sh_size;
        if (reader->firmware->sections->len == MAX_CODE_SECTIONS ||
            code_bytes > (uint64_t)MAX_CODE_MIB << 20)
            return gmon_fail(error, GMON_ERROR_INPUT,
                             "%s is past the limit of %d MiB of code in %d sections; join its "
                             "sections in the linker script, or profile it without stacks",
                             file->path, MAX_CODE_MIB, MAX_CODE_SECTIONS);
        add_section(reader, elf_ndxscn(section), &header);
    }
    address_sort(reader->firmware->sections);
    return true;
}

struct firmware *firmware_open(const char *path, GError **error)
{
    struct elf_file *file = elf_file_open(path, error);
    if (!file)
        return NULL;
    struct firmware *firmware = g_new0(struct firmware, 1);
    firmware->file = file;
    firmware->sections = g_array_new(false, false, sizeof(struct code_section));
    g_autoptr(GArray) symbols = g_array_new(false, false, sizeof(struct named_symbol));
    struct reader reader = {.firmware = firmware, .symbols = symbols};
    if (!choose_machine(&reader, error) || !read_symbols(&reader, error) ||
        !find_table(&reader, error) || !read_sections(&reader, error)) {
        firmware_close(firmware);
        return NULL;
    }
    return firmware;
}

void firmware_close(struct firmware *firmware)
{
    for (guint i = 0; i < firmware->sections->len; i++) {
        g_array_unref(g_array_index(firmware->sections, struct code_section, i).routines);
        g_array_unref(g_array_index(firmware->sections, struct code_section, i).encodings);
    }
    g_array_unref(firmware->sections);
    elf_file_close(firmware->file);
    g_free(firmware);
}

const struct routine *firmware_routine_at(const struct firmware *firmware, uint64_t address)
{
    uint32_t rank = address_rank(firmware->sections, address);
    if (rank == 0)
        return NULL;
    GArray *routines = g_array_index(firmware->sections, struct code_section, rank - 1).routines;
    const struct routine *routine =
        &g_array_index(routines, struct routine, address_rank(routines, address) - 1);
    return address < routine->end ? routine : NULL;
}
