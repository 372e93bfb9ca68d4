/* THREAD blocks: the threads of a run, and their CPU time. */
#include "gmon/blocks/block_types.h"
#include "gmon/blocks/decoder.h"
#include "gmon/blocks/encoder.h"
#include "gmon/blocks/merger.h"

static const struct gmon_field thread_fields[] = {
    GMON_INTEGER_FIELD(struct arcprof_thread_block, id),
    GMON_INTEGER_FIELD(struct arcprof_thread_block, space),
    GMON_INTEGER_FIELD(struct arcprof_thread_block, process),
    GMON_INTEGER_FIELD(struct arcprof_thread_block, pid),
    GMON_INTEGER_FIELD(struct arcprof_thread_block, start),
    GMON_INTEGER_FIELD(struct arcprof_thread_block, threads),
    GMON_INTEGER_FIELD(struct arcprof_thread_block, cpu_ns),
    GMON_INTEGER_FIELD(struct arcprof_thread_block, samples),
    GMON_INTEGER_FIELD(struct arcprof_thread_block, rate),
    GMON_INTEGER_FIELD(struct arcprof_thread_block, start_module),
    GMON_INTEGER_FIELD(struct arcprof_thread_block, program_module),
    GMON_INTEGER_FIELD(struct arcprof_thread_block, tid),
    GMON_TEXT_FIELD(struct arcprof_thread_block, name),
    GMON_INTEGER_FIELD(struct arcprof_thread_block, number),
    GMON_INTEGER_FIELD(struct arcprof_thread_block, rank),
    GMON_INTEGER_FIELD(struct arcprof_thread_block, in_step_samples),
    GMON_INTEGER_FIELD(struct arcprof_thread_block, busy_start_samples),
    GMON_INTEGER_FIELD(struct arcprof_thread_block, wait_samples),
};

static const struct gmon_block_head thread_head =
    GMON_BLOCK_HEAD(struct arcprof_thread_block, thread_fields);

/* Finds the modules of the thread's program and start function. */
static void resolve_thread(struct gmon_decoder *decoder, const struct arcprof_thread_block *head,
                           struct gmon_thread *thread)
{
    if (head->block.flags & ARCPROF_RESOLVED) {
        uint32_t program = gmon_decoder_module(decoder, head->program_module);
        thread->program = program < GMON_MODULE_UNKNOWN ? program : GMON_EXECUTABLE;
        thread->start_module = gmon_decoder_module(decoder, head->start_module);
        return;
    }
    thread->program =
        GPOINTER_TO_UINT(g_hash_table_lookup(decoder->programs, GUINT_TO_POINTER(head->space)));
    thread->start_module = thread->start
                               ? gmon_decoder_resolve(decoder, head->space, &thread->start)
                               : GMON_MODULE_UNKNOWN;
}

static bool read_thread(struct gmon_decoder *decoder, const struct gmon_block *block,
                        GError **error)
{
    struct arcprof_thread_block head;
    gmon_decoder_load(decoder, block, &head.block);
    if (head.rate == 0)
        return gmon_decoder_damaged(decoder, block, "a thread has a sampling rate of 0", error);
    struct gmon_thread thread = {
        .process = head.process,
        .pid = head.pid,
        .tid = head.tid,
        .number = head.number,
        .rank = head.rank,
        .rate = head.rate,
        .start = head.start,
        .threads = head.threads,
        .cpu_ns = head.cpu_ns,
        .samples = head.samples,
        .in_step_samples = head.in_step_samples,
        .busy_start_samples = head.busy_start_samples,
        .wait_samples = head.block.flags & ARCPROF_RESOLVED ? head.wait_samples : 0,
        .kind = head.block.flags & ARCPROF_THREAD_KINDS,
        .is_main = head.block.flags & ARCPROF_THREAD_MAIN,
        .sandboxed = head.block.flags & ARCPROF_THREAD_SANDBOXED,
    };
    memcpy(thread.name, head.name, sizeof head.name);
    resolve_thread(decoder, &head, &thread);
    struct gmon_thread_id id = {head.id, head.space,
                                gmon_catalog_thread(decoder->catalog, &thread)};
    g_array_append_val(decoder->profile->thread_ids, id);
    return true;
}

static void write_thread(const struct gmon_encoder *encoder, const struct gmon_thread *thread,
                         uint32_t id)
{
    struct arcprof_thread_block head = {
        .block.flags = thread->kind | (thread->is_main ? ARCPROF_THREAD_MAIN : 0) |
                       (thread->sandboxed ? ARCPROF_THREAD_SANDBOXED : 0),
        .id = id,
        .process = thread->process,
        .pid = thread->pid,
        .tid = thread->tid,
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
        .wait_samples = thread->wait_samples,
    };
    memcpy(head.name, thread->name, strnlen(thread->name, sizeof head.name));
    gmon_encode_head(encoder, &head.block, 0);
}

static void write_threads(const struct gmon_encoder *encoder, const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->threads->len; i++)
        write_thread(encoder, GMON_THREAD(profile, i), gmon_encode_thread_id(i));
}

static void merge_threads(struct gmon_merger *merger, struct gmon_addend *addend)
{
    for (guint i = 0; i < addend->profile->threads->len; i++) {
        struct gmon_thread thread = *GMON_THREAD(addend->profile, i);
        thread.program = addend->modules[thread.program];
        thread.start_module = gmon_addend_module(addend, thread.start_module);
        addend->threads[i] = gmon_catalog_thread(&merger->catalog, &thread);
        gmon_totals_add(&merger->thread_cpu_ns, addend->threads[i], addend, thread.cpu_ns);
    }
}

static void round_threads(struct gmon_merger *merger)
{
    for (guint i = 0; i < merger->sum->threads->len; i++)
        GMON_THREAD(merger->sum, i)->cpu_ns =
            gmon_round_total(&merger->others, merger->thread_cpu_ns.values[i]);
}

const struct gmon_block_type gmon_thread_type = {
    .type = ARCPROF_BLOCK_THREAD,
    .head = &thread_head,
    .size_in_version_1 = offsetof(struct arcprof_thread_block, number),
    .read = read_thread,
    .finish_reading = gmon_decoder_sort_thread_ids,
    .write = write_threads,
    .merge = merge_threads,
    .finish_merging = round_threads,
};
