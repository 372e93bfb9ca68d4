#include "gmon/model/block_order.h"
#include "gmon/model/order.h"
#include "gmon/read/decoder.h"

#include <stdatomic.h>

bool gmon_check_format_version(const struct gmon_cursor *cursor, size_t offset, unsigned version,
                               GError **error)
{
    return (version >= 1 && version <= ARCPROF_FORMAT_VERSION) ||
           gmon_cursor_fail(cursor, offset, GMON_ERROR_INPUT, error,
                            "the profile has format version %u, and this arcprof reads up to %u; "
                            "use the arcprof that came with the runtime",
                            version, ARCPROF_FORMAT_VERSION);
}

void decoder_load(const struct decoder *decoder, const struct block_place *place,
                  struct arcprof_block *block, size_t size)
{
    memset(block, 0, size);
    if (decoder->version == 1 && place->type == ARCPROF_BLOCK_THREAD)
        size = offsetof(struct arcprof_thread_block, number);
    memcpy(block, decoder->cursor->data + place->offset, MIN(size, place->size));
    gmon_block_reorder(block, place->type, decoder->cursor->big_endian);
}

bool decoder_damaged(const struct decoder *decoder, const struct block_place *place,
                     const char *what, GError **error)
{
    return gmon_cursor_fail(decoder->cursor, place->offset, GMON_ERROR_INPUT, error,
                            "%s; the profile is damaged", what);
}

/* The first word from the cursor on that is not zero, or `end`. */
static size_t first_word_in_use(const struct gmon_cursor *cursor, const struct gmon_file *file,
                                size_t end)
{
    enum { LEAST_HOLE = 4096 };
    size_t pos = cursor->pos;
    for (; pos < end; pos += 4) {
        if (file && pos % LEAST_HOLE == 0 && (pos = gmon_file_skip_hole(file, pos)) >= end)
            break;
        if (gmon_load_uint(cursor->data + pos, 4, false) != 0)
            return pos;
    }
    return end;
}

/* A running program may fill in a block while we step through it. Its size is stored first, so the
 * zeros are final once a second look finds them unchanged. */
static void skip_zero_words(struct gmon_cursor *cursor, const struct gmon_file *file)
{
    size_t end = cursor->size - gmon_cursor_left(cursor) % 4;
    for (;;) {
        size_t pos = first_word_in_use(cursor, file, end);
        atomic_thread_fence(memory_order_acquire);
        if (pos == end)
            break;
        end = pos;
    }
    cursor->pos = end;
}

static bool find_blocks(struct decoder *decoder, const struct gmon_file *file, GError **error)
{
    struct gmon_cursor *cursor = decoder->cursor;
    for (skip_zero_words(cursor, file); gmon_cursor_left(cursor) >= 4;
         skip_zero_words(cursor, file)) {
        struct block_place place = {.offset = cursor->pos};
        place.size = gmon_load_uint(cursor->data + cursor->pos, 4, cursor->big_endian);
        if (place.size < sizeof(struct arcprof_block) || place.size % 4 != 0)
            return decoder_damaged(decoder, &place, "a block has an impossible size", error);
        const uint8_t *bytes = gmon_cursor_take(cursor, 1, place.size, "a block", error);
        if (!bytes)
            return false;
        place.type = (uint16_t)gmon_load_uint(bytes + offsetof(struct arcprof_block, type), 2,
                                              cursor->big_endian);
        if (place.type > ARCPROF_BLOCK_PRIVATE && place.type < ARCPROF_BLOCK_END)
            g_array_append_val(decoder->places, place);
    }
    atomic_thread_fence(memory_order_acquire);
    return true;
}

