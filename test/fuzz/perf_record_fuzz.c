/* The records of a perf ring buffer. Each input is read as a record of every type that the recorder
 * knows. A sample's stack is then walked through this process's own code. */
#include "analyzer/record/outside/perf_records.h"
#include "analyzer/record/outside/unwinder.h"

#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Random addresses would lead nowhere, so small ones are taken as offsets into our own code. */
static void point_at_code(uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (words[i] >> 16 == 1)
            words[i] = (uintptr_t)perf_record_parse + (uint16_t)words[i];
}

static void walk(const struct perf_record *record)
{
    static struct gmon_catalog catalog;
    static struct mapped_files files;
    static struct address_space space;
    static struct stack stack;
    if (!catalog.profile) {
        catalog.profile = gmon_profile_new();
        mapped_files_init(&files, &catalog);
        address_space_init(&space, &files, getpid());
        address_space_refresh(&space, 0);
    }
    unwind_sample(&space, &record->registers, record->stack, record->chain, record->chain_length,
                  &stack);
    g_assert(stack.count >= 1 && stack.count <= DEEPEST_STACK);
}

/* No address is looked up afterwards, so the name is never opened as a file. */
static void map(const struct perf_record *record)
{
    struct address_space space;
    address_space_init(&space, NULL, getpid());
    address_space_add(&space, (struct mapping){.start = 0x1000, .end = 0x9000}, "");
    address_space_add(&space, record->mapping, strlen(record->name) % 2 ? "" : "/file");
    const struct mapping *mappings = (const void *)space.mappings->data;
    for (guint i = 0; i < space.mappings->len; i++)
        g_assert(mappings[i].start < mappings[i].end &&
                 (i == 0 || mappings[i - 1].end <= mappings[i].start));
    address_space_clear(&space);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint32_t types[] = {PERF_RECORD_SAMPLE, PERF_RECORD_MMAP2, PERF_RECORD_COMM,
                                     PERF_RECORD_FORK, PERF_RECORD_LOST};
    if (size < sizeof(struct perf_event_header) || size > UINT16_MAX)
        return 0;
    g_autofree uint64_t *words = g_memdup2(data, size);
    point_at_code(words, size / sizeof *words);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        memcpy(words, &types[i], sizeof types[i]);
        struct perf_record record;
        if (!perf_record_parse(words, size, &record))
            continue;
        g_assert(!record.name || strlen(record.name) < size);
        g_assert(record.stack.size < size && record.chain_length < size);
        if (record.kind == PERF_SAMPLE)
            walk(&record);
        else if (record.kind == PERF_MAPPING)
            map(&record);
    }
    return 0;
}
