#include "gmon/read/frame_image.h"

#include "gmon/format/writer.h"

#include <inttypes.h>

enum {
    MAX_DISTANCE = 16, /* between a dump and one that it borrows from */
    WORD = sizeof(uint32_t),
    HEADER_WORDS = sizeof(struct arcprof_arena_header) / WORD,
    TABLE_HEAD_WORDS = sizeof(struct arcprof_table_block) / WORD,
};

/* Where a word came from, as bits. */
enum origin {
    MISSING = 0,
    OWN = 1,
    BORROWED = 2,
    BEYOND_A_DRAIN = 4, /* arcs left the table between the two dumps */
    ENTRY = 8,          /* from an ENTRIES frame, so it counts in the dump's sum */
};

struct assembly {
    GArray *words;   /* uint32_t */
    GArray *origins; /* uint8_t: an enum origin for each word */
    GArray *sums;    /* uint64_t: those that the END frames of the dumps in use gave */
    bool has_own_sum, big_endian;
    bool borrowed_entries, borrowed_heads;
    uint32_t lost_blocks;
    GString *damage;
};

#define WORD_AT(assembly, i) g_array_index((assembly)->words, uint32_t, i)
#define ORIGIN_AT(assembly, i) g_array_index((assembly)->origins, uint8_t, i)

/* A dump's own words replace any others, so its last heads win over its first. */
static void put_word(struct assembly *assembly, uint32_t offset, uint32_t word, unsigned origin)
{
    if (offset >= assembly->words->len) {
        g_array_set_size(assembly->words, offset + 1);
        g_array_set_size(assembly->origins, offset + 1);
    }
    if (origin & OWN || ORIGIN_AT(assembly, offset) == MISSING) {
        WORD_AT(assembly, offset) = word;
        ORIGIN_AT(assembly, offset) = (uint8_t)origin;
    }
}

/* Returns the number of words that the frame covers. */
static uint32_t put_frame(struct assembly *assembly, const struct log_frame *frame, unsigned origin)
{
    uint32_t offset = frame->offset;
    for (size_t i = 0; i < frame->count; i++) {
        if (i % (frame->entry_words + 1) != 0)
            put_word(assembly, offset++, (uint32_t)frame->numbers[i], origin);
        else
            for (uint64_t zeros = frame->numbers[i] * frame->entry_words; zeros > 0; zeros--)
                put_word(assembly, offset++, 0, origin);
    }
    return offset - frame->offset;
}

/* A dump sends no word more than twice, so frames beyond that are ignored. */
static void put_dump(struct assembly *assembly, const struct log_dump *dump, unsigned origin)
{
    struct log_frame frame;
    for (guint at = 0, words = 0; words <= 2 * GMON_FRAME_MAX_WORDS &&
                                  frame_load(&frame, dump->bytes, &at, dump->bytes->len);) {
        if (frame.kind != GMON_FRAME_END) {
            words += put_frame(assembly, &frame,
                               origin | (frame.kind == GMON_FRAME_ENTRIES ? ENTRY : 0));
            continue;
        }
        g_array_append_val(assembly->sums, frame.numbers[0]);
        assembly->has_own_sum |= origin == OWN;
    }
}

static void borrow_from(struct assembly *assembly, const struct log_dump *dump,
                        const struct log_dump *other)
{
    if (!other->has_frames || other->run != dump->run)
        return;
    bool drained = other->drained != dump->drained || other->drained_size != dump->drained_size;
    put_dump(assembly, other, BORROWED | (drained ? BEYOND_A_DRAIN : 0));
}

/* Fills the gaps from the run's other dumps, the nearest first. */
static void borrow(struct assembly *assembly, const GPtrArray *dumps, guint index)
{
    const struct log_dump *dump = dumps->pdata[index];
    for (guint distance = 1; distance <= MAX_DISTANCE; distance++) {
        if (distance <= index)
            borrow_from(assembly, dump, dumps->pdata[index - distance]);
        if (index + distance < dumps->len)
            borrow_from(assembly, dump, dumps->pdata[index + distance]);
    }
}

static unsigned origin_of(const struct assembly *assembly, uint32_t offset)
{
    return offset < assembly->origins->len ? ORIGIN_AT(assembly, offset) : MISSING;
}

/* Returns true if none of these words is missing, and then notes whether any is borrowed. */
static bool use_words(struct assembly *assembly, uint32_t start, uint32_t count)
{
    unsigned borrowed = 0;
    for (uint32_t i = start; i < start + count; i++) {
        unsigned origin = origin_of(assembly, i);
        if (origin == MISSING)
            return false;
        borrowed |= origin & BORROWED ? origin : 0;
    }
    *(borrowed & ENTRY ? &assembly->borrowed_entries : &assembly->borrowed_heads) |= borrowed != 0;
    return true;
}

