#include "runtime/linux/unwind/eh_frame.h"

#define MAX_AUGMENTATION 8

/* What a CIE says about the layout of its FDEs. */
struct fde_layout {
    uint8_t encoding;
    bool has_augmentation;
};

struct arcprof_reader arcprof_next_record(struct arcprof_reader *section)
{
    uint64_t size = arcprof_read_uint(section, 4);
    if (size == UINT32_MAX)
        size = arcprof_read_uint(section, 8);
    return arcprof_read_part(section, size);
}

/* Each letter announces a field of `data`. Only the encoding of addresses matters here. */
static bool read_augmentation(struct arcprof_reader letters, struct arcprof_reader data,
                              struct fde_layout *layout)
{
    for (uint8_t letter; (letter = arcprof_read_byte(&letters)) != 0;) {
        if (letter == 'R')
            layout->encoding = arcprof_read_byte(&data);
        else if (letter == 'L')
            arcprof_read_byte(&data);
        else if (letter == 'P')
            arcprof_read_pointer(&data, arcprof_read_byte(&data));
    }
    return !data.failed;
}

static bool parse_cie(struct arcprof_reader cie, struct arcprof_fde *fde, struct fde_layout *layout)
{
    uint64_t id = arcprof_read_uint(&cie, 4);
    uint8_t version = arcprof_read_byte(&cie);
    if (id != 0 || (version != 1 && version != 3))
        return false;

    uint8_t first_letter = arcprof_read_byte(&cie);
    struct arcprof_reader letters = cie;
    layout->has_augmentation = first_letter == 'z';
    if (first_letter != 0 && !layout->has_augmentation)
        return false;
    while (layout->has_augmentation && arcprof_read_byte(&cie) != 0)
        if (cie.at - letters.at > MAX_AUGMENTATION)
            return false;

    fde->code_factor = arcprof_read_uleb(&cie);
    fde->data_factor = (uint64_t)arcprof_read_sleb(&cie);
    fde->return_column = version == 1 ? arcprof_read_byte(&cie) : arcprof_read_uleb(&cie);
    if (layout->has_augmentation &&
        !read_augmentation(letters, arcprof_read_part(&cie, arcprof_read_uleb(&cie)), layout))
        return false;
    fde->common_program = cie;
    return !cie.failed;
}

bool arcprof_fde_parse(struct arcprof_reader record, struct arcprof_fde *fde)
{
    uintptr_t address = record.at;
    uintptr_t distance = (uintptr_t)arcprof_read_uint(&record, 4);
    struct arcprof_reader at_cie = arcprof_reader_at(record.memory, address - distance);
    struct fde_layout layout = {0};
    if (distance == 0 || !parse_cie(arcprof_next_record(&at_cie), fde, &layout))
        return false;

    fde->start = arcprof_read_pointer(&record, layout.encoding);
    fde->size = arcprof_read_pointer(&record, layout.encoding & 0x0f);
    if (layout.has_augmentation)
        arcprof_read_part(&record, arcprof_read_uleb(&record));
    fde->program = record;
    return !record.failed;
}

static uintptr_t read_index(const struct arcprof_unwind_table *table, struct arcprof_memory *memory,
                            size_t entry, size_t field)
{
    uintptr_t address = table->index + entry * sizeof(struct arcprof_index_entry) + field;
    struct arcprof_reader reader = arcprof_reader_at(memory, address);
    return table->base + (uintptr_t)(int32_t)arcprof_read_uint(&reader, 4);
}

bool arcprof_fde_find(const struct arcprof_unwind_table *table, struct arcprof_memory *memory,
                      uintptr_t address, struct arcprof_fde *fde)
{
    size_t low = 0;
    for (size_t high = table->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (read_index(table, memory, middle, offsetof(struct arcprof_index_entry, function)) <=
            address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return false;
    struct arcprof_reader section = arcprof_reader_at(
        memory, read_index(table, memory, low - 1, offsetof(struct arcprof_index_entry, fde)));
    return arcprof_fde_parse(arcprof_next_record(&section), fde) &&
           address - fde->start < fde->size;
}
