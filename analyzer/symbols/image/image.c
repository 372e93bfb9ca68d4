#include "analyzer/symbols/address_order.h"
#include "analyzer/symbols/dwarf/debug_info.h"
#include "analyzer/symbols/image/image_private.h"

#include <link.h>
#include <sys/auxv.h>

static void read_elf_symbols(struct image *image)
{
    struct image_private *internal = image->internal;
    const struct elf_file *file = internal->file;
    GElf_Shdr header;
    if (!elf_file_section(file, ".debug_info", &header))
        internal->debug_file = debug_file_find(file, internal->options.debug_directory,
                                               internal->options.sysroot, internal->notices);
    /* The debug file comes first: `strip -x` leaves a table with the globals alone. */
    if (internal->debug_file &&
        elf_read_code_symbols(internal->debug_file, SHT_SYMTAB, file, &internal->object))
        return;
    if (elf_read_code_symbols(file, SHT_SYMTAB, file, &internal->object))
        return;
    elf_read_code_symbols(file, SHT_DYNSYM, file, &internal->object);
    if (!internal->debug_file)
        internal->debug_file = elf_file_mini_debug_info(file);
    image->stripped =
        !internal->debug_file ||
        !elf_read_code_symbols(internal->debug_file, SHT_SYMTAB, file, &internal->object);
}

static bool read_object(struct image *image, GError **error)
{
    struct image_private *internal = image->internal;
    struct gmon_cursor bytes = internal->file->bytes;
    if (elf_kind(internal->file->elf) == ELF_K_ELF) {
        if (!elf_file_read_layout(internal->file, &internal->object, error))
            return false;
        read_elf_symbols(image);
        return true;
    }
    bool is_coff = object_is_coff(&bytes);
    if (!is_coff && !object_is_lout(&bytes))
        return gmon_fail(error, GMON_ERROR_FORMAT,
                         "%s: not an executable (ELF, PE, COFF and l.out are known)", image->path);
    if (!(is_coff ? object_read_coff : object_read_lout)(&internal->object, &bytes, error))
        return false;
    image->stripped = internal->object.symbols->len == 0;
    GBytes *dwarf = internal->object.dwarf_elf;
    if (dwarf) {
        size_t size;
        void *memory = g_bytes_unref_to_data(dwarf, &size);
        internal->object.dwarf_elf = NULL;
        internal->debug_file = elf_file_adopt(image->path, memory, size);
    }
    return true;
}

static bool read_image(struct image *image, GError **error)
{
    struct object *object = &image->internal->object;
    if (!read_object(image, error))
        return false;
    const char *listing = image->internal->options.symbol_listing;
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

static struct image *unread_image(struct elf_file *file, const struct image_options *options,
                                  GPtrArray *notices)
{
    struct image *image = g_new0(struct image, 1);
    image->path = file->path;
    image->build_id = file->build_id;
    image->internal = g_new(struct image_private, 1);
    *image->internal = (struct image_private){
        .options = *options,
        .notices = notices,
        .file = file,
        .object.symbols = g_array_new(false, false, sizeof(struct object_symbol)),
        .object.code = g_array_sized_new(false, false, sizeof(struct code_range), 1),
        .object.strings = g_string_chunk_new(1 << 14),
        .symbols = g_array_sized_new(false, false, sizeof(struct symbol), 1),
    };
    return image;
}

static struct image *image_new(struct elf_file *file, const struct image_options *options,
                               GPtrArray *notices, GError **error)
{
    struct image *image = file ? unread_image(file, options, notices) : NULL;
    if (image && !read_image(image, error))
        g_clear_pointer(&image, image_close);
    return image;
}

struct image *image_stand_in(const char *path)
{
    return unread_image(elf_file_stand_in(path), &(struct image_options){0}, NULL);
}

struct image *image_open(const char *path, const struct image_options *options, GPtrArray *notices,
                         GError **error)
{
    return image_new(elf_file_open(path, error), options, notices, error);
}

/* Of `clock_gettime` and `__vdso_clock_gettime`, the first is also a function of the C library. */
static void drop_plain_names(struct image *image)
{
    GArray *symbols = image->internal->object.symbols;
    for (guint i = symbols->len; i-- > 0;)
        if (g_array_index(symbols, struct object_symbol, i).name[0] != '_')
            g_array_remove_index(symbols, i);
    symbol_table_build(image);
}

struct image *image_open_vdso(const struct image_options *options, GPtrArray *notices)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return NULL;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    struct image *image =
        image_new(elf_file_adopt("vdso", g_memdup2(header, size), size), options, notices, NULL);
    if (image)
        drop_plain_names(image);
    return image;
}

void image_close(struct image *image)
{
    if (!image)
        return;
    struct image_private *internal = image->internal;
    tail_calls_free(internal->tail_calls);
    debug_info_free(internal->debug_info);
    g_array_unref(internal->symbols);
    g_clear_pointer(&internal->pieces, g_array_unref);
    g_free(internal->buckets.firsts);
    g_array_unref(internal->object.symbols);
    g_array_unref(internal->object.code);
    g_string_chunk_free(internal->object.strings);
    g_bytes_unref(internal->object.dwarf_elf);
    elf_file_close(internal->debug_file);
    elf_file_close(internal->file);
    g_free(internal);
    g_free(image);
}

void image_add_implied_symbols(struct image *image)
{
    if (image->kind != GMON_EXECUTABLE_ELF || image->internal->options.symbol_listing)
        return;
    guint before = image->internal->object.symbols->len;
    plt_add_stubs(image);
    if (image->stripped)
        ifunc_add_variants(image);
    if (image->internal->object.symbols->len > before)
        symbol_table_build(image);
}

const struct code_range *image_code_at(const struct image *image, uint64_t address)
{
    uint32_t rank = address_rank(image->internal->object.code, address);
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
    GArray *symbols = image->internal->object.symbols;
    for (guint i = 0; i < symbols->len; i++)
        if (strcmp(g_array_index(symbols, struct object_symbol, i).name, name) == 0)
            return &g_array_index(symbols, struct object_symbol, i);
    return NULL;
}

bool image_mentions(const struct image *image, const char *name)
{
    struct elf_symbols dynamic = elf_file_symbols(image->internal->file, SHT_DYNSYM);
    GElf_Sym entry;
    for (size_t i = 1; i < dynamic.count; i++)
        if (strcmp(elf_symbols_get(&dynamic, i, &entry), name) == 0)
            return true;
    return image_find_symbol(image, name) != NULL;
}
