#include "analyzer/symbols/dwarf/debug_info.h"

#include "analyzer/symbols/address_order.h"
#include "analyzer/symbols/dwarf/debug_functions.h"
#include "analyzer/symbols/image/image_private.h"

#include <dwarf.h>

struct unit_range {
    uint64_t start, end;
    struct debug_unit *unit;
};

struct debug_info {
    Dwarf *dwarf; /* NULL if the image has none */
    struct line_sections sections;
    GHashTable *units; /* Dwarf_CU -> struct debug_unit */
    GArray *ranges;    /* struct unit_range; Clang writes no .debug_aranges */
};

static void free_unit(void *data)
{
    struct debug_unit *unit = data;
    line_table_free(unit->lines);
    unit_functions_free(unit->functions);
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

bool debug_range_is_live(const struct image *image, uint64_t start, uint64_t end)
{
    if (start >= end || !image_code_at(image, start))
        return false;
    if (start > 1) /* in a range list, where 0 would end the list, the linker writes 1 */
        return true;
    uint32_t first = image_symbol_at(image, start), last = image_symbol_at(image, end - 1);
    return first != GMON_NONE && image->symbols[first].is_function && last != GMON_NONE &&
           image->symbols[last].end == end;
}

static void index_units(struct image *image, struct debug_info *info)
{
    Dwarf_Die die;
    for (Dwarf_CU *handle = NULL;
         dwarf_get_units(info->dwarf, handle, &handle, NULL, NULL, &die, NULL) == 0;) {
        Dwarf_Addr base, start, end;
        for (ptrdiff_t next = 0;
             die.addr && (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
            if (!debug_range_is_live(image, start, end))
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

/* libdw has unpacked the sections that it could. */
static struct gmon_cursor section_bytes(struct image *image, const struct elf_file *file,
                                        const char *name)
{
    g_autofree char *old_name = g_strconcat(".z", name + 1, NULL);
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(file, name, &header);
    if (!section)
        section = elf_file_section(file, old_name, &header);
    if (section && header.sh_flags & SHF_COMPRESSED) {
        gmon_notice(image->internal->notices,
                    "%s: this libelf cannot unpack its debug information; run "
                    "'objcopy --decompress-debug-sections' on it to get source lines",
                    file->path);
        section = NULL;
    }
    Elf_Data *data = elf_getdata(section, NULL);
    return (struct gmon_cursor){file->path, data ? data->d_buf : NULL, data ? data->d_size : 0, 0,
                                image->target.big_endian};
}

static struct debug_info *debug_info_new(struct image *image)
{
    struct debug_info *info = g_new0(struct debug_info, 1);
    info->units = g_hash_table_new_full(NULL, NULL, NULL, free_unit);
    info->ranges = g_array_sized_new(false, false, sizeof(struct unit_range), 1);
    const struct elf_file *file =
        image->internal->debug_file ? image->internal->debug_file : image->internal->file;
    info->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    info->sections = (struct line_sections){
        .lines = section_bytes(image, file, ".debug_line"),
        .line_strings = section_bytes(image, file, ".debug_line_str"),
        .strings = section_bytes(image, file, ".debug_str"),
    };
    section_bytes(image, file, ".debug_info");
    if (info->dwarf)
        index_units(image, info);
    return info;
}

void debug_info_free(struct debug_info *info)
{
    if (!info)
        return;
    g_array_unref(info->ranges);
    g_hash_table_unref(info->units);
    dwarf_end(info->dwarf);
    g_free(info);
}

struct debug_unit *debug_unit_at(struct image *image, uint64_t address)
{
    if (!image->internal->debug_info)
        image->internal->debug_info = debug_info_new(image);
    GArray *ranges = image->internal->debug_info->ranges;
    uint32_t rank = address_rank(ranges, address);
    const struct unit_range *range =
        rank ? &g_array_index(ranges, struct unit_range, rank - 1) : NULL;
    return range && address < range->end ? range->unit : NULL;
}

Dwarf_Die *debug_unit_entries(struct image *image, struct debug_unit *unit)
{
    if (unit->entries.addr)
        return &unit->entries;
    uint8_t type = 0;
    dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &unit->entries, NULL, NULL, NULL);
    if (type == DW_UT_skeleton && !unit->entries.addr)
        gmon_notice(image->internal->notices,
                    "%s: some .dwo files were not found; inlined functions and tail calls in "
                    "their code are not shown",
                    image->path);
    if (type != DW_UT_skeleton || !unit->entries.addr)
        unit->entries = unit->die;
    return &unit->entries;
}

static const char *string_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

struct line_table *debug_unit_lines(struct image *image, struct debug_unit *unit)
{
    if (unit->lines)
        return unit->lines;
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    if (dwarf_formudata(dwarf_attr(&unit->die, DW_AT_stmt_list, &attribute), &offset) != 0)
        offset = UINT64_MAX;
    const char *directory = string_attribute(&unit->die, DW_AT_comp_dir);
    unit->lines = line_table_read(image, &image->internal->debug_info->sections, offset, directory);
    return unit->lines;
}

struct source_position debug_die_position(struct image *image, struct debug_unit *unit,
                                          Dwarf_Die *die, unsigned file_attribute,
                                          unsigned line_attribute)
{
    struct debug_info *info = image->internal->debug_info;
    Dwarf_Attribute attribute;
    Dwarf_Word file, line = 0;
    dwarf_formudata(dwarf_attr_integrate(die, line_attribute, &attribute), &line);
    if (dwarf_formudata(dwarf_attr_integrate(die, file_attribute, &attribute), &file) != 0)
        return (struct source_position){0};
    /* File numbers belong to the unit that holds the attribute; a split unit uses its skeleton's.
     */
    if (dwarf_cu_getdwarf(attribute.cu) == info->dwarf)
        unit = unit_of(info, attribute.cu);
    else if (attribute.cu != debug_unit_entries(image, unit)->cu)
        return (struct source_position){0};
    return (struct source_position){line_table_file(debug_unit_lines(image, unit), file),
                                    (uint32_t)line};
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
