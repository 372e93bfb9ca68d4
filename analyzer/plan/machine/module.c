#include "analyzer/plan/machine/module.h"

#include "analyzer/symbols/elf/eh_frame.h"
#include "analyzer/symbols/elf/elf_symbols.h"
#include "analyzer/symbols/elf/plt.h"

#include <dwarf.h>

/* musl's <elf.h> lacks these. */
#ifndef STO_AARCH64_VARIANT_PCS
#define STO_AARCH64_VARIANT_PCS 0x80
#endif
#ifndef R_AARCH64_IRELATIVE
#define R_AARCH64_IRELATIVE 1032
#endif
#ifndef GNU_PROPERTY_AARCH64_FEATURE_1_AND
#define GNU_PROPERTY_AARCH64_FEATURE_1_AND 0xc0000000
#define GNU_PROPERTY_AARCH64_FEATURE_1_BTI 1U
#endif

enum { SMALLEST_PAGE = 4096, POINTER_SIZE = 8 };

static bool refuse(GError **error, const char *reason)
{
    return gmon_fail(error, GMON_ERROR_INPUT, "%s", reason);
}

bool plan_ranges_hold(const GArray *ranges, uint64_t offset)
{
    for (guint i = 0; i < ranges->len; i++)
        if (plan_range_holds(g_array_index(ranges, struct plan_range, i), offset))
            return true;
    return false;
}

bool plan_offsets_hold(const GArray *offsets, uint32_t offset)
{
    for (guint i = 0; i < offsets->len; i++)
        if (g_array_index(offsets, uint32_t, i) == offset)
            return true;
    return false;
}

const uint8_t *plan_module_bytes(const struct plan_module *module, uint64_t offset, size_t size)
{
    for (guint i = 0; i < module->segments->len; i++) {
        const struct plan_segment *segment =
            &g_array_index(module->segments, struct plan_segment, i);
        if (plan_range_holds(segment->range, offset) && size <= segment->range.end - offset)
            return segment->bytes + (offset - segment->range.start);
    }
    return NULL;
}

static void add_code_address(const struct plan_module *module, GArray *offsets, uint64_t address)
{
    uint32_t offset = (uint32_t)(address - module->base);
    if (plan_range_holds(module->code.range, address - module->base))
        g_array_append_val(offsets, offset);
}

static void add_range(const struct plan_module *module, GArray *ranges, uint64_t start,
                      uint64_t end)
{
    struct plan_range range = {(uint32_t)(start - module->base), (uint32_t)(end - module->base)};
    if (start >= module->base && start < end && end - module->base <= module->size)
        g_array_append_val(ranges, range);
}

static bool add_segment(struct plan_module *module, const struct elf_file *file,
                        const GElf_Phdr *header, GError **error)
{
    if (module->segments->len == 0)
        module->base = header->p_vaddr & -(uint64_t)SMALLEST_PAGE;
    uint64_t start = header->p_vaddr - module->base;
    if (start > PLAN_LARGEST_MODULE || header->p_memsz > PLAN_LARGEST_MODULE - start)
        return refuse(error, "it takes more than 1 GiB of addresses");
    if (header->p_filesz > header->p_memsz || header->p_offset > file->bytes.size ||
        header->p_filesz > file->bytes.size - header->p_offset)
        return refuse(error, "its file is damaged");
    struct plan_segment segment = {{(uint32_t)start, (uint32_t)(start + header->p_filesz)},
                                   file->bytes.data + header->p_offset,
                                   header->p_flags & PF_W};
    g_array_append_val(module->segments, segment);
    module->size = MAX(module->size, (uint32_t)(start + header->p_memsz));
    if (header->p_flags == (PF_R | PF_X) &&
        header->p_filesz > module->code.range.end - module->code.range.start)
        module->code = segment;
    return true;
}

static bool read_segments(struct plan_module *module, const struct elf_file *file, GError **error)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(file->elf, i, &header); i++)
        if (header.p_type == PT_LOAD && !add_segment(module, file, &header, error))
            return false;
    return module->code.bytes || refuse(error, "it has no read-only code");
}

/* Programs put code into sections of their own when they mean to copy, check or change it. */
static void read_sections(struct plan_module *module, const struct elf_file *file)
{
    size_t names = 0;
    elf_getshdrstrndx(file->elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(file->elf, names, header.sh_name) : NULL;
        GArray *ranges = !name                             ? NULL
                         : g_str_has_prefix(name, ".text") ? module->text
                         : g_str_has_prefix(name, ".got")  ? module->got
                                                           : NULL;
        if (ranges)
            add_range(module, ranges, header.sh_addr, header.sh_addr + header.sh_size);
        if (name && header.sh_flags & SHF_EXECINSTR)
            add_range(module, module->executable, header.sh_addr, header.sh_addr + header.sh_size);
    }
}

