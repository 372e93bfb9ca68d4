#include "runtime/linux/store/save.h"

#include "runtime/linux/os/loader.h"
#include "runtime/linux/store/histogram.h"
#include "runtime/linux/store/stacks.h"

#include <errno.h>

enum { ARCS_PER_BLOCK = 64 };

static void write_run(struct arcprof_writer *writer, bool is_final)
{
    struct arcprof_run_block run_block = *arcprof_arena_run_block();
    struct arcprof_totals hidden = arcprof_arena_unreachable_totals();
    run_block.lost_calls += hidden.calls;
    run_block.lost_samples += (uint32_t)hidden.samples;
    run_block.block.flags &= (uint16_t)~ARCPROF_RUN_SPILLED;
    if (is_final)
        run_block.block.flags &= (uint16_t)~ARCPROF_RUN_UNFINISHED;
    arcprof_stream_bytes(writer, &run_block, sizeof run_block);
}

static void write_standard_arc(struct arcprof_writer *writer, uintptr_t caller, uintptr_t callee,
                               uint64_t count)
{
    const struct arcprof_image *executable = arcprof_loader_executable();
    /* A call that ends its function returns into the next one, so name the call itself. */
    if (arcprof_image_holds(executable, caller) && arcprof_image_holds(executable, callee))
        arcprof_write_arc(writer, caller - 1 - executable->bias, callee - executable->bias, count);
}

/* The arcs go out in small blocks, since their number can change while they are being written. */
static void write_arcs(struct arcprof_writer *writer, const struct arcprof_thread_profile *profile)
{
    struct entry {
        uintptr_t caller, callee;
        uint64_t count;
    } entries[ARCS_PER_BLOCK];
    struct arcprof_table_block head = {.block.type = ARCPROF_BLOCK_ARCS,
                                       .address_size = sizeof(uintptr_t),
                                       .count_size = sizeof(uint64_t),
                                       .entry_size = sizeof entries[0],
                                       .owner = profile->thread.id};
    struct arcprof_arc_pass pass = {.profile = profile};
    for (;;) {
        size_t used = 0;
        const struct arcprof_arc *arc;
        while (used < ARCS_PER_BLOCK && (arc = arcprof_thread_profile_next_arc(&pass))) {
            uint64_t count = __atomic_load_n(&arc->count, __ATOMIC_RELAXED);
            if (count > 0) {
                entries[used++] = (struct entry){arc->caller, arc->callee, count};
                write_standard_arc(writer, arc->caller, arc->callee, count);
            }
        }
        if (used == 0)
            return;
        head.block.size = (uint32_t)(sizeof head + used * sizeof entries[0]);
        arcprof_stream_bytes(writer, &head, sizeof head);
        arcprof_stream_bytes(writer, entries, used * sizeof entries[0]);
    }
}

static void write_frames(struct arcprof_writer *writer,
                         const struct arcprof_thread_profile *profile)
{
    uint32_t left = profile->frame_count;
    const struct arcprof_frame_table *table;
    for (uint32_t i = 0; left > 0 && (table = arcprof_series_at(&profile->frames, i)); i++) {
        struct arcprof_table_block head = table->head;
        uint32_t count = left < head.capacity ? left : head.capacity;
        head.block.size = (uint32_t)(sizeof head + count * sizeof table->frames[0]);
        arcprof_stream_bytes(writer, &head, sizeof head);
        for (uint32_t j = 0; j < count; j++) {
            struct arcprof_frame frame =
                table->frames[j]; /* a copy, so that the checksum matches */
            arcprof_stream_bytes(writer, &frame, sizeof frame);
        }
        left -= count;
    }
}

static void write_profile(struct arcprof_writer *writer,
                          const struct arcprof_thread_profile *profile)
{
    struct arcprof_thread_block thread = profile->thread;
    thread.block.size = sizeof thread;
    arcprof_stream_bytes(writer, &thread, sizeof thread);
    write_arcs(writer, profile);
    write_frames(writer, profile);
}

void arcprof_save(struct arcprof_output *output, bool is_final)
{
    struct arcprof_writer writer = {
        .sink = arcprof_output_write,
        .context = output,
        .target = {sizeof(uintptr_t), __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__}};
    arcprof_write_header(&writer);
    if (!arcprof_save_histogram(&writer)) {
        output->error = ENOMEM;
        return;
    }
    arcprof_stream_begin(&writer, GMON_STREAM_WHOLE);
    write_run(&writer, is_final);
    const struct arcprof_thread_profile *profile;
    for (struct arcprof_records all = ARCPROF_THREAD_PROFILES;
         (profile = arcprof_arena_next(&all));) {
        write_profile(&writer, profile);
    }
    /* The modules come last, so that they cover every address above. */
    struct arcprof_records modules = {.type = ARCPROF_BLOCK_MODULE};
    for (const struct arcprof_block *module; (module = arcprof_arena_next(&modules));)
        arcprof_stream_bytes(&writer, module, module->size);
    arcprof_stream_end(&writer);
}
