#include "runtime/firmware/transports/frames.h"

#include "gmon/format/console_format.h"

enum {
    KIND_AT = sizeof GMON_CONSOLE_MARKER - 1,
    CHECK_AT = KIND_AT + 2,
    NUMBERS_AT = CHECK_AT + GMON_FRAME_CHECK_DIGITS,
    MAX_SKIP_DIGITS = 2,
    WORD = sizeof(uint32_t),
};

enum pass { FIRST_HEADS, ENTRIES, LAST_HEADS, END, DONE };

typedef uint32_t __attribute__((may_alias)) arena_word;

/* A line that is too long is only counted, and the caller takes back what does not fit. */
static void arcprof_add_number(struct arcprof_line *line, uintptr_t value)
{
    bool below = value < line->base;
    uintptr_t distance = below ? line->base - value : value - line->base;
    bool relative = distance < value / 2;
    if (relative || !below)
        line->base = value;
    if (relative)
        value = 2 * distance + below;
    unsigned digit = (unsigned)(value & 15) << 1 | relative;
    for (value >>= 4;; value >>= 5) {
        if (line->size < line->limit)
            line->text[line->size] = gmon_frame_digit(digit | (value ? GMON_FRAME_MORE : 0));
        line->size++;
        if (!value)
            return;
        digit = value & 31;
    }
}

/* Adds one of the fields that start a frame. */
static void arcprof_add_field(struct arcprof_line *line, uint32_t value)
{
    arcprof_add_number(line, value);
    line->base = 0;
}

static void arcprof_begin_frame(struct arcprof_line *line, uint32_t first, uint32_t second)
{
    line->size = NUMBERS_AT;
    line->base = 0;
    arcprof_add_field(line, first);
    arcprof_add_field(line, second);
}

