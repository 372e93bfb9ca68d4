/* A stripped library exports `strlen` only as a resolver, which picks one of several variants that
 * have no symbols. The addresses that the resolver takes are those variants, and the unwind table
 * gives their extents. */
#include "analyzer/symbols/address_order.h"
#include "analyzer/symbols/code/instructions.h"
#include "analyzer/symbols/image/image_private.h"

#include <dwarf.h>

enum { MAX_RESOLVER_SIZE = 4096, UNWIND_HEADER_SIZE = 12 };

/* The sorted starts of all functions, from .eh_frame_hdr in the one encoding that linkers use. */
static GArray *function_starts(const struct image *image)
{
    static const uint8_t encodings[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                        DW_EH_PE_datarel | DW_EH_PE_sdata4};
    GArray *starts = g_array_new(false, false, sizeof(uint64_t));
    GElf_Shdr header;
    Elf_Data *data =
        elf_rawdata(elf_file_section(image->internal->file, ".eh_frame_hdr", &header), NULL);
    if (!data || data->d_size < UNWIND_HEADER_SIZE ||
        memcmp(data->d_buf, encodings, sizeof encodings) != 0)
        return starts;
    for (size_t offset = UNWIND_HEADER_SIZE; offset + 8 <= data->d_size; offset += 8) {
        const uint8_t *entry = (const uint8_t *)data->d_buf + offset;
        uint64_t start =
            header.sh_addr + (uint64_t)(int32_t)gmon_load_uint(entry, 4, image->target.big_endian);
        g_array_append_val(starts, start);
    }
    return starts;
}

static void add_variants(struct image *image, const char *name, const GElf_Sym *resolver,
                         GArray *starts)
{
    struct object *object = &image->internal->object;
    g_autoptr(GArray) taken = g_array_new(false, false, sizeof(uint64_t));
    instructions_addresses_taken(image, resolver->st_value,
                                 MIN(resolver->st_size, MAX_RESOLVER_SIZE), taken);
    g_array_append_val(taken, resolver->st_value);
    for (guint i = 0; i < taken->len; i++) {
        uint64_t address = g_array_index(taken, uint64_t, i);
        uint32_t rank = address_rank(starts, address);
        if (rank == 0 || rank == starts->len ||
            g_array_index(starts, uint64_t, rank - 1) != address)
            continue;
        g_autofree char *variant = g_strdup_printf("%s.ifunc.%u", name, i);
        struct object_symbol symbol = {
            .name = g_string_chunk_insert(object->strings, variant),
            .address = address,
            .size = g_array_index(starts, uint64_t, rank) - address,
            .is_function = true,
        };
        g_array_append_val(object->symbols, symbol);
    }
}

void ifunc_add_variants(struct image *image)
{
    struct elf_symbols table = elf_file_symbols(image->internal->file, SHT_DYNSYM);
    g_autoptr(GArray) starts = NULL;
    for (size_t i = 1; i < table.count; i++) {
        GElf_Sym entry;
        const char *name = elf_symbols_get(&table, i, &entry);
        if (GELF_ST_TYPE(entry.st_info) != STT_GNU_IFUNC || entry.st_shndx == SHN_UNDEF)
            continue;
        if (!starts)
            starts = function_starts(image);
        add_variants(image, name, &entry, starts);
    }
}
