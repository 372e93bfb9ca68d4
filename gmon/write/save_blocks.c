#include "gmon/write/save_blocks.h"

#include "gmon/model/block_order.h"

#include <string.h>

enum {
    MAX_ENTRIES = 1 << 24, /* keeps a block's size within its field */
    PAIR_SIZE = 16,
    ARC_SIZE = 32,
};

/* Writes the struct that starts with `block`. `extra` bytes, a multiple of 4, are to follow. */
static void write_head(struct arcprof_writer *writer, struct arcprof_block *block, size_t size,
                       enum arcprof_block_type type, size_t extra)
{
    block->size = (uint32_t)(size + extra);
    block->type = (uint16_t)type;
    block->flags |= ARCPROF_RESOLVED;
    gmon_block_reorder(block, type, writer->target.big_endian);
    arcprof_stream_bytes(writer, block, size);
}

static void write_table_head(struct arcprof_writer *writer, enum arcprof_block_type type,
                             uint8_t entry_size, size_t count, uint32_t owner, uint32_t first)
{
    struct arcprof_table_block head = {.address_size = 8,
                                       .count_size = 8,
                                       .entry_size = entry_size,
                                       .owner = owner,
                                       .first = first};
    write_head(writer, &head.block, sizeof head, type, count * entry_size);
}

static void write_run(struct arcprof_writer *writer, const struct gmon_run *run)
{
    struct arcprof_run_block block = {
        .block.flags = (run->recorded ? 0 : ARCPROF_RUN_FOREIGN) |
                       (run->unfinished ? ARCPROF_RUN_UNFINISHED : 0) |
                       (run->timer_fallback ? ARCPROF_RUN_TIMER_FALLBACK : 0) |
                       (run->spilled ? ARCPROF_RUN_SPILLED : 0) |
                       (run->drained ? ARCPROF_RUN_DRAINED : 0),
        .lost_calls = run->lost_calls,
        .lost_samples = (uint32_t)MIN(run->lost_samples, UINT32_MAX),
        .stack_bytes = (uint32_t)MIN(run->stack_bytes, UINT32_MAX),
        .bin_variance = run->bin_variance,
        .start_ns = run->start_ns,
        .elapsed_ns = run->elapsed_ns,
    };
    write_head(writer, &block.block, sizeof block, ARCPROF_BLOCK_RUN, 0);
}

static void write_module(struct arcprof_writer *writer, const struct gmon_module *module,
                         bool is_executable)
{
    size_t id_size = module->build_id ? strlen(module->build_id) / 2 : 0;
    size_t path_size = module->path ? strlen(module->path) : 0;
    size_t filler = -(id_size + path_size) % 4;
    struct arcprof_module_block block = {
        .block.flags = is_executable ? ARCPROF_MODULE_EXECUTABLE : 0,
        .build_id_size = (uint16_t)id_size,
        .path_size = (uint16_t)path_size,
    };
    write_head(writer, &block.block, sizeof block, ARCPROF_BLOCK_MODULE,
               id_size + path_size + filler);
    for (const char *digits = module->build_id; id_size > 0; id_size--, digits += 2)
        arcprof_stream_uint(
            writer,
            (uint8_t)(g_ascii_xdigit_value(digits[0]) << 4 | g_ascii_xdigit_value(digits[1])), 1);
    arcprof_stream_bytes(writer, module->path, path_size);
    arcprof_stream_uint(writer, 0, filler);
}

/* Thread 0 means none, and GMON_NONE wraps round to it. */
static uint32_t thread_id(uint32_t thread)
{
    return thread + 1;
}

static void write_thread(struct arcprof_writer *writer, const struct gmon_thread *thread,
                         uint32_t id)
{
    struct arcprof_thread_block block = {
        .block.flags = (thread->is_main ? ARCPROF_THREAD_MAIN : 0) |
                       (thread->sandboxed ? ARCPROF_THREAD_SANDBOXED : 0),
        .id = id,
        .process = thread->process,
        .pid = thread->pid,
        .start = thread->start,
        .threads = thread->threads,
        .cpu_ns = thread->cpu_ns,
        .samples = thread->samples,
        .rate = thread->rate,
        .start_module = thread->start_module,
        .program_module = thread->program,
        .number = thread->number,
        .rank = thread->rank,
        .in_step_samples = thread->in_step_samples,
        .busy_start_samples = thread->busy_start_samples,
    };
    memcpy(block.name, thread->name, strnlen(thread->name, sizeof block.name));
    write_head(writer, &block.block, sizeof block, ARCPROF_BLOCK_THREAD, 0);
}

