#include "analyzer/symbols/dwarf/debug_info.h"

#include "analyzer/base/address_order.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

struct unit_range {
    uint64_t start, end;
    struct debug_unit *unit;
};

struct debug_info {
    struct debug_source source;
    Dwarf *dwarf; /* NULL if the image has none */
    /* The DWARF that dwz shares among programs, if libdw did not find it by itself. */
    struct elf_file *shared_file;
    Dwarf *shared_dwarf;
    GHashTable *md5_of_path; /* made on first use */
    struct line_sections sections;
    GHashTable *units; /* Dwarf_CU -> struct debug_unit */
    GArray *ranges;    /* struct unit_range; Clang writes no .debug_aranges */
};

static void free_unit(void *data)
{
    struct debug_unit *unit = data;
    line_table_free(unit->lines);
    if (unit->functions)
        unit->free_functions(unit->functions);
    g_free(unit);
}

static struct debug_unit *unit_of(struct debug_info *info, Dwarf_CU *handle)
{
    struct debug_unit *unit = g_hash_table_lookup(info->units, handle);
    if (!unit) {
        unit = g_new0(struct debug_unit, 1);
        dwarf_cu_die(handle, &unit->die, NULL, NULL, NULL, NULL, NULL, NULL);
        g_hash_table_insert(info->units, handle, unit);
    }
    return unit;
}

bool debug_info_has_code(const struct debug_info *info, uint64_t start, uint64_t end)
{
    return debug_range_is_live(info->source.object, info->source.symbols, start, end);
}

static void index_units(struct debug_info *info)
{
    Dwarf_Die die;
    for (Dwarf_CU *handle = NULL;
         dwarf_get_units(info->dwarf, handle, &handle, NULL, NULL, &die, NULL) == 0;) {
        Dwarf_Addr base, start, end;
        for (ptrdiff_t next = 0;
             die.addr && (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
            if (!debug_info_has_code(info, start, end))
                continue;
            /* Every unit that had a copy of a C++ inline function claims the one that was kept,
             * which is the first. Sorting the reversed list puts that claim last, where it wins. */
            struct unit_range range = {start, end, unit_of(info, handle)};
            g_array_append_val(info->ranges, range);
        }
    }
    struct unit_range *ranges = &g_array_index(info->ranges, struct unit_range, 0);
    for (guint low = 0, high = info->ranges->len; low + 1 < high; low++, high--) {
        struct unit_range first = ranges[low];
        ranges[low] = ranges[high - 1];
        ranges[high - 1] = first;
    }
    address_sort(info->ranges);
}

/* Call it after dwarf_begin_elf(), which unpacks compressed sections. It gives a notice for a
 * section that is still compressed. */
static struct gmon_cursor section_bytes(const struct debug_info *info, const char *name)
{
    const struct elf_file *file = info->source.file;
    g_autofree char *old_name = g_strconcat(".z", name + 1, NULL);
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(file, name, &header);
    if (!section)
        section = elf_file_section(file, old_name, &header);
    if (section && header.sh_flags & SHF_COMPRESSED) {
        gmon_notice(info->source.search.notices,
                    "%s: this libelf cannot unpack its debug information; run "
                    "'objcopy --decompress-debug-sections' on it to get source lines",
                    file->path);
        section = NULL;
    }
    Elf_Data *data = elf_getdata(section, NULL);
    return (struct gmon_cursor){file->path, data ? data->d_buf : NULL, data ? data->d_size : 0, 0,
                                info->source.object->target.big_endian};
}

static void find_shared_dwarf(struct debug_info *info)
{
    const char *name;
    const void *id;
    ssize_t id_size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &id);
    if (id_size <= 0 || dwarf_getalt(info->dwarf))
        return;
    g_autofree char *build_id = gmon_build_id_text(id, (size_t)id_size);
    info->shared_file = debug_file_with_id(build_id, &info->source.search);
    if (info->shared_file)
        info->shared_dwarf = dwarf_begin_elf(info->shared_file->elf, DWARF_C_READ, NULL);
    if (info->shared_dwarf)
        dwarf_setalt(info->dwarf, info->shared_dwarf);
}

/* dwarf_begin_elf() unpacks every compressed section that it finds. These are large and of no use
 * here, so they are marked as empty in libelf's copy of the section headers. */
static void hide_unused_sections(const struct elf_file *file)
{
    static const char *const names[] = {".debug_loc",     ".debug_loclists", ".debug_macro",
                                        ".debug_macinfo", ".debug_pubnames", ".debug_aranges"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        GElf_Shdr header;
        Elf_Scn *section = elf_file_section(file, names[i], &header);
        if (section && header.sh_flags & SHF_COMPRESSED) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        }
    }
}