/* The CRC goes bit by bit, since a table would cost a KiB of flash. */
static void arcprof_end_frame(struct arcprof_line *line, enum gmon_frame_kind kind)
{
    char *text = line->text;
    for (unsigned i = 0; i < CHECK_AT; i++)
        text[i] = (GMON_CONSOLE_MARKER "  ")[i];
    text[KIND_AT] = text[NUMBERS_AT - 1] = (char)kind; /* the CRC covers it and the numbers */
    uint32_t crc = UINT32_MAX;
    for (unsigned i = NUMBERS_AT - 1; i < line->size; i++) {
        crc ^= (uint8_t)text[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (0xEDB88320 & -(crc & 1));
    }
    for (unsigned i = CHECK_AT; i < NUMBERS_AT; i++, crc >>= 6)
        text[i] = gmon_frame_digit(~crc & 63);
    text[line->size++] = '\n';
}

bool arcprof_calls_note(struct arcprof_calls *calls, struct arcprof_arc *first)
{
    arcprof_count any = 0;
    unsigned i = 0;
    calls->first = first;
    for (; i < ARCPROF_CALLS_SLOTS && first < arcprof_slots_end(); i++, first += calls->step)
        any |= calls->counts[i] = first->callee ? first->count : 0;
    calls->slots = i;
    return any != 0;
}

static void arcprof_add_arc(struct arcprof_line *line, uintptr_t caller, uintptr_t callee,
                            arcprof_count count)
{
    arcprof_add_number(line, caller);
    arcprof_add_number(line, callee);
    arcprof_add_number(line, count);
}

void arcprof_calls_frame(struct arcprof_calls *calls, struct arcprof_line *line, uintptr_t caller,
                         uintptr_t callee)
{
    uint64_t before = arcprof_state.log->drained_calls;
    arcprof_begin_frame(line, (uint32_t)(before >> 32), (uint32_t)before);
    if (callee)
        arcprof_add_arc(line, caller, callee, 1);
    const struct arcprof_arc *slot = calls->first;
    for (unsigned i = 0; i < calls->slots; i++, slot += calls->step) {
        unsigned size = line->size;
        if (calls->counts[i])
            arcprof_add_arc(line, slot->caller, slot->callee, calls->counts[i]);
        if (line->size >= line->limit) {
            line->size = size;
            calls->slots = i;
        }
    }
    arcprof_end_frame(line, GMON_FRAME_CALLS);
}

/* An arc that was called again while its line was printed keeps its slot. */
void arcprof_calls_remove(const struct arcprof_calls *calls)
{
    struct arcprof_state *state = &arcprof_state;
    state->run->block.flags |= ARCPROF_RUN_DRAINED;
    struct arcprof_arc *slot = calls->first;
    for (unsigned i = 0; i < calls->slots; i++, slot += calls->step) {
        arcprof_count count = calls->counts[i];
        state->log->drained_calls += count;
        if (count && (slot->count -= count) == 0) {
            slot->caller = slot->callee = 0; /* A dump skips only what is all zeros. */
            state->arcs->head.used--;
        }
    }
}

static const struct arcprof_arena_header *arena(void)
{
    return (const struct arcprof_arena_header *)arcprof_state.run - 1;
}

/* Returns the size of the part of a block that goes in HEADS frames, and notes what its entries are
 * like if that is not all of it. */
static uint32_t examine_block(struct arcprof_dump_state *dump, const struct arcprof_block *block)
{
    if (gmon_frame_has_table_head(block->type)) {
        /* The parts of a tree of stacks differ in size, and go as pairs of words. */
        dump->entry_words = block->type == ARCPROF_BLOCK_TASK_TREE
                                ? 2
                                : ((const struct arcprof_table_block *)block)->entry_size / WORD;
        return sizeof(struct arcprof_table_block);
    }
    /* A timing's totals make one entry, so that they are copied under one lock and agree. */
    enum { TOTALS = offsetof(struct arcprof_timing_block, count) };
    dump->entry_words = (sizeof(struct arcprof_timing_block) - TOTALS) / WORD;
    return block->type == ARCPROF_BLOCK_TIMING ? TOTALS : block->size;
}

/* Moves on past the next block that has entries. The arena ends with such a block. */
static void next_part(struct arcprof_dump_state *dump)
{
    if (dump->next_block == arena()->size / WORD) {
        dump->next_block = 0;
        dump->pass++;
    }
    uint32_t start = dump->next_block, end = start ? start : sizeof *arena() / WORD, entries;
    do {
        const struct arcprof_block *block = (const void *)((const arena_word *)arena() + end);
        entries = end + examine_block(dump, block) / WORD;
        end += block->size / WORD;
    } while (entries == end);
    dump->next_block = dump->end = end;
    dump->offset = entries;
    if (dump->pass != ENTRIES) {
        dump->offset = start;
        dump->end = entries;
        dump->entry_words = 1;
    }
}

/* Copies the entry at the dump's offset, and tells whether it is in use. */
static bool copy_entry(const struct arcprof_dump_state *dump, uint32_t *words)
{
    const arena_word *entry = (const arena_word *)arena() + dump->offset;
    uint32_t any = 0;
    uintptr_t lock = arcprof_port_lock();
    for (uint32_t i = 0; i < dump->entry_words; i++)
        any |= words[i] = entry[i];
    arcprof_port_unlock(lock);
    return any != 0;
}

static void add_entries(struct arcprof_dump_state *dump, struct arcprof_line *line)
{
    uint32_t skip = 0, words[GMON_FRAME_MAX_ENTRY_WORDS];
    arcprof_add_field(line, dump->offset);
    arcprof_add_field(line, dump->entry_words);
    for (unsigned seen = 0; seen < GMON_FRAME_MAX_ENTRIES && dump->offset < dump->end;
         seen++, skip++) {
        if (copy_entry(dump, words)) {
            uint32_t sum = dump->sum, size = line->size;
            arcprof_add_number(line, skip);
            for (uint32_t i = 0; i < dump->entry_words; i++) {
                arcprof_add_number(line, words[i]);
                sum += gmon_frame_hash(dump->offset + i, words[i]);
            }
            if (line->size + MAX_SKIP_DIGITS >= line->limit) {
                line->size = size;
                break;
            }
            if (dump->pass == ENTRIES)
                dump->sum = sum;
            skip = UINT32_MAX; /* and so 0 at the next entry */
        }
        dump->offset += dump->entry_words;
    }
    line->base = 0; /* The reader's may differ, but is not needed for a plain value. */
    arcprof_add_number(line, skip);
}

void arcprof_dump_begin(struct arcprof_dump_state *dump)
{
    dump->pass = dump->frames = dump->sum = dump->offset = dump->end = dump->next_block = 0;
    dump->number = arcprof_state.log->dumps++;
}

bool arcprof_dump_frame(struct arcprof_dump_state *dump, struct arcprof_line *line)
{
    if (dump->pass == DONE)
        return false;
    if (dump->offset >= dump->end)
        next_part(dump);
    arcprof_begin_frame(line, dump->number, dump->frames++);
    enum gmon_frame_kind kind = dump->pass == ENTRIES ? GMON_FRAME_ENTRIES : GMON_FRAME_HEADS;
    if (dump->pass == END) {
        kind = GMON_FRAME_END;
        arcprof_add_number(line, dump->sum);
        dump->pass = DONE;
    } else {
        add_entries(dump, line);
    }
    arcprof_end_frame(line, kind);
    return true;
}