static void add_code_ranges(const struct plan_module *module, GArray *ranges, const GArray *found)
{
    for (guint i = 0; i < found->len; i++) {
        struct address_range range = g_array_index(found, struct address_range, i);
        if (plan_range_holds(module->code.range, range.start - module->base) &&
            range.end - module->base <= module->code.range.end)
            add_range(module, ranges, range.start, range.end);
    }
}

static bool has_special_convention(const struct plan_module *module, const GElf_Sym *symbol)
{
    return module->machine == EM_AARCH64 && symbol->st_other & STO_AARCH64_VARIANT_PCS;
}

static void read_exports(struct plan_module *module, const struct elf_symbols *symbols)
{
    for (size_t i = 1; i < symbols->count; i++) {
        GElf_Sym symbol;
        const char *name = elf_symbols_get(symbols, i, &symbol);
        if (symbol.st_shndx == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) == STT_TLS)
            continue;
        add_code_address(module, module->exports, symbol.st_value);
        if (GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC || strcmp(name, "__libc_early_init") == 0)
            add_code_address(module, module->early_functions, symbol.st_value);
        if (has_special_convention(module, &symbol))
            add_code_address(module, module->special_calls, symbol.st_value);
    }
}

static bool read_relocation(struct plan_module *module, const struct elf_symbols *symbols,
                            const GElf_Rela *relocation, GError **error)
{
    static const char *const copiers[] = {"memcpy", "memmove", "__memcpy_chk", "__memmove_chk",
                                          NULL};
    uint32_t slot = (uint32_t)(relocation->r_offset - module->base);
    uint64_t type = GELF_R_TYPE(relocation->r_info), index = GELF_R_SYM(relocation->r_info);
    if (type != 0 && plan_range_holds(module->code.range, slot))
        return refuse(error, "the loader changes its code");
    if (module->machine == EM_AARCH64 && type == R_AARCH64_TLSDESC) {
        g_array_append_val(module->special_calls, slot);
    } else if (index == 0) {
        bool is_resolver =
            type == (module->machine == EM_X86_64 ? R_X86_64_IRELATIVE : R_AARCH64_IRELATIVE);
        add_code_address(module, is_resolver ? module->early_functions : module->pointers,
                         (uint64_t)relocation->r_addend);
    } else if (index < symbols->count && plan_ranges_hold(module->got, slot)) {
        GElf_Sym symbol;
        if (g_strv_contains(copiers, elf_symbols_get(symbols, index, &symbol)))
            g_array_append_val(module->copying_slots, slot);
        if (has_special_convention(module, &symbol))
            g_array_append_val(module->special_calls, slot);
    }
    return true;
}

static bool read_relocations(struct plan_module *module, const struct elf_file *file,
                             const struct elf_symbols *symbols, GError **error)
{
    GElf_Shdr header;
    GElf_Rela relocation;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            !(header.sh_flags & SHF_ALLOC))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; data && gelf_getrela(data, i, &relocation); i++)
            if (!read_relocation(module, symbols, &relocation, error))
                return false;
    }
    return true;
}

/* A fixed module needs no relocation for a pointer, and packed relocations keep their addends in
 * place. So any word that could point into the code is taken to. */
static void find_pointers(struct plan_module *module, const struct plan_segment *segment)
{
    if (!module->is_fixed && !segment->is_writable)
        return;
    uint32_t step = module->is_fixed ? 1 : POINTER_SIZE, start = segment->range.start;
    for (uint32_t at = start + -start % step; at + POINTER_SIZE <= segment->range.end; at += step) {
        uint64_t word;
        memcpy(&word, segment->bytes + (at - start), sizeof word);
        add_code_address(module, module->pointers, word);
    }
}

static bool asks_for_bti(const struct elf_file *file)
{
    enum { WORDS_BEFORE_PROPERTY = 4 };
    GElf_Shdr header;
    Elf_Data *note = elf_rawdata(elf_file_section(file, ".note.gnu.property", &header), NULL);
    uint32_t words[WORDS_BEFORE_PROPERTY + 3];
    if (!note || !note->d_buf || note->d_size < sizeof words)
        return false;
    memcpy(words, note->d_buf, sizeof words);
    return words[WORDS_BEFORE_PROPERTY] == GNU_PROPERTY_AARCH64_FEATURE_1_AND &&
           words[WORDS_BEFORE_PROPERTY + 2] & GNU_PROPERTY_AARCH64_FEATURE_1_BTI;
}

