#include "analyzer/symbols/elf/eh_frame.h"

#include "analyzer/base/address_order.h"
#include "analyzer/symbols/elf/plt.h"
#include "analyzer/symbols/object/byte_reader.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum { FORMAT_MASK = 0x0f, BASE_MASK = 0xf0 };

struct eh_frame {
    const unsigned char *identification; /* of the ELF file, for libdw */
    Elf_Data *data;
    uint64_t address;
    struct gmon_target target;
    /* The common entry (CIE) that was read last, and how its functions' addresses are encoded. */
    Dwarf_Off common_offset;
    uint8_t encoding;
};

static uint64_t read_encoded(struct gmon_cursor *bytes, uint8_t encoding, unsigned word_size)
{
    bool is_signed = encoding & DW_EH_PE_signed;
    unsigned format = encoding & FORMAT_MASK & ~(unsigned)DW_EH_PE_signed;
    if (format == DW_EH_PE_uleb128)
        return read_leb128(bytes, is_signed);
    if (format > DW_EH_PE_udata8)
        return 0;
    unsigned size = format == DW_EH_PE_absptr ? word_size : 1U << (format - 1);
    uint64_t value = read_uint(bytes, size);
    return is_signed ? sign_extend(value, 8 * size) : value;
}

/* Each letter of the augmentation string after "z" may have data. "R" has the encoding. */
static uint8_t read_encoding(const struct eh_frame *table, const Dwarf_CIE *common)
{
    if (common->augmentation[0] != 'z')
        return DW_EH_PE_absptr;
    const uint8_t *end = (const uint8_t *)table->data->d_buf + table->data->d_size;
    if (!common->augmentation_data || common->augmentation_data > end)
        return DW_EH_PE_omit;
    struct gmon_cursor bytes = {.data = common->augmentation_data,
                                .size = (size_t)(end - common->augmentation_data)};
    for (const char *letter = common->augmentation + 1; *letter; letter++) {
        if (*letter == 'R')
            return (uint8_t)read_uint(&bytes, 1);
        if (*letter == 'L')
            read_bytes(&bytes, 1);
        else if (*letter == 'P')
            read_encoded(&bytes, (uint8_t)read_uint(&bytes, 1), table->target.word_size);
    }
    return DW_EH_PE_absptr;
}

static void load_common_entry(struct eh_frame *table, Dwarf_Off offset)
{
    Dwarf_CFI_Entry entry;
    Dwarf_Off next;
    bool found =
        dwarf_next_cfi(table->identification, table->data, true, offset, &next, &entry) == 0;
    table->common_offset = offset;
    table->encoding =
        found && dwarf_cfi_cie_p(&entry) ? read_encoding(table, &entry.cie) : DW_EH_PE_omit;
}

/* The range is empty if its encoding is one that no linker uses for functions. */
static struct address_range read_range(struct eh_frame *table, const Dwarf_FDE *function)
{
    if (function->CIE_pointer != table->common_offset)
        load_common_entry(table, function->CIE_pointer);
    unsigned base = table->encoding & BASE_MASK, word_size = table->target.word_size;
    if ((base != DW_EH_PE_absptr && base != DW_EH_PE_pcrel) || function->end < function->start)
        return (struct address_range){0};
    struct gmon_cursor bytes = {.data = function->start,
                                .size = (size_t)(function->end - function->start),
                                .big_endian = table->target.big_endian};
    uint64_t start = read_encoded(&bytes, table->encoding, word_size);
    if (base == DW_EH_PE_pcrel)
        start += table->address + (uint64_t)(bytes.data - (const uint8_t *)table->data->d_buf);
    if (word_size == 4)
        start &= UINT32_MAX;
    return (struct address_range){start, start + read_encoded(&bytes, table->encoding, word_size)};
}

static bool any_holds(GArray *ranges, uint64_t address)
{
    for (guint i = 0; i < ranges->len; i++) {
        struct address_range range = g_array_index(ranges, struct address_range, i);
        if (range.start <= address && address < range.end)
            return true;
    }
    return false;
}

/* Drops the entries of PLT sections, of discarded functions, and any that overlap an earlier one.
 */
static void keep_functions(GArray *ranges, const struct elf_file *file, const struct object *object)
{
    g_autoptr(GArray) stubs = plt_ranges(file);
    const struct code_range *code = NULL;
    bool is_stubs = false;
    uint64_t taken_end = 0;
    guint count = 0;
    for (guint i = 0; i < ranges->len; i++) {
        struct address_range range = g_array_index(ranges, struct address_range, i);
        if (!code || range.start >= code->end) {
            code = object_code_at(object, range.start);
            is_stubs = any_holds(stubs, range.start);
        }
        if (!code || is_stubs || range.start < taken_end || range.end > code->end)
            continue;
        g_array_index(ranges, struct address_range, count++) = range;
        taken_end = range.end;
    }
    g_array_set_size(ranges, count);
}

GArray *eh_frame_entries(const struct elf_file *file, struct gmon_target target)
{
    GArray *ranges = g_array_new(false, false, sizeof(struct address_range));
    GElf_Shdr header;
    Elf_Data *data = elf_rawdata(elf_file_section(file, ".eh_frame", &header), NULL);
    if (!data || !data->d_buf)
        return ranges;
    struct eh_frame table = {
        .identification = (const unsigned char *)elf_getident(file->elf, NULL),
        .data = data,
        .address = header.sh_addr,
        .target = target,
        .common_offset = UINT64_MAX,
        .encoding = DW_EH_PE_omit,
    };
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off offset = 0;
         dwarf_next_cfi(table.identification, data, true, offset, &offset, &entry) == 0;) {
        if (dwarf_cfi_cie_p(&entry))
            continue;
        struct address_range range = read_range(&table, &entry.fde);
        if (range.start < range.end)
            g_array_append_val(ranges, range);
    }
    return ranges;
}

GArray *eh_frame_functions(const struct elf_file *file, const struct object *object)
{
    GArray *ranges = eh_frame_entries(file, object->target);
    address_sort(ranges);
    keep_functions(ranges, file, object);
    return ranges;
}