static void add_damage(struct assembly *assembly, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void add_damage(struct assembly *assembly, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (assembly->damage->len > 0)
        g_string_append(assembly->damage, ", ");
    g_string_append_vprintf(assembly->damage, format, arguments);
    va_end(arguments);
}

/* The slots of the tables of one type, in words. */
struct coverage {
    uint64_t missing, all;
};

/* Arcs from beyond a drain are left out, since they would be counted twice or belong to no slot. */
static void check_entries(struct assembly *assembly, uint32_t start, uint32_t end, uint16_t type,
                          struct coverage *coverage)
{
    for (uint32_t i = start; i < end; i++) {
        if (type == ARCPROF_BLOCK_ARCS && origin_of(assembly, i) & BEYOND_A_DRAIN)
            WORD_AT(assembly, i) = ORIGIN_AT(assembly, i) = 0;
        coverage->missing += !use_words(assembly, i, 1);
    }
    coverage->all += end - start;
}

static void describe_coverage(struct assembly *assembly, struct coverage coverage, const char *what)
{
    if (coverage.missing > 0)
        add_damage(assembly, "%" PRIu64 "%% of the table of %s",
                   (100 * coverage.missing + coverage.all - 1) / coverage.all, what);
}

/* Hides each block that cannot be used. Returns the end of the last block whose size is known. */
static uint32_t check_blocks(struct assembly *assembly, uint32_t end)
{
    struct coverage arcs = {0}, samples = {0};
    uint32_t at = HEADER_WORDS;
    for (uint32_t size; at < end && use_words(assembly, at, 2); at += size) {
        size = WORD_AT(assembly, at) / WORD;
        if (size < 2 || size > end - at)
            break;
        uint16_t type = (uint16_t)(WORD_AT(assembly, at + 1) >> (assembly->big_endian ? 16 : 0));
        uint32_t head = gmon_frame_has_table_head(type) ? MIN(TABLE_HEAD_WORDS, size) : size;
        if (use_words(assembly, at, head)) {
            check_entries(assembly, at + head, at + size, type,
                          type == ARCPROF_BLOCK_ARCS ? &arcs : &samples);
        } else {
            WORD_AT(assembly, at + 1) = ARCPROF_BLOCK_PRIVATE;
            assembly->lost_blocks++;
        }
    }
    describe_coverage(assembly, arcs, "calls");
    describe_coverage(assembly, samples, "samples");
    if (assembly->lost_blocks > 0)
        add_damage(assembly, "%" PRIu32 " of the records on the run, its tasks and its timings",
                   assembly->lost_blocks);
    if (at < end)
        add_damage(assembly, "the last %" PRIu32 " bytes of the buffer", (end - at) * WORD);
    return at;
}

/* True if the entries are exactly those that one of the dumps sent. */
static bool has_right_sum(const struct assembly *assembly)
{
    uint32_t sum = 0;
    for (guint i = 0; i < assembly->words->len; i++)
        if (ORIGIN_AT(assembly, i) & ENTRY)
            sum += gmon_frame_hash(i, WORD_AT(assembly, i));
    for (guint i = 0; i < assembly->sums->len; i++)
        if (g_array_index(assembly->sums, uint64_t, i) == sum)
            return true;
    return false;
}

static void check_consistency(struct assembly *assembly)
{
    if (assembly->borrowed_heads || (assembly->borrowed_entries && !has_right_sum(assembly)))
        add_damage(assembly, "the latest values of some counts, which are those of another dump");
    else if (assembly->damage->len == 0 && assembly->has_own_sum && !has_right_sum(assembly))
        add_damage(assembly, "some of its own lines, in whose place are lines of another run");
}

static GByteArray *make_arena(struct assembly *assembly)
{
    const uint8_t *magic = (const uint8_t *)ARCPROF_ARENA_MAGIC;
    if (!use_words(assembly, 0, HEADER_WORDS))
        return NULL;
    assembly->big_endian = WORD_AT(assembly, 0) == gmon_load_uint(magic, WORD, true);
    uint32_t *size = &WORD_AT(assembly, HEADER_WORDS - 1);
    uint32_t end = check_blocks(assembly, MIN(*size / WORD, GMON_FRAME_MAX_WORDS));
    check_consistency(assembly);
    *size = end * WORD;
    g_array_set_size(assembly->words, end);
    GByteArray *arena = g_byte_array_set_size(g_byte_array_new(), end * WORD);
    for (uint32_t i = 0; i < end; i++)
        arcprof_store_uint(arena->data + (size_t)i * WORD, WORD_AT(assembly, i), WORD,
                           assembly->big_endian);
    return arena;
}

struct frame_image frame_image_make(const GPtrArray *dumps, guint index)
{
    const struct log_dump *dump = dumps->pdata[index];
    g_autoptr(GArray) words = g_array_new(false, true, sizeof(uint32_t));
    g_autoptr(GArray) origins = g_array_new(false, true, sizeof(uint8_t));
    g_autoptr(GArray) sums = g_array_new(false, false, sizeof(uint64_t));
    struct assembly assembly = {words, origins, sums, .damage = g_string_new(NULL)};
    put_dump(&assembly, dump, OWN);
    if (dump->fault && dump->bytes->len > 0)
        borrow(&assembly, dumps, index);
    GByteArray *arena = make_arena(&assembly);
    if (!arena)
        add_damage(&assembly, "all that was still in the buffer, samples included");
    return (struct frame_image){arena, assembly.damage, assembly.borrowed_entries};
}

void frame_image_clear(struct frame_image *image)
{
    g_clear_pointer(&image->arena, g_byte_array_unref);
    g_string_free(image->damage, true);
}
