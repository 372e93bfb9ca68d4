#include "analyzer/symbols/elf/plt.h"

#include "analyzer/base/address_order.h"
#include "analyzer/symbols/elf/elf_symbols.h"

static const char *const sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};

/* A word of the global offset table, and the function whose address the loader puts there. */
struct slot {
    uint64_t address;
    const char *name;
};

/* Lists the indirect functions by the addresses of their resolvers, because the relocation for a
 * module's call of its own indirect function has that address and no name. */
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
    const struct slot *slot = address_find(slots, address);
    return slot ? slot->name : "";
}

static void read_slots(const struct elf_file *file, const char *section, GArray *slots)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(file, section, &header), NULL);
    if (!data)
        return;
    struct elf_symbols symbols = elf_file_symbols(file, SHT_DYNSYM);
    g_autoptr(GArray) indirect = NULL;
    for (int i = 0;; i++) {
        GElf_Rela relocation;
        GElf_Rel plain;
        if (gelf_getrel(data, i, &plain))
            relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
        else if (!gelf_getrela(data, i, &relocation))
            break;
        GElf_Sym entry;
        size_t index = GELF_R_SYM(relocation.r_info);
        if (!index && !indirect)
            indirect = indirect_functions(file);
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

/* A stub is named by the slot in its `jmp *slot(%rip)`. The stubs without such a jump serve lazy
 * binding, and each run of them becomes one "<plt>". */
static void add_x86_64_stubs(struct object *object, const GElf_Shdr *plt, GArray *slots)
{
    uint64_t size = plt->sh_entsize >= 8 ? plt->sh_entsize : plt->sh_addralign >= 16 ? 16 : 8;
    const uint8_t *code = object_code_bytes(object, plt->sh_addr, plt->sh_size);
    bool last_named = true;
    for (uint64_t offset = 0; code && size <= plt->sh_size - offset; offset += size) {
        const uint8_t *jump = memmem(code + offset, size - 4, "\xff\x25", 2);
        const char *name = "";
        if (jump) {
            int32_t distance = (int32_t)gmon_load_uint(jump + 2, 4, false);
            name = name_at(slots, plt->sh_addr + (uint64_t)(jump + 6 - code + distance));
        }
        if (*name || last_named)
            add_stub(object, name, plt->sh_addr + offset);
        last_named = *name;
    }
}

/* On other machines the stubs follow a header, in the order of their slots. */
static void add_stubs_in_order(struct object *object, const GElf_Shdr *plt, GArray *slots)
{
    static const struct {
        uint16_t machine, header_size, stub_size;
    } layouts[] = {{EM_386, 16, 16}, {EM_AARCH64, 32, 16}, {EM_RISCV, 32, 16}, {EM_ARM, 20, 12}};
    add_stub(object, "", plt->sh_addr);
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        uint64_t header_size = layouts[i].header_size, stub_size = layouts[i].stub_size;
        if (layouts[i].machine != object->machine ||
            plt->sh_size != header_size + slots->len * stub_size)
            continue;
        for (guint n = 0; n < slots->len; n++)
            add_stub(object, g_array_index(slots, struct slot, n).name,
                     plt->sh_addr + header_size + n * stub_size);
    }
}

void plt_add_stubs(const struct elf_file *file, struct object *object)
{
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(struct slot));
    read_slots(file, ".rela.plt", slots);
    read_slots(file, ".rel.plt", slots);
    if (object->machine == EM_X86_64)
        read_slots(file, ".rela.dyn", slots);
    address_sort(slots);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        GElf_Shdr plt;
        if (elf_file_section(file, sections[i], &plt) && plt.sh_flags & SHF_EXECINSTR)
            (object->machine == EM_X86_64 ? add_x86_64_stubs : add_stubs_in_order)(object, &plt,
                                                                                   slots);
    }
}

GArray *plt_ranges(const struct elf_file *file)
{
    GArray *ranges = g_array_new(false, false, sizeof(struct address_range));
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        GElf_Shdr plt;
        if (elf_file_section(file, sections[i], &plt))
            g_array_append_val(ranges, ((struct address_range){.start = plt.sh_addr,
                                                               .end = plt.sh_addr + plt.sh_size}));
    }
    return ranges;
}
