/* Opens an image: reads its file, gathers symbols from every source, and builds its table. */
#include "analyzer/base/address_order.h"
#include "analyzer/base/base_name.h"
#include "analyzer/symbols/coff/coff.h"
#include "analyzer/symbols/elf/elf_symbols.h"
#include "analyzer/symbols/elf/ifunc.h"
#include "analyzer/symbols/elf/plt.h"
#include "analyzer/symbols/image/image_private.h"
#include "analyzer/symbols/text/listing.h"
#include "analyzer/symbols/text/perf_map.h"

#include <link.h>
#include <sys/auxv.h>

/* A gap between two functions that is at least this wide is more than the usual padding. */
enum { SUSPECT_GAP = 64 };

static void read_elf_symbols(struct image *image)
{
    struct image_private *internal = image->internal;
    const struct elf_file *file = internal->file;
    GElf_Shdr header;
    struct debug_search search = image_debug_search(image);
    if (!elf_file_section(file, ".debug_info", &header))
        internal->debug_file = debug_file_find(file, &search);
    /* The debug file comes first, because `strip -x` leaves a table with only the globals. */
    if (internal->debug_file &&
        elf_read_code_symbols(internal->debug_file, SHT_SYMTAB, file, &internal->object))
        return;
    if (elf_read_code_symbols(file, SHT_SYMTAB, file, &internal->object))
        return;
    /* MiniDebugInfo leaves out the symbols that the dynamic table has. */
    elf_read_code_symbols(file, SHT_DYNSYM, file, &internal->object);
    if (!internal->debug_file)
        internal->debug_file = elf_file_mini_debug_info(file);
    image->stripped =
        !internal->debug_file ||
        !elf_read_code_symbols(internal->debug_file, SHT_SYMTAB, file, &internal->object);
}

static bool is_mach_o(const struct gmon_cursor *file)
{
    enum { FIRST_JAVA_VERSION = 45 };
    if (file->size < 8)
        return false;
    uint64_t big = gmon_load_uint(file->data, 4, true) | 1;
    uint64_t little = gmon_load_uint(file->data, 4, false) | 1;
    /* A universal file starts like a Java class, but has a small count in place of the version. */
    return big == 0xfeedfacf || little == 0xfeedfacf ||
           (big == 0xcafebabf && gmon_load_uint(file->data + 4, 4, true) < FIRST_JAVA_VERSION);
}

static bool read_other_format(struct image *image, GError **error)
{
    struct image_private *internal = image->internal;
    struct gmon_cursor bytes = internal->file->bytes;
    if (is_mach_o(&bytes))
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s: this is a Mach-O file, for macOS or iOS, and that format is not "
                         "supported; ELF, PE, COFF and l.out are",
                         image->path);
    bool is_coff = coff_is_file(&bytes);
    if (!is_coff && !lout_is_file(&bytes))
        return gmon_fail(error, GMON_ERROR_FORMAT,
                         "%s: not an executable (ELF, PE, COFF and l.out are known)", image->path);
    GBytes *dwarf = NULL;
    if (!(is_coff ? coff_read(&internal->object, &bytes, &dwarf, error)
                  : lout_read(&internal->object, &bytes, error)))
        return false;
    address_sort(internal->object.code);
    image->stripped = internal->object.symbols->len == 0;
    if (dwarf) {
        size_t size;
        void *memory = g_bytes_unref_to_data(dwarf, &size);
        internal->debug_file = elf_file_adopt(image->path, memory, size);
    }
    return true;
}

static bool read_object(struct image *image, GError **error)
{
    struct image_private *internal = image->internal;
    if (elf_kind(internal->file->elf) != ELF_K_ELF)
        return read_other_format(image, error);
    if (!elf_file_read_layout(internal->file, &internal->object, error))
        return false;
    image->has_interpreter = elf_file_section(internal->file, ".interp", &(GElf_Shdr){0}) != NULL;
    read_elf_symbols(image);
    return true;
}

static bool in_same_unit(void *context, uint64_t first, uint64_t second)
{
    struct image *image = context;
    /* Unpacking a system library's DWARF would take longer than the whole report. */
    const struct elf_file *debug_file = image->internal->debug_file;
    if (debug_file && strstr(debug_file->path, SYSTEM_DEBUG_DIRECTORY))
        return true;
    struct debug_info *info = image_debug_info(image);
    return debug_unit_at(info, first) == debug_unit_at(info, second);
}

/* Builds the table from the object's symbols, and brings the public fields up to date. */
static void build_table(struct image *image)
{
    struct image_private *internal = image->internal;
    struct object *object = &internal->object;
    struct symbol_table_options options = {
        .source = internal->source,
        .no_static = internal->options.no_static,
        .functions_only = internal->options.functions_only,
        .module_name = internal->module_name,
        .comparer = {in_same_unit, image},
    };
    symbol_table_build(&internal->table, object, &options);
    image->kind = object->kind;
    image->target = object->target;
    image->machine = object->machine;
    image->code = &g_array_index(object->code, struct code_range, 0);
    image->code_count = object->code->len;
    image->symbols = symbol_table_get(&internal->table, 0);
    image->symbol_count = internal->table.symbols->len;
}

/* The unwind entry for a signal's return code starts one byte before its symbol. */
static bool has_symbol(const struct image *image, struct address_range function)
{
    const struct symbol *symbol =
        symbol_table_unmerged_at(&image->internal->table, function.end - 1);
    return symbol && symbol->address - function.start <= 1;
}

/* Returns whether it added any. The table drops those that start inside a function of known size.
 */
