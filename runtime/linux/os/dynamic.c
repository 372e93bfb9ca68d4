#include "runtime/linux/os/dynamic.h"

#include "runtime/linux/os/system.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static size_t value_of(const struct arcprof_image *image, intptr_t tag)
{
    const ElfW(Dyn) *entry = arcprof_image_dynamic_entry(image, tag);
    return entry ? entry->d_un.d_val : 0;
}

/* Some loaders turn these entries into run-time addresses, and some leave them as they were. */
static void *table_of(const struct arcprof_image *image, intptr_t tag)
{
    uintptr_t address = value_of(image, tag);
    return (void *)(address == 0 || arcprof_image_holds(image, address) ? address
                                                                        : image->bias + address);
}

/* Returns the definition of `name` that follows `previous`, or with NULL the first. A name has one
 * for each of its versions. */
static ElfW(Sym) *
    next_definition(const struct arcprof_image *image, const char *name, const ElfW(Sym) * previous)
{
    const struct {
        uint32_t bucket_count, first_symbol, filter_size, filter_shift;
        uintptr_t filter[];
    } *table = table_of(image, DT_GNU_HASH);
    if (!table || table->bucket_count == 0)
        return NULL;
    ElfW(Sym) *symbols = table_of(image, DT_SYMTAB);
    const char *strings = table_of(image, DT_STRTAB);
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_size);
    const uint32_t *hashes = buckets + table->bucket_count;
    uint32_t hash = 5381;
    for (const char *next = name; *next; next++)
        hash = hash * 33 + (unsigned char)*next;
    /* The low bit of a symbol's hash marks the end of its bucket. */
    for (uint32_t i = buckets[hash % table->bucket_count]; i != 0;) {
        uint32_t found = hashes[i - table->first_symbol];
        if ((found | 1) == (hash | 1) && (!previous || &symbols[i] > previous) &&
            symbols[i].st_shndx != SHN_UNDEF && strcmp(strings + symbols[i].st_name, name) == 0)
            return &symbols[i];
        i = found & 1 ? 0 : i + 1;
    }
    return NULL;
}

uintptr_t arcprof_dynamic_definition(const struct arcprof_image *image, const char *name)
{
    const ElfW(Sym) *symbol = next_definition(image, name, NULL);
    return symbol ? image->bias + symbol->st_value : 0;
}

/* The protection that the loader has left the page of `address` with. */
static long protection_at(const struct arcprof_image *image, uintptr_t address)
{
    long protection = PROT_NONE;
    for (size_t i = 0; i < image->header_count; i++) {
        const ElfW(Phdr) *header = &image->headers[i];
        uintptr_t start = image->bias + header->p_vaddr, end = start + header->p_memsz;
        if (header->p_type == PT_GNU_RELRO && address >= start &&
            address < end - end % arcprof_page_size())
            return PROT_READ;
        if (header->p_type == PT_LOAD && address >= start && address < end)
            protection = PROT_READ | (header->p_flags & PF_W ? PROT_WRITE : 0) |
                         (header->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

static void store(const struct arcprof_image *image, void *word, uintptr_t value)
{
    long protection = protection_at(image, (uintptr_t)word);
    uintptr_t page = (uintptr_t)word - (uintptr_t)word % arcprof_page_size();
    bool is_protected = !(protection & PROT_WRITE);
    /* A module without a build id is identified by its code segments, so those must not change. */
    if ((protection & PROT_EXEC && !image->build_id) ||
        (is_protected && syscall(SYS_mprotect, page, 1L, protection | PROT_WRITE) != 0))
        return;
    __atomic_store_n((uintptr_t *)word, value, __ATOMIC_RELEASE);
    if (is_protected)
        syscall(SYS_mprotect, page, 1L, protection);
}

void arcprof_dynamic_redefine(const struct arcprof_image *image, const char *name,
                              uintptr_t address)
{
    for (ElfW(Sym) *symbol = NULL; (symbol = next_definition(image, name, symbol));)
        if (image->bias + symbol->st_value != address)
            store(image, &symbol->st_value, address - image->bias);
}

/* A relocation with an addend begins like one without. */
static void rebind_table(const struct arcprof_image *image, intptr_t tag, intptr_t size_tag,
                         bool has_addends, arcprof_rebinder *rebind)
{
    const ElfW(Sym) *symbols = table_of(image, DT_SYMTAB);
    const char *strings = table_of(image, DT_STRTAB), *table = table_of(image, tag);
    size_t step = has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
    for (size_t offset = 0, size = value_of(image, size_tag); offset < size; offset += step) {
        const ElfW(Rel) *relocation = (const void *)(table + offset);
        size_t index = relocation->r_info >> (sizeof(uintptr_t) == 8 ? 32 : 8);
        uintptr_t *word = (uintptr_t *)(image->bias + relocation->r_offset);
        if (index == 0 || relocation->r_offset % sizeof *word != 0)
            continue;
        uintptr_t old = __atomic_load_n(word, __ATOMIC_RELAXED);
        uintptr_t address = rebind(strings + symbols[index].st_name, old);
        if (address != old)
            store(image, word, address);
    }
}

void arcprof_dynamic_rebind(const struct arcprof_image *image, arcprof_rebinder *rebind)
{
    rebind_table(image, DT_REL, DT_RELSZ, false, rebind);
    rebind_table(image, DT_RELA, DT_RELASZ, true, rebind);
    rebind_table(image, DT_JMPREL, DT_PLTRELSZ, value_of(image, DT_PLTREL) == DT_RELA, rebind);
}