static bool read_run(struct decoder *decoder, const struct block_place *place, GError **error)
{
    (void)error;
    struct arcprof_run_block block;
    decoder_load(decoder, place, &block.block, sizeof block);
    struct gmon_run run = {
        .lost_calls = block.lost_calls,
        .lost_samples = block.lost_samples,
        .stack_bytes = block.stack_bytes,
        .bin_variance = block.bin_variance,
        .start_ns = block.start_ns,
        .elapsed_ns = block.elapsed_ns,
        .recorded = !(block.block.flags & ARCPROF_RUN_FOREIGN),
        .unfinished = block.block.flags & ARCPROF_RUN_UNFINISHED,
        .timer_fallback = block.block.flags & ARCPROF_RUN_TIMER_FALLBACK,
        .spilled = block.block.flags & ARCPROF_RUN_SPILLED,
        .drained = block.block.flags & ARCPROF_RUN_DRAINED,
    };
    gmon_run_add(&decoder->profile->run, &run);
    return true;
}

static bool read_module(struct decoder *decoder, const struct block_place *place, GError **error)
{
    struct arcprof_module_block block;
    decoder_load(decoder, place, &block.block, sizeof block);
    size_t text_size = (size_t)block.build_id_size + block.path_size;
    if (text_size > 0 && sizeof block + text_size > place->size)
        return decoder_damaged(decoder, place, "a module's name overruns its block", error);
    const uint8_t *text = decoder->cursor->data + place->offset + MIN(sizeof block, place->size);
    g_autofree char *build_id = gmon_build_id_text(text, block.build_id_size);
    g_autofree char *path =
        block.path_size ? g_strndup((const char *)text + block.build_id_size, block.path_size)
                        : NULL;
    struct gmon_module module = {path, build_id};

    bool is_executable = block.block.flags & ARCPROF_MODULE_EXECUTABLE;
    uint32_t index = GMON_EXECUTABLE;
    if (is_executable && g_hash_table_size(decoder->programs) == 0)
        gmon_catalog_name_executable(decoder->catalog, &module);
    else
        index = gmon_catalog_module(decoder->catalog, &module);
    if (is_executable)
        g_hash_table_insert(decoder->programs, GUINT_TO_POINTER(block.space),
                            GUINT_TO_POINTER(index));
    g_array_append_val(decoder->modules, index);
    struct mapping mapping = {block.start, block.end, block.bias, block.space, index};
    if (mapping.start < mapping.end)
        g_array_append_val(decoder->mappings, mapping);
    return true;
}

static int compare_mappings(const void *left, const void *right)
{
    const struct mapping *a = left, *b = right;
    GMON_ORDER_BY(a->space, b->space);
    return COMPARE(a->start, b->start);
}

static bool holds(const struct mapping *mapping, uint32_t space, uint64_t address)
{
    return mapping && mapping->space == space && mapping->start <= address &&
           address < mapping->end;
}