static void write_entry(struct arcprof_writer *writer, uint64_t address, uint64_t count)
{
    arcprof_stream_uint(writer, address, 8);
    arcprof_stream_uint(writer, count, 8);
}

/* One table for each run of arcs of one thread, which keeps their order. */
static void write_arcs(struct arcprof_writer *writer, const struct gmon_profile *profile)
{
    for (guint i = 0, end = 0; i < profile->arcs->len;) {
        uint32_t thread = GMON_ARC(profile, i)->thread;
        while (end < profile->arcs->len && end - i < MAX_ENTRIES &&
               GMON_ARC(profile, end)->thread == thread)
            end++;
        write_table_head(writer, ARCPROF_BLOCK_ARCS, ARC_SIZE, end - i, thread_id(thread), 0);
        for (; i < end; i++) {
            const struct gmon_arc *arc = GMON_ARC(profile, i);
            arcprof_stream_uint(writer, arc->caller, 8);
            write_entry(writer, arc->callee, arc->count);
            arcprof_stream_uint(writer, arc->caller_module, 4);
            arcprof_stream_uint(writer, arc->callee_module, 4);
        }
    }
}

/* A thread's numbers may have gaps, so a frame's number is simply its index plus 1. */
static void write_frames(struct arcprof_writer *writer, const struct gmon_profile *profile)
{
    for (guint i = 0, end = 0; i < profile->frames->len;) {
        uint32_t thread = GMON_FRAME(profile, i)->thread;
        while (end < profile->frames->len && end - i < MAX_ENTRIES &&
               GMON_FRAME(profile, end)->thread == thread)
            end++;
        write_table_head(writer, ARCPROF_BLOCK_FRAMES, sizeof(struct arcprof_frame), end - i,
                         thread_id(thread), i + 1);
        for (; i < end; i++) {
            const struct gmon_frame *frame = GMON_FRAME(profile, i);
            write_entry(writer, frame->address, frame->weight);
            arcprof_stream_uint(writer, frame->parent == GMON_NONE ? 0 : frame->parent + 1, 4);
            arcprof_stream_uint(writer, frame->module, 4);
        }
    }
}

static void write_histogram(struct arcprof_writer *writer, const struct gmon_histogram *histogram)
{
    guint i = 0;
    do {
        guint end = i + MIN(histogram->bins->len - i, MAX_ENTRIES);
        struct arcprof_histogram_block block = {
            .low = histogram->low,
            .high = histogram->high,
            .bin_count = histogram->bin_count,
            .numerator = histogram->numerator,
            .denominator = histogram->denominator,
            .granule = histogram->granule,
            .rate = histogram->rate,
            .abbreviation = histogram->abbreviation,
        };
        memcpy(block.unit, histogram->unit, strnlen(histogram->unit, sizeof block.unit));
        write_head(writer, &block.block, sizeof block, ARCPROF_BLOCK_HISTOGRAM,
                   (size_t)(end - i) * PAIR_SIZE);
        for (; i < end; i++)
            write_entry(writer, GMON_BIN(histogram, i)->index, GMON_BIN(histogram, i)->count);
    } while (i < histogram->bins->len);
}

static void write_basic_blocks(struct arcprof_writer *writer, const GArray *blocks)
{
    for (guint i = 0; i < blocks->len; i++) {
        if (i % MAX_ENTRIES == 0)
            write_table_head(writer, ARCPROF_BLOCK_BASIC_BLOCKS, PAIR_SIZE,
                             MIN(blocks->len - i, MAX_ENTRIES), 0, 0);
        const struct gmon_basic_block *block = &g_array_index(blocks, struct gmon_basic_block, i);
        write_entry(writer, block->address, block->count);
    }
}

void gmon_write_blocks(struct arcprof_writer *writer, const struct gmon_profile *profile)
{
    write_run(writer, &profile->run);
    for (guint i = 0; i < profile->modules->len; i++)
        write_module(writer, GMON_MODULE(profile, i), i == GMON_EXECUTABLE);
    for (guint i = 0; i < profile->threads->len; i++)
        write_thread(writer, GMON_THREAD(profile, i), thread_id(i));
    write_arcs(writer, profile);
    write_frames(writer, profile);
    for (guint i = 0; i < profile->histograms->len; i++)
        write_histogram(writer, GMON_HISTOGRAM(profile, i));
    write_basic_blocks(writer, profile->basic_blocks);
}