static bool add_unnamed_functions(struct image *image)
{
    const GArray *ranges = image_function_ranges(image);
    GArray *symbols = image->internal->object.symbols;
    guint count = symbols->len;
    g_array_set_size(symbols, count + ranges->len);
    guint before = count;
    for (guint i = 0; i < ranges->len; i++) {
        struct address_range range = g_array_index(ranges, struct address_range, i);
        if (image->symbol_count && has_symbol(image, range))
            continue;
        g_array_index(symbols, struct object_symbol, count++) = (struct object_symbol){
            .name = "",
            .address = range.start,
            .size = range.end - range.start,
            .kind = SYMBOL_UNNAMED,
            .is_function = true,
        };
    }
    g_array_set_size(symbols, count);
    return count > before;
}

/* True if the table shows signs that the file, or a part of it, went through `strip -x`. Testing
 * this is much quicker than reading the unwind table. */
static bool may_lack_functions(const struct image *image)
{
    GArray *table = image->internal->table.unmerged;
    const struct symbol *symbols = &g_array_index(table, struct symbol, 0);
    bool has_static = false;
    for (guint i = 0; i < table->len; i++) {
        has_static |= symbols[i].is_static && symbols[i].is_function;
        uint64_t end = symbols[i].end,
                 next = i + 1 < table->len ? symbols[i + 1].address : UINT64_MAX;
        const struct code_range *code =
            next - end >= SUSPECT_GAP ? image_code_at(image, end) : NULL;
        if (code && code->start < end && code->end - end >= SUSPECT_GAP)
            return true;
    }
    return !has_static;
}

/* Returns whether it added any. */
static bool add_implied_symbols(struct image *image)
{
    struct image_private *internal = image->internal;
    if (internal->object.kind != GMON_EXECUTABLE_ELF || internal->source != SYMBOLS_FROM_FILE)
        return false;
    guint before = internal->object.symbols->len;
    plt_add_stubs(internal->file, &internal->object);
    if (image->stripped)
        ifunc_add_variants(internal->file, image_function_ranges(image), &internal->object);
    return internal->object.symbols->len > before;
}

void image_add_implied_symbols(struct image *image)
{
    if (add_implied_symbols(image))
        build_table(image);
}

static void finish_symbols(struct image *image, const struct image_request *request)
{
    if (request->with_implied_symbols)
        add_implied_symbols(image);
    if (image->stripped)
        add_unnamed_functions(image);
    build_table(image);
    if (!image->stripped && image->internal->source == SYMBOLS_FROM_FILE &&
        may_lack_functions(image) && add_unnamed_functions(image))
        build_table(image);
}

static bool read_listing(struct image *image, GError **error)
{
    struct image_private *internal = image->internal;
    g_array_set_size(internal->object.symbols, 0);
    image->stripped = false;
    internal->source = SYMBOLS_FROM_LISTING;
    return listing_read(&internal->object, internal->options.symbol_listing, error);
}

/* Takes over `file`, and reads nothing from it yet. */
static struct image *image_new(struct elf_file *file, const struct image_request *request)
{
    struct image *image = g_new0(struct image, 1);
    image->path = file->path;
    image->build_id = file->build_id;
    struct image_private *internal = image->internal = g_new0(struct image_private, 1);
    internal->options = *request->options;
    internal->notices = request->notices;
    internal->file = file;
    object_init(&internal->object);
    symbol_table_init(&internal->table);
    internal->module_name = g_string_chunk_insert(internal->object.strings, request->module_name);
    return image;
}

void image_close(struct image *image)
{
    if (!image)
        return;
    struct image_private *internal = image->internal;
    if (internal->tail_calls)
        internal->free_tail_calls(internal->tail_calls);
    debug_info_free(internal->debug_info);
    g_clear_pointer(&internal->function_ranges, g_array_unref);
    g_free(internal->code_id);
    symbol_table_clear(&internal->table);
    object_clear(&internal->object);
    elf_file_close(internal->debug_file);
    elf_file_close(internal->file);
    g_free(internal);
    g_free(image);
}

struct image *image_read(struct elf_file *file, const struct image_request *request, GError **error)
{
    if (!file)
        return NULL;
    struct image *image = image_new(file, request);
    if (read_object(image, error) &&
        (!request->options->symbol_listing || read_listing(image, error)))
        finish_symbols(image, request);
    else
        g_clear_pointer(&image, image_close);
    return image;
}

struct image *image_open(const char *path, const struct image_options *options, GPtrArray *notices,
                         GError **error)
{
    struct image_request request = {options, notices, base_name(path), false};
    return image_read(elf_file_open(path, error), &request, error);
}

struct image *image_stand_in(const char *path)
{
    struct image_request request = {.options = &(struct image_options){0}, .module_name = ""};
    return image_new(elf_file_stand_in(path), &request);
}

/* The vDSO has both `clock_gettime` and `__vdso_clock_gettime`. Only the second name is kept,
 * because the C library has a function with the first. */
static void drop_plain_names(GArray *symbols)
{
    for (guint i = symbols->len; i-- > 0;)
        if (g_array_index(symbols, struct object_symbol, i).name[0] != '_')
            g_array_remove_index(symbols, i);
}

struct image *image_read_vdso(const struct image_request *request)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    size_t size = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
    struct elf_file *file = header ? elf_file_adopt("vdso", g_memdup2(header, size), size) : NULL;
    if (!file)
        return NULL;
    struct image *image = image_new(file, request);
    if (!read_object(image, NULL)) {
        image_close(image);
        return NULL;
    }
    drop_plain_names(image->internal->object.symbols);
    finish_symbols(image, request);
    return image;
}

struct image *image_read_perf_map(const char *path, const char *text, size_t size)
{
    struct image *image = image_stand_in(path);
    image->internal->source = SYMBOLS_FROM_JIT;
    perf_map_read(&image->internal->object, text, size);
    build_table(image);
    return image;
}