static bool read_header(struct plan_module *module, const struct elf_file *file, GError **error)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(file->elf, &header) || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB || G_BYTE_ORDER != G_LITTLE_ENDIAN ||
        (header.e_machine != EM_X86_64 && header.e_machine != EM_AARCH64))
        return refuse(error, "it is not for x86-64 or AArch64");
    if (elf_file_is_go(file))
        return refuse(error, "it is written in Go, whose runtime inspects its own code");
    module->machine = header.e_machine;
    module->is_fixed = header.e_type == ET_EXEC;
    module->guards_branches = header.e_machine == EM_AARCH64 && asks_for_bti(file);
    return true;
}

static bool read_functions(struct plan_module *module, const struct elf_file *file, GError **error)
{
    g_autoptr(GArray) plt = plt_ranges(file);
    add_code_ranges(module, module->plt, plt);
    g_autoptr(GArray) entries =
        eh_frame_entries(file, (struct gmon_target){.word_size = POINTER_SIZE});
    add_code_ranges(module, module->functions, entries);
    module->unwind_table = dwarf_getcfi_elf(file->elf);
    return (module->unwind_table && module->functions->len > 0 && module->text->len > 0) ||
           refuse(error, "it has no unwind table (.eh_frame) to tell where its functions are");
}

#define ARRAY_OF(type) g_array_new(false, false, sizeof(type))

bool plan_module_read(struct plan_module *module, const struct elf_file *file, GError **error)
{
    *module = (struct plan_module){
        .segments = ARRAY_OF(struct plan_segment),
        .executable = ARRAY_OF(struct plan_range),
        .text = ARRAY_OF(struct plan_range),
        .plt = ARRAY_OF(struct plan_range),
        .got = ARRAY_OF(struct plan_range),
        .functions = ARRAY_OF(struct plan_range),
        .exports = ARRAY_OF(uint32_t),
        .pointers = ARRAY_OF(uint32_t),
        .early_functions = ARRAY_OF(uint32_t),
        .copying_slots = ARRAY_OF(uint32_t),
        .special_calls = ARRAY_OF(uint32_t),
    };
    if (!read_header(module, file, error) || !read_segments(module, file, error))
        return false;
    read_sections(module, file);
    struct elf_symbols symbols = elf_file_symbols(file, SHT_DYNSYM);
    read_exports(module, &symbols);
    for (guint i = 0; i < module->segments->len; i++)
        find_pointers(module, &g_array_index(module->segments, struct plan_segment, i));
    return read_relocations(module, file, &symbols, error) && read_functions(module, file, error);
}

void plan_module_clear(struct plan_module *module)
{
    GArray *arrays[] = {
        module->segments,      module->text,          module->plt,       module->got,
        module->functions,     module->exports,       module->pointers,  module->early_functions,
        module->copying_slots, module->special_calls, module->executable};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    if (module->unwind_table)
        dwarf_cfi_end(module->unwind_table);
}

/* The C library defines the hook, so only an import counts, or the archive's copy in a program. */
bool plan_module_is_instrumented(const struct elf_file *file)
{
    struct elf_symbols symbols = elf_file_symbols(file, SHT_DYNSYM);
    for (size_t i = 1; i < symbols.count; i++) {
        GElf_Sym symbol;
        const char *name = elf_symbols_get(&symbols, i, &symbol);
        if (symbol.st_shndx == SHN_UNDEF && (symbol_roles_of(name) & SYMBOL_ROLE_HOOK ||
                                             strcmp(name, "__cyg_profile_func_enter") == 0))
            return true;
    }
    return false;
}

static bool has_return_address_in_place(const struct plan_module *module, Dwarf_Frame *frame)
{
    Dwarf_Op own[3], *operations;
    size_t count;
    bool is_signal;
    int column = dwarf_frame_info(frame, NULL, NULL, &is_signal);
    if (column < 0 || is_signal ||
        dwarf_frame_register(frame, column, own, &operations, &count) != 0)
        return false;
    /* No operations at all mean that the register still holds it. */
    return module->machine == EM_AARCH64 ? operations == NULL : count > 0;
}

bool plan_module_is_frameless(const struct plan_module *module, uint32_t offset)
{
    enum { X86_64_SP = 7, AARCH64_SP = 31 };
    bool is_x86 = module->machine == EM_X86_64;
    Dwarf_Frame *frame;
    Dwarf_Op *cfa;
    size_t count;
    if (dwarf_cfi_addrframe(module->unwind_table, module->base + offset, &frame) != 0)
        return false;
    bool is_frameless =
        dwarf_frame_cfa(frame, &cfa, &count) == 0 && count == 1 && cfa->atom == DW_OP_bregx &&
        cfa->number == (is_x86 ? X86_64_SP : AARCH64_SP) &&
        cfa->number2 == (is_x86 ? POINTER_SIZE : 0) && has_return_address_in_place(module, frame);
    free(frame);
    return is_frameless;
}
