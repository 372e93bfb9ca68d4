/* Names the stubs through which a module calls other modules, as "strlen@plt". */
#include "analyzer/symbols/address_order.h"
#include "analyzer/symbols/image/image_private.h"

static const char *const sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};

/* A word of the global offset table, and the function whose address the loader puts there. */
struct slot {
    uint64_t address;
    const char *name;
};

/* A module's calls of its own indirect functions name only the resolver's address. */
static GArray *indirect_functions(const struct elf_file *file)
{
    GArray *functions = g_array_new(false, false, sizeof(struct slot));
    struct elf_symbols table = elf_file_symbols(file, SHT_DYNSYM);
    if (table.count == 0)
        table = elf_file_symbols(file, SHT_SYMTAB);
    for (size_t i = 1; i < table.count; i++) {
        GElf_Sym entry;
        const char *name = elf_symbols_get(&table, i, &entry);
        if (GELF_ST_TYPE(entry.st_info) == STT_GNU_IFUNC)
            g_array_append_val(functions, ((struct slot){entry.st_value, name}));
    }
    address_sort(functions);
    return functions;
}

static const char *name_at(GArray *slots, uint64_t address)
{
    uint32_t rank = address_rank(slots, address);
    const struct slot *slot = rank ? &g_array_index(slots, struct slot, rank - 1) : NULL;
    return slot && slot->address == address ? slot->name : "";
}

static void read_slots(const struct elf_file *file, const char *section, GArray *slots)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(file, section, &header), NULL);
    if (!data)
        return;
    struct elf_symbols symbols = elf_file_symbols(file, SHT_DYNSYM);
    g_autoptr(GArray) indirect = indirect_functions(file);
    for (int i = 0;; i++) {
        GElf_Rela relocation;
        GElf_Rel plain;
        if (gelf_getrel(data, i, &plain))
            relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
        else if (!gelf_getrela(data, i, &relocation))
            break;
        GElf_Sym entry;
        size_t index = GELF_R_SYM(relocation.r_info);
        struct slot slot = {relocation.r_offset,
                            index ? elf_symbols_get(&symbols, index, &entry)
                                  : name_at(indirect, (uint64_t)relocation.r_addend)};
        g_array_append_val(slots, slot);
    }
}

static void add_stub(struct object *object, const char *function, uint64_t address)
{
    g_autofree char *name = *function ? g_strconcat(function, "@plt", NULL) : g_strdup("<plt>");
    struct object_symbol stub = {
        .name = g_string_chunk_insert(object->strings, name),
        .address = address,
        .kind = SYMBOL_PLT_STUB,
        .is_function = true,
    };
    g_array_append_val(object->symbols, stub);
}

/* Each stub holds a `jmp *slot(%rip)`. Those that do not serve lazy binding. */
static void add_x86_64_stubs(struct image *image, const GElf_Shdr *plt, GArray *slots)
{
    uint64_t size = plt->sh_entsize >= 8 ? plt->sh_entsize : plt->sh_addralign >= 16 ? 16 : 8;
    const uint8_t *code = image_code_bytes(image, plt->sh_addr, plt->sh_size);
    bool last_named = true;
    for (uint64_t offset = 0; code && size <= plt->sh_size - offset; offset += size) {
        const uint8_t *jump = memmem(code + offset, size - 4, "\xff\x25", 2);
        const char *name = "";
        if (jump) {
            int32_t distance = (int32_t)gmon_load_uint(jump + 2, 4, false);
            name = name_at(slots, plt->sh_addr + (uint64_t)(jump + 6 - code + distance));
        }
        if (*name || last_named)
            add_stub(&image->internal->object, name, plt->sh_addr + offset);
        last_named = *name;
    }
}

/* Elsewhere the stubs follow a header, in the order of their slots. */
static void add_stubs_in_order(struct image *image, const GElf_Shdr *plt, GArray *slots)
{
    static const struct {
        uint16_t machine, header_size, stub_size;
    } layouts[] = {{EM_386, 16, 16}, {EM_AARCH64, 32, 16}, {EM_RISCV, 32, 16}, {EM_ARM, 20, 12}};
    add_stub(&image->internal->object, "", plt->sh_addr);
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        uint64_t header_size = layouts[i].header_size, stub_size = layouts[i].stub_size;
        if (layouts[i].machine != image->machine ||
            plt->sh_size != header_size + slots->len * stub_size)
            continue;
        for (guint n = 0; n < slots->len; n++)
            add_stub(&image->internal->object, g_array_index(slots, struct slot, n).name,
                     plt->sh_addr + header_size + n * stub_size);
    }
}

void plt_add_stubs(struct image *image)
{
    const struct elf_file *file = image->internal->file;
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(struct slot));
    read_slots(file, ".rela.plt", slots);
    read_slots(file, ".rel.plt", slots);
    if (image->machine == EM_X86_64)
        read_slots(file, ".rela.dyn", slots);
    address_sort(slots);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        GElf_Shdr plt;
        if (elf_file_section(file, sections[i], &plt) && plt.sh_flags & SHF_EXECINSTR)
            (image->machine == EM_X86_64 ? add_x86_64_stubs : add_stubs_in_order)(image, &plt,
                                                                                  slots);
    }
}

GArray *plt_ranges(const struct image *image)
{
    GArray *ranges = g_array_new(false, false, sizeof(struct code_range));
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        GElf_Shdr plt;
        if (elf_file_section(image->internal->file, sections[i], &plt))
            g_array_append_val(ranges, ((struct code_range){.start = plt.sh_addr,
                                                            .end = plt.sh_addr + plt.sh_size}));
    }
    return ranges;
}
