#include "analyzer/symbols/address_order.h"
#include "analyzer/symbols/debug_info.h"
#include "analyzer/symbols/image_private.h"

#include <link.h>
#include <sys/auxv.h>

static void read_elf_symbols(struct image *image)
{
    struct image_private *private = image->private;
    const struct elf_file *file = private->file;
    GElf_Shdr header;
    if (!elf_file_section(file, ".debug_info", &header))
    private->debug_file = debug_file_find(file, private->options.debug_directory,
                                          private->options.sysroot, private->notices);
    image->is_system_library = private->options.is_library && private->debug_file &&
                               strstr(private->debug_file->path, SYSTEM_DEBUG_DIRECTORY);
    /* The debug file comes first: `strip -x` leaves a table with the globals alone. */
    if (private->debug_file &&
        elf_read_code_symbols(private->debug_file, SHT_SYMTAB, file, &private->object))
        return;
    if (elf_read_code_symbols(file, SHT_SYMTAB, file, &private->object))
        return;
    elf_read_code_symbols(file, SHT_DYNSYM, file, &private->object);
    if (!private->debug_file)
    private->debug_file = elf_file_mini_debug_info(file);
    image->stripped =
        !private->debug_file ||
        !elf_read_code_symbols(private->debug_file, SHT_SYMTAB, file, &private->object);
}

static bool read_object(struct image *image, GError **error)
{
    struct image_private *private = image->private;
    struct gmon_cursor bytes = private->file->bytes;
    if (elf_kind(private->file->elf) == ELF_K_ELF) {
        if (!elf_file_read_layout(private->file, &private->object, error))
            return false;
        read_elf_symbols(image);
        return true;
    }
    bool is_coff = object_is_coff(&bytes);
    if (!is_coff && !object_is_lout(&bytes))
        return gmon_fail(error, GMON_ERROR_FORMAT,
                         "%s: not an executable (ELF, PE, COFF and l.out are known)", image->path);
    if (!(is_coff ? object_read_coff : object_read_lout)(&private->object, &bytes, error))
        return false;
    image->stripped = private->object.symbols->len == 0;
    GBytes *dwarf = private->object.dwarf_elf;
    if (dwarf) {
        size_t size;
        void *memory = g_bytes_unref_to_data(dwarf, &size);
        private->object.dwarf_elf = NULL;
        private->debug_file = elf_file_adopt(image->path, memory, size);
    }
    return true;
}

static bool read_image(struct image *image, GError **error)
{
    struct object *object = &image->private->object;
    if (!read_object(image, error))
        return false;
    const char *listing = image->private->options.symbol_listing;
    if (listing) {
        g_array_set_size(object->symbols, 0);
        image->stripped = false;
        if (!listing_read(object, listing, error))
            return false;
    }
    address_sort(object->code);
    image->kind = object->kind;
    image->target = object->target;
    image->machine = object->machine;
    image->code = &g_array_index(object->code, struct code_range, 0);
    image->code_count = object->code->len;
    symbol_table_build(image);
    return true;
}

static struct image *image_new(struct elf_file *file, const struct image_options *options,
                               GPtrArray *notices, GError **error)
{
    if (!file)
        return NULL;
    struct image *image = g_new0(struct image, 1);
    image->path = file->path;
    image->build_id = file->build_id;
    image->private = g_new(struct image_private, 1);
    *image->private = (struct image_private){
        .options = *options,
        .notices = notices,
        .file = file,
        .object.symbols = g_array_new(false, false, sizeof(struct object_symbol)),
        .object.code = g_array_sized_new(false, false, sizeof(struct code_range), 1),
        .object.strings = g_string_chunk_new(1 << 14),
        .symbols = g_array_sized_new(false, false, sizeof(struct symbol), 1),
    };
    if (!read_image(image, error))
        g_clear_pointer(&image, image_close);
    return image;
}

struct image *image_open(const char *path, const struct image_options *options, GPtrArray *notices,
                         GError **error)
{
    return image_new(elf_file_open(path, error), options, notices, error);
}

struct image *image_open_vdso(const struct image_options *options, GPtrArray *notices)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return NULL;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return image_new(elf_file_adopt("vdso", g_memdup2(header, size), size), options, notices, NULL);
}

void image_close(struct image *image)
{
    if (!image)
        return;
    struct image_private *private = image->private;
    tail_calls_free(private->tail_calls);
    debug_info_free(private->debug_info);
    g_array_unref(private->symbols);
    g_free(private->buckets.firsts);
    g_array_unref(private->object.symbols);
    g_array_unref(private->object.code);
    g_string_chunk_free(private->object.strings);
    g_bytes_unref(private->object.dwarf_elf);
    elf_file_close(private->debug_file);
    elf_file_close(private->file);
    g_free(private);
    g_free(image);
}

void image_add_implied_symbols(struct image *image)
{
    if (image->kind != GMON_EXECUTABLE_ELF || image->private->options.symbol_listing)
        return;
    guint before = image->private->object.symbols->len;
    plt_add_stubs(image);
    if (image->stripped)
        ifunc_add_variants(image);
    if (image->private->object.symbols->len > before)
        symbol_table_build(image);
}

const struct code_range *image_code_at(const struct image *image, uint64_t address)
{
    uint32_t rank = address_rank(image->private->object.code, address);
    return rank && address < image->code[rank - 1].end ? &image->code[rank - 1] : NULL;
}

const uint8_t *image_code_bytes(const struct image *image, uint64_t address, uint64_t size)
{
    const struct code_range *code = image_code_at(image, address);
    if (!code || !code->bytes || size > code->end - address)
        return NULL;
    return code->bytes + (address - code->start);
}

const struct object_symbol *image_find_symbol(const struct image *image, const char *name)
{
    GArray *symbols = image->private->object.symbols;
    for (guint i = 0; i < symbols->len; i++)
        if (strcmp(g_array_index(symbols, struct object_symbol, i).name, name) == 0)
            return &g_array_index(symbols, struct object_symbol, i);
    return NULL;
}

bool image_mentions(const struct image *image, const char *name)
{
    struct elf_symbols dynamic = elf_file_symbols(image->private->file, SHT_DYNSYM);
    GElf_Sym entry;
    for (size_t i = 1; i < dynamic.count; i++)
        if (strcmp(elf_symbols_get(&dynamic, i, &entry), name) == 0)
            return true;
    return image_find_symbol(image, name) != NULL;
}