struct debug_info *debug_info_new(struct debug_source source)
{
    struct debug_info *info = g_new0(struct debug_info, 1);
    info->source = source;
    info->units = g_hash_table_new_full(NULL, NULL, NULL, free_unit);
    info->ranges = g_array_sized_new(false, false, sizeof(struct unit_range), 1);
    hide_unused_sections(source.file);
    info->dwarf = dwarf_begin_elf(source.file->elf, DWARF_C_READ, NULL);
    info->sections = (struct line_sections){
        .lines = section_bytes(info, ".debug_line"),
        .line_strings = section_bytes(info, ".debug_line_str"),
        .strings = section_bytes(info, ".debug_str"),
    };
    section_bytes(info, ".debug_info"); /* for its notice */
    if (info->dwarf) {
        find_shared_dwarf(info);
        index_units(info);
    }
    return info;
}

void debug_info_free(struct debug_info *info)
{
    if (!info)
        return;
    g_array_unref(info->ranges);
    g_hash_table_unref(info->units);
    g_clear_pointer(&info->md5_of_path, g_hash_table_unref);
    dwarf_end(info->dwarf);
    dwarf_end(info->shared_dwarf);
    elf_file_close(info->shared_file);
    g_free(info);
}

struct debug_unit *debug_unit_at(struct debug_info *info, uint64_t address)
{
    const struct unit_range *range = address_find_range(info->ranges, address);
    return range ? range->unit : NULL;
}

Dwarf_Die *debug_unit_entries(struct debug_info *info, struct debug_unit *unit)
{
    if (unit->entries.addr)
        return &unit->entries;
    uint8_t type = 0;
    dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &unit->entries, NULL, NULL, NULL);
    if (type == DW_UT_skeleton && !unit->entries.addr)
        gmon_notice(info->source.search.notices,
                    "%s: some .dwo files were not found; inlined functions and tail calls in "
                    "their code are not shown",
                    info->source.path);
    if (type != DW_UT_skeleton || !unit->entries.addr)
        unit->entries = unit->die;
    return &unit->entries;
}

static const char *string_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* The table's rows may not have been decoded yet. */
static struct line_table *unit_files(struct debug_info *info, struct debug_unit *unit)
{
    if (unit->lines)
        return unit->lines;
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    if (dwarf_formudata(dwarf_attr(&unit->die, DW_AT_stmt_list, &attribute), &offset) != 0)
        offset = UINT64_MAX;
    const char *directory = string_attribute(&unit->die, DW_AT_comp_dir);
    unit->lines = line_table_new(&info->sections, offset, directory, info->source.object->strings);
    return unit->lines;
}

struct line_table *debug_unit_lines(struct debug_info *info, struct debug_unit *unit)
{
    struct line_table *table = unit_files(info, unit);
    if (!table->rows)
        line_table_decode(table, info->source.object, info->source.symbols);
    return table;
}

static void index_checksums(struct debug_info *info)
{
    info->md5_of_path = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter units;
    g_hash_table_iter_init(&units, info->units);
    for (void *unit; g_hash_table_iter_next(&units, NULL, &unit);) {
        struct line_table *table = unit_files(info, unit);
        for (guint i = 0; i < table->files->len; i++) {
            const uint8_t *md5 = g_array_index(table->files, struct line_file, i).md5;
            const char *path = md5 ? line_table_file(table, i) : NULL;
            if (path)
                g_hash_table_insert(info->md5_of_path, (char *)path, (uint8_t *)md5);
        }
    }
}

const uint8_t *debug_info_source_md5(struct debug_info *info, const char *path)
{
    if (!info->md5_of_path)
        index_checksums(info);
    return g_hash_table_lookup(info->md5_of_path, path);
}

struct source_position debug_die_position(struct debug_info *info, struct debug_unit *unit,
                                          Dwarf_Die *die, unsigned file_attribute,
                                          unsigned line_attribute)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line = 0;
    dwarf_formudata(dwarf_attr_integrate(die, line_attribute, &attribute), &line);
    if (dwarf_formudata(dwarf_attr_integrate(die, file_attribute, &attribute), &file) != 0)
        return (struct source_position){0};
    /* A file number refers to the line table of the unit that holds the attribute. A split unit
     * uses the table of its skeleton. */
    if (dwarf_cu_getdwarf(attribute.cu) == info->dwarf)
        unit = unit_of(info, attribute.cu);
    else if (attribute.cu != debug_unit_entries(info, unit)->cu)
        return (struct source_position){0};
    return (struct source_position){line_table_file(unit_files(info, unit), file), (uint32_t)line};
}

const char *debug_die_linkage_name(Dwarf_Die *die)
{
    const char *name = string_attribute(die, DW_AT_linkage_name);
    return name ? name : string_attribute(die, DW_AT_MIPS_linkage_name);
}

const char *debug_die_name(Dwarf_Die *die)
{
    const char *name = debug_die_linkage_name(die);
    return name ? name : string_attribute(die, DW_AT_name);
}
