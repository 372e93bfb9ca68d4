#include "analyzer/symbols/elf/elf_symbols.h"

struct elf_symbols elf_file_symbols(const struct elf_file *file, uint32_t type)
{
    GElf_Shdr header;
    Elf_Data *entries = elf_getdata(elf_file_section_of_type(file, type, &header), NULL);
    Elf_Data *names = entries ? elf_getdata(elf_getscn(file->elf, header.sh_link), NULL) : NULL;
    const char *last = names && names->d_buf ? memrchr(names->d_buf, 0, names->d_size) : NULL;
    if (!last)
        return (struct elf_symbols){0};
    return (struct elf_symbols){
        .entries = entries,
        .section_indexes =
            elf_getdata(elf_file_section_of_type(file, SHT_SYMTAB_SHNDX, &header), NULL),
        .names = names->d_buf,
        .count = entries->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT),
        .names_size = (size_t)(last - (const char *)names->d_buf) + 1,
    };
}

const char *elf_symbols_get(const struct elf_symbols *table, size_t index, GElf_Sym *entry)
{
    if (index >= table->count || !gelf_getsym(table->entries, (int)index, entry))
        *entry = (GElf_Sym){0};
    return entry->st_name < table->names_size ? table->names + entry->st_name : "";
}

bool elf_symbols_has_dynamic(const struct elf_file *file, const char *name)
{
    struct elf_symbols table = elf_file_symbols(file, SHT_DYNSYM);
    GElf_Sym entry;
    for (size_t i = 1; i < table.count; i++)
        if (strcmp(elf_symbols_get(&table, i, &entry), name) == 0)
            return true;
    return false;
}

static bool is_in_code(const struct elf_file *file, const struct elf_symbols *table, size_t index,
                       const GElf_Sym *entry)
{
    Elf32_Word section = entry->st_shndx;
    GElf_Sym again;
    if (section == SHN_XINDEX)
        gelf_getsymshndx(table->entries, table->section_indexes, (int)index, &again, &section);
    else if (section >= SHN_LORESERVE) /* in no section, as a function in ROM is */
        return section == SHN_ABS && GELF_ST_TYPE(entry->st_info) == STT_FUNC && entry->st_size;
    GElf_Shdr header;
    return gelf_getshdr(elf_getscn(file->elf, section), &header) && header.sh_flags & SHF_EXECINSTR;
}

/* Clang gives the later sections of a function, such as f.__part.1 and f.cold, a size but no type.
 */
static bool is_block_section(const struct object_symbol *symbol)
{
    return symbol->size &&
           (strstr(symbol->name, ".__part.") || g_str_has_suffix(symbol->name, ".cold") ||
            g_str_has_suffix(symbol->name, ".eh"));
}

/* True for mapping symbols ($t, $d) and the labels that compilers make up (.L3). */
static bool is_marker(const struct object_symbol *symbol)
{
    return symbol->is_static && !symbol->is_function &&
           (strpbrk(symbol->name, "$.") || strstr(symbol->name, "__gnu_compiled"));
}

/* On 64-bit PowerPC's first ABI, a function's symbol names a descriptor that holds its address. */
struct descriptors {
    uint64_t address;
    Elf_Data *data;
};

static struct descriptors find_descriptors(const struct elf_file *program, uint16_t machine)
{
    GElf_Shdr header;
    Elf_Scn *section = machine == EM_PPC64 ? elf_file_section(program, ".opd", &header) : NULL;
    if (!section)
        return (struct descriptors){0};
    return (struct descriptors){header.sh_addr, elf_rawdata(section, NULL)};
}

static bool follow_descriptor(struct descriptors descriptors, bool big_endian, uint64_t *address)
{
    uint64_t offset = *address - descriptors.address;
    if (!descriptors.data || gmon_saturating_add(offset, 8) > descriptors.data->d_size)
        return false;
    *address = gmon_load_uint((const uint8_t *)descriptors.data->d_buf + offset, 8, big_endian);
    return true;
}

static void add_symbol(struct object *object, struct object_symbol symbol)
{
    /* The low bit of these addresses chooses the instruction set. */
    if (symbol.is_function && (object->machine == EM_ARM || object->machine == EM_MIPS)) {
        symbol.is_thumb = object->machine == EM_ARM && symbol.address & 1;
        symbol.address &= ~UINT64_C(1);
    }
    const char *version = strchr(symbol.name + 1, '@');
    symbol.is_versioned = version && version[1] != '@';
    if (version)
        symbol.name =
            g_string_chunk_insert_len(object->strings, symbol.name, version - symbol.name);
    g_array_append_val(object->symbols, symbol);
}

bool elf_read_code_symbols(const struct elf_file *file, uint32_t type,
                           const struct elf_file *program, struct object *object)
{
    struct elf_symbols table = elf_file_symbols(file, type);
    struct descriptors descriptors = find_descriptors(program, object->machine);
    const char *unit = NULL;
    for (size_t i = 1; i < table.count; i++) {
        GElf_Sym entry;
        const char *name = elf_symbols_get(&table, i, &entry);
        unsigned kind = GELF_ST_TYPE(entry.st_info), binding = GELF_ST_BIND(entry.st_info);
        /* Units are compared as pointers, so the copy keeps two files of one name apart. The linker
         * lists the hidden symbols that it made local under an empty file name. */
        if (kind == STT_FILE)
            unit = *name && *name != '<' ? g_string_chunk_insert(object->strings, name) : NULL;
        if (!*name || entry.st_shndx == SHN_UNDEF || kind > STT_FUNC)
            continue;
        struct object_symbol symbol = {
            .name = name,
            .unit = binding == STB_LOCAL ? unit : NULL,
            .address = entry.st_value,
            .size = entry.st_size,
            .is_static = binding == STB_LOCAL,
            .is_function = kind == STT_FUNC,
            .is_weak = binding == STB_WEAK,
        };
        symbol.is_function = symbol.is_function || is_block_section(&symbol);
        bool described = symbol.is_function &&
                         follow_descriptor(descriptors, object->target.big_endian, &symbol.address);
        /* gprof lists weak labels wherever they are, and its index numbers count them. */
        bool weak_label = binding == STB_WEAK && kind != STT_OBJECT;
        if ((described || weak_label || is_in_code(file, &table, i, &entry)) && !is_marker(&symbol))
            add_symbol(object, symbol);
    }
    return table.count > 0;
}
