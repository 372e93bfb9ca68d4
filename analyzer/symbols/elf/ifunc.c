#include "analyzer/symbols/elf/ifunc.h"

#include "analyzer/base/address_order.h"
#include "analyzer/symbols/code/instructions.h"
#include "analyzer/symbols/elf/elf_symbols.h"

enum { MAX_RESOLVER_SIZE = 4096 };

static void add_variants(struct object *object, const char *name, const GElf_Sym *resolver,
                         const GArray *functions)
{
    g_autoptr(GArray) taken = g_array_new(false, false, sizeof(uint64_t));
    instructions_addresses_taken(object, resolver->st_value,
                                 MIN(resolver->st_size, MAX_RESOLVER_SIZE), taken);
    g_array_append_val(taken, resolver->st_value);
    for (guint i = 0; i < taken->len; i++) {
        uint64_t address = g_array_index(taken, uint64_t, i);
        const struct address_range *function = address_find(functions, address);
        if (!function)
            continue;
        g_autofree char *variant = g_strdup_printf("%s.ifunc.%u", name, i);
        struct object_symbol symbol = {
            .name = g_string_chunk_insert(object->strings, variant),
            .address = address,
            .size = function->end - address,
            .is_function = true,
        };
        g_array_append_val(object->symbols, symbol);
    }
}

void ifunc_add_variants(const struct elf_file *file, const GArray *functions, struct object *object)
{
    struct elf_symbols table = elf_file_symbols(file, SHT_DYNSYM);
    for (size_t i = 1; i < table.count; i++) {
        GElf_Sym entry;
        const char *name = elf_symbols_get(&table, i, &entry);
        if (GELF_ST_TYPE(entry.st_info) == STT_GNU_IFUNC && entry.st_shndx != SHN_UNDEF)
            add_variants(object, name, &entry, functions);
    }
}
