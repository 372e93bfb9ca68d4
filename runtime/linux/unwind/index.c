#include "runtime/linux/unwind/index.h"

#include "runtime/linux/os/heap_sort.h"

/* 32-bit offsets from the start of .eh_frame_hdr: the only kind of index that linkers write. */
#define INDEX_ENCODING 0x3b

void arcprof_index_from_header(struct arcprof_unwind_table *table, uintptr_t header, size_t size)
{
    struct arcprof_memory memory = {0};
    struct arcprof_reader whole = arcprof_reader_at(&memory, header);
    struct arcprof_reader reader = arcprof_read_part(&whole, size);
    uint8_t version = arcprof_read_byte(&reader);
    uint8_t section_encoding = arcprof_read_byte(&reader);
    uint8_t count_encoding = arcprof_read_byte(&reader);
    uint8_t index_encoding = arcprof_read_byte(&reader);
    arcprof_read_pointer(&reader, section_encoding);
    size_t count = arcprof_read_pointer(&reader, count_encoding);
    if (version == 1 && index_encoding == INDEX_ENCODING &&
        count <= (reader.end - reader.at) / sizeof(struct arcprof_index_entry))
        *table = (struct arcprof_unwind_table){.index = reader.at, .count = count, .base = header};
}

static bool starts_earlier(const void *left, const void *right)
{
    const struct arcprof_index_entry *a = left, *b = right;
    return a->function < b->function;
}

void arcprof_index_build(struct arcprof_unwind_table *table, uintptr_t start, size_t size,
                         struct arcprof_index_entry *entries)
{
    struct arcprof_memory memory = {0};
    struct arcprof_reader whole = arcprof_reader_at(&memory, start);
    struct arcprof_reader section = arcprof_read_part(&whole, size);
    size_t count = 0;
    while (section.at < section.end) {
        int32_t offset = (int32_t)(section.at - start);
        struct arcprof_fde fde;
        if (arcprof_fde_parse(arcprof_next_record(&section), &fde) && fde.size != 0)
            entries[count++] = (struct arcprof_index_entry){(int32_t)(fde.start - start), offset};
    }
    arcprof_heap_sort(entries, count, sizeof *entries, starts_earlier);
    *table =
        (struct arcprof_unwind_table){.index = (uintptr_t)entries, .count = count, .base = start};
}