static const struct mapping *find_mapping(const GArray *mappings, uint32_t space, uint64_t address)
{
    const struct mapping key = {.space = space, .start = address}, *below = NULL;
    for (guint low = 0, high = mappings->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (compare_mappings(&g_array_index(mappings, struct mapping, middle), &key) <= 0) {
            below = &g_array_index(mappings, struct mapping, middle);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return holds(below, space, address) ? below : NULL;
}

uint32_t decoder_resolve(struct decoder *decoder, uint32_t space, uint64_t *address)
{
    if (decoder->mappings->len == 0)
        return GMON_EXECUTABLE;
    const struct mapping *mapping = decoder->recent;
    /* What every process has is never unloaded, so no other space overlaps it. */
    if (!holds(mapping, 0, *address) && !holds(mapping, space, *address))
        mapping = find_mapping(decoder->mappings, space, *address);
    if (!mapping)
        mapping = find_mapping(decoder->mappings, 0, *address);
    if (!mapping)
        return GMON_MODULE_UNKNOWN;
    decoder->recent = mapping;
    *address -= mapping->bias;
    if (decoder->profile->target.word_size == 4)
        *address &= UINT32_MAX;
    return mapping->module;
}

uint32_t decoder_module(const struct decoder *decoder, uint64_t field)
{
    if (field < decoder->modules->len)
        return g_array_index(decoder->modules, uint32_t, field);
    return field == GMON_MODULE_MARK ? GMON_MODULE_MARK : GMON_MODULE_UNKNOWN;
}

static void place_thread(struct decoder *decoder, const struct arcprof_thread_block *block,
                         struct gmon_thread *thread)
{
    if (block->block.flags & ARCPROF_RESOLVED) {
        uint32_t program = decoder_module(decoder, block->program_module);
        thread->program = program < GMON_MODULE_UNKNOWN ? program : GMON_EXECUTABLE;
        thread->start_module = decoder_module(decoder, block->start_module);
        return;
    }
    thread->program =
        GPOINTER_TO_UINT(g_hash_table_lookup(decoder->programs, GUINT_TO_POINTER(block->space)));
    thread->start_module = thread->start ? decoder_resolve(decoder, block->space, &thread->start)
                                         : GMON_MODULE_UNKNOWN;
}

static bool read_thread(struct decoder *decoder, const struct block_place *place, GError **error)
{
    struct arcprof_thread_block block;
    decoder_load(decoder, place, &block.block, sizeof block);
    if (block.rate == 0)
        return decoder_damaged(decoder, place, "a thread has a sampling rate of 0", error);
    struct gmon_thread thread = {
        .process = block.process,
        .pid = block.pid,
        .number = block.number,
        .rank = block.rank,
        .rate = block.rate,
        .start = block.start,
        .threads = block.threads,
        .cpu_ns = block.cpu_ns,
        .samples = block.samples,
        .in_step_samples = block.in_step_samples,
        .busy_start_samples = block.busy_start_samples,
        .is_main = block.block.flags & ARCPROF_THREAD_MAIN,
        .sandboxed = block.block.flags & ARCPROF_THREAD_SANDBOXED,
    };
    memcpy(thread.name, block.name, sizeof block.name);
    place_thread(decoder, &block, &thread);
    struct thread_id id = {block.id, block.space, gmon_catalog_thread(decoder->catalog, &thread)};
    g_array_append_val(decoder->thread_ids, id);
    return true;
}

static int compare_thread_ids(const void *left, const void *right)
{
    const struct thread_id *a = left, *b = right;
    return COMPARE(a->id, b->id);
}

const struct thread_id *decoder_thread(const struct decoder *decoder, uint32_t id)
{
    const GArray *ids = decoder->thread_ids;
    struct thread_id key = {.id = id};
    return ids->len ? bsearch(&key, ids->data, ids->len, sizeof key, compare_thread_ids) : NULL;
}

typedef bool block_reader(struct decoder *decoder, const struct block_place *place, GError **error);

static bool read_each(struct decoder *decoder, enum arcprof_block_type type, block_reader *read,
                      GError **error)
{
    for (guint i = 0; i < decoder->places->len; i++) {
        const struct block_place *place = &g_array_index(decoder->places, struct block_place, i);
        if (place->type == type && !read(decoder, place, error))
            return false;
    }
    return true;
}

static bool read_found_blocks(struct decoder *decoder, GError **error)
{
    if (!read_each(decoder, ARCPROF_BLOCK_RUN, read_run, error) ||
        !read_each(decoder, ARCPROF_BLOCK_MODULE, read_module, error))
        return false;
    g_array_sort(decoder->mappings, compare_mappings);
    if (!read_each(decoder, ARCPROF_BLOCK_THREAD, read_thread, error))
        return false;
    g_array_sort(decoder->thread_ids, compare_thread_ids);
    return decoder_read_tables(decoder, error);
}

bool gmon_read_blocks(struct gmon_catalog *catalog, struct gmon_cursor *cursor, unsigned version,
                      const struct gmon_file *file, GError **error)
{
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(struct block_place));
    g_autoptr(GArray) modules = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) mappings = g_array_new(false, false, sizeof(struct mapping));
    g_autoptr(GArray) thread_ids = g_array_new(false, false, sizeof(struct thread_id));
    g_autoptr(GHashTable) programs = g_hash_table_new(NULL, NULL);
    struct decoder decoder = {catalog,  catalog->profile, cursor,   places, modules,
                              mappings, thread_ids,       programs, NULL,   version};

    g_autoptr(GError) cut = NULL;
    bool whole = find_blocks(&decoder, file, &cut);
    if (!read_found_blocks(&decoder, error))
        return false;
    if (!whole)
        g_propagate_error(error, g_steal_pointer(&cut));
    return whole;
}
