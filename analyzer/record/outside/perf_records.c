#include "analyzer/record/outside/perf_records.h"

/* Every record but a sample ends with the ids of a thread, a time and an event's id. */
enum { TRAILER_WORDS = 3 };

/* Every field is a whole number of words. A read past the end gives zeros and sets `failed`. */
struct fields {
    const uint64_t *next;
    size_t left;
    bool failed;
};

static const uint64_t *take(struct fields *fields, uint64_t count)
{
    fields->failed |= count > fields->left;
    if (fields->failed)
        return NULL;
    fields->left -= count;
    fields->next += count;
    return fields->next - count;
}

static uint64_t take_word(struct fields *fields)
{
    const uint64_t *word = take(fields, 1);
    return word ? *word : 0;
}

static void take_ids(struct fields *fields, pid_t *first, pid_t *second)
{
    pid_t ids[2];
    memcpy(ids, &(uint64_t){take_word(fields)}, sizeof ids);
    *first = ids[0];
    *second = ids[1];
}

static const char *take_name(struct fields *fields)
{
    size_t count = fields->left > TRAILER_WORDS ? fields->left - TRAILER_WORDS : 0;
    const char *name = (const char *)take(fields, count);
    fields->failed |= !name || !memchr(name, '\0', count * sizeof(uint64_t));
    return name;
}

static void take_chain(struct fields *fields, struct perf_record *record)
{
    uint64_t length = take_word(fields);
    const uint64_t *chain = take(fields, length);
    if (chain && length > 0 && chain[0] == (uint64_t)PERF_CONTEXT_USER) {
        record->chain = chain + 1;
        record->chain_length = length - 1;
    }
}

static void take_registers(struct fields *fields, struct registers *registers)
{
    for (int i = 0; i < __builtin_popcountll(PERF_REGISTER_MASK); i++) {
#ifdef PERF_REGISTER_COLUMNS
        registers->by_column[((const uint8_t[]){PERF_REGISTER_COLUMNS})[i]] = take_word(fields);
#else
        registers->by_column[i] = take_word(fields);
#endif
    }
}

static bool parse_sample(struct fields *fields, struct perf_record *record)
{
    take_ids(fields, &record->pid, &record->tid);
    take_word(fields); /* the time */
    record->event_id = take_word(fields);
    take_chain(fields, record);
    uint64_t abi = take_word(fields);
    if (abi == PERF_SAMPLE_REGS_ABI_NONE)
        return false;
    record->is_native = (abi == PERF_SAMPLE_REGS_ABI_64) == (sizeof(void *) == 8);
    take_registers(fields, &record->registers);
    uint64_t room = take_word(fields) / sizeof(uint64_t);
    const uint8_t *bytes = (const uint8_t *)take(fields, room);
    uint64_t size = room > 0 ? take_word(fields) : 0;
    uint64_t sp = record->registers.by_column[ARCPROF_SP_COLUMN];
    if (sp % sizeof(void *) == 0)
        record->stack = (struct stack_copy){sp, bytes, MIN(size, room * sizeof(uint64_t))};
    return true;
}

static void parse_mapping(struct fields *fields, struct perf_record *record)
{
    take_ids(fields, &record->pid, &record->tid);
    record->mapping.start = take_word(fields);
    record->mapping.end = record->mapping.start + take_word(fields);
    record->mapping.offset = take_word(fields);
    take_word(fields); /* the device */
    record->mapping.inode = take_word(fields);
    take(fields, 2); /* the inode's generation, the permissions and the flags */
    record->name = take_name(fields);
}

static bool parse_body(struct perf_event_header header, struct fields *fields,
                       struct perf_record *record)
{
    switch (header.type) {
    case PERF_RECORD_SAMPLE:
        record->kind = PERF_SAMPLE;
        return parse_sample(fields, record);
    case PERF_RECORD_MMAP2:
        record->kind = PERF_MAPPING;
        parse_mapping(fields, record);
        return true;
    case PERF_RECORD_COMM:
        record->kind = header.misc & PERF_RECORD_MISC_COMM_EXEC ? PERF_EXEC : PERF_NAME;
        take_ids(fields, &record->pid, &record->tid);
        record->name = take_name(fields);
        return true;
    case PERF_RECORD_FORK:
        record->kind = PERF_FORK;
        take_ids(fields, &record->pid, &record->parent);
        take_ids(fields, &record->tid, &record->parent_tid);
        return true;
    case PERF_RECORD_LOST:
        record->kind = PERF_LOSS;
        take_word(fields); /* the event's id */
        record->lost_count = take_word(fields);
        return true;
    default:
        return false;
    }
}

bool perf_record_parse(const uint64_t *words, size_t size, struct perf_record *record)
{
    struct fields fields = {words, size / sizeof *words, false};
    struct perf_event_header header;
    memcpy(&header, &(uint64_t){take_word(&fields)}, sizeof header);
    *record = (struct perf_record){0};
    /* A thread that has been reaped, or that is outside our pid namespace, has no id. */
    return parse_body(header, &fields, record) && !fields.failed &&
           (record->kind == PERF_LOSS || (record->pid > 0 && record->tid > 0));
}

size_t perf_record_time_index(struct perf_event_header header)
{
    return header.type == PERF_RECORD_SAMPLE ? 2 : header.size / sizeof(uint64_t) - 2;
}
