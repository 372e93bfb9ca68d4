#include "analyzer/report/dump.h"

#include "gmon/model/histogram.h"

#include <inttypes.h>

static void put_text(FILE *out, const char *name, const char *text)
{
    if (!text)
        return;
    g_autofree char *escaped = g_strescape(text, NULL);
    fprintf(out, " %s=\"%s\"", name, escaped);
}

static void put_address(FILE *out, const char *name, uint32_t module, uint64_t address)
{
    static const char *const marks[ARCPROF_MARK_LIMIT] = {
        [0] = "none",
        [ARCPROF_MARK_CUT] = "cut",
        [ARCPROF_MARK_UNSAMPLED] = "unsampled",
        [ARCPROF_MARK_PROFILER] = "profiler",
        [ARCPROF_MARK_IN_STEP] = "unsampled:in_step",
        [ARCPROF_MARK_SIGNAL_BLOCKED] = "unsampled:signal_blocked",
        [ARCPROF_MARK_KERNEL] = "unsampled:kernel",
        [ARCPROF_MARK_SANDBOXED] = "unsampled:sandboxed",
        [ARCPROF_MARK_LIMITS] = "unsampled:limits",
        [ARCPROF_MARK_STATIC] = "unsampled:static",
        [ARCPROF_MARK_SET_ID] = "unsampled:set_id",
        [ARCPROF_MARK_OTHER_MACHINE] = "unsampled:other_machine",
        [ARCPROF_MARK_NO_LIBC] = "unsampled:no_libc",
        [ARCPROF_MARK_ENVIRONMENT] = "unsampled:environment",
        [ARCPROF_MARK_OTHER_ROOT] = "unsampled:other_root",
        [ARCPROF_MARK_SECURE] = "secure",
        [ARCPROF_MARK_NON_SECURE] = "non_secure",
        [ARCPROF_MARK_KERNEL_REFUSED] = "unsampled:kernel_refused",
        [ARCPROF_MARK_EVENTS_REFUSED] = "unsampled:events_refused",
        [ARCPROF_MARK_WAIT_LOCK] = "wait:lock",
        [ARCPROF_MARK_WAIT_SLEEP] = "wait:sleep",
        [ARCPROF_MARK_WAIT_READ] = "wait:read",
        [ARCPROF_MARK_WAIT_WRITE] = "wait:write",
        [ARCPROF_MARK_WAIT_POLL] = "wait:poll",
        [ARCPROF_MARK_WAIT_CHILD] = "wait:child",
        [ARCPROF_MARK_WAIT_DISK] = "wait:disk",
        [ARCPROF_MARK_WAIT_SIGNAL] = "wait:signal",
        [ARCPROF_MARK_WAIT_STOPPED] = "wait:stopped",
        [ARCPROF_MARK_WAIT_OTHER] = "wait:other",
        [ARCPROF_MARK_WAIT_HIDDEN] = "wait:hidden",
        [ARCPROF_MARK_WAIT_UNTRACED] = "wait:untraced",
        [ARCPROF_MARK_WAIT_CPU] = "wait:cpu",
    };
    if (module == GMON_MODULE_MARK)
        fprintf(out, " %s=%s", name, marks[address < ARCPROF_MARK_LIMIT ? address : 0]);
    else if (module == GMON_MODULE_UNKNOWN)
        fprintf(out, " %s=?:0x%" PRIx64, name, address);
    else if (module == GMON_EXECUTABLE)
        fprintf(out, " %s=0x%" PRIx64, name, address);
    else
        fprintf(out, " %s=%" PRIu32 ":0x%" PRIx64, name, module, address);
}

static void put_index(FILE *out, const char *name, uint32_t index)
{
    if (index != GMON_NONE)
        fprintf(out, " %s=%" PRIu32, name, index);
}

static void put_file(FILE *out, const struct gmon_profile *profile, const char *path)
{
    const struct gmon_source *source = &profile->source;
    fputs("file", out);
    put_text(out, "path", path);
    put_text(out, "format", source->format);
    fprintf(out,
            " version=%" PRIu32 " bits=%d endian=%s histogram_records=%" PRIu64
            " arc_records=%" PRIu64 " basic_block_records=%" PRIu64 "%s\n",
            source->version, 8 * profile->target.word_size,
            profile->target.big_endian ? "big" : "little", source->histogram_records,
            source->arc_records, source->basic_block_records, profile->partial ? " partial" : "");
}

static void put_run(FILE *out, const struct gmon_run *run)
{
    if (!run->recorded && run->stack_bytes == 0)
        return;
    fprintf(out,
            "run start_ns=%" PRIu64 " elapsed_ns=%" PRIu64 " lost_calls=%" PRIu64
            " lost_samples=%" PRIu64 " stack_bytes=%" PRIu64 " bin_variance=%" PRIu64,
            run->start_ns, run->elapsed_ns, run->lost_calls, run->lost_samples, run->stack_bytes,
            run->bin_variance);
    if (run->sampling != 0 || run->delayed_samples != 0)
        fprintf(out, " sampling=%u delayed_samples=%" PRIu64, run->sampling, run->delayed_samples);
    if (run->watched_ns != 0)
        fprintf(out, " watched_ns=%" PRIu64, run->watched_ns);
    if (run->paused_ns != 0)
        fprintf(out, " paused_ns=%" PRIu64, run->paused_ns);
    if (run->output_characters != 0)
        fprintf(out, " output_characters=%" PRIu64 " output_ns=%" PRIu64, run->output_characters,
                run->output_ns);
    if (run->buffer_needed != 0)
        fprintf(out, " buffer_needed=%" PRIu64, run->buffer_needed);
    fprintf(out, "%s%s%s%s%s\n", run->unfinished ? " unfinished" : "",
            run->timer_fallback ? " timer_fallback" : "", run->drained ? " drained" : "",
            run->spilled ? " spilled" : "", run->events_refused ? " events_refused" : "");
}

static void put_module(FILE *out, const struct gmon_module *module, guint index)
{
    if (!module->path && !module->build_id && module->names == 0)
        return;
    fprintf(out, "module id=%u", index);
    put_text(out, "build_id", module->build_id);
    put_text(out, "path", module->path);
    if (module->names != 0)
        fprintf(out, " names=%" PRIu32 " machine=%u", module->names, module->machine);
    fputc('\n', out);
}

static void put_thread(FILE *out, const struct gmon_thread *thread, guint index)
{
    fprintf(out,
            "thread id=%u program=%" PRIu32 " process=%" PRIu32 " pid=%" PRIu32 " threads=%" PRIu64
            " cpu_ns=%" PRIu64 " samples=%" PRIu64 " rate=%" PRIu32,
            index, thread->program, thread->process, thread->pid, thread->threads, thread->cpu_ns,
            thread->samples, thread->rate);
    if (thread->number != 0)
        fprintf(out, " number=%" PRIu32, thread->number);
    if (thread->rank != 0)
        fprintf(out, " rank=%" PRIu32, thread->rank - 1);
    if (thread->in_step_samples != 0)
        fprintf(out, " in_step_samples=%" PRIu64, thread->in_step_samples);
    if (thread->busy_start_samples != 0)
        fprintf(out, " busy_start_samples=%" PRIu64, thread->busy_start_samples);
    if (thread->wait_samples != 0)
        fprintf(out, " wait_samples=%" PRIu64, thread->wait_samples);
    if (thread->tid != 0)
        fprintf(out, " tid=%" PRIu32, thread->tid);
    if (thread->kind != 0)
        fprintf(out, " kind=%u stack_bytes=%" PRIu32 " stack_size=%" PRIu32, thread->kind,
                thread->deepest.bytes, thread->deepest.size);
    if (thread->start != 0)
        put_address(out, "start", thread->start_module, thread->start);
    put_text(out, "name", thread->name);
    fprintf(out, "%s%s\n", thread->is_main ? " main" : "", thread->sandboxed ? " sandboxed" : "");
}

static void put_histogram(FILE *out, const struct gmon_histogram *histogram)
{
    fprintf(out, "histogram low=0x%" PRIx64 " high=0x%" PRIx64 " bins=%" PRIu64 " rate=%" PRIu32,
            histogram->low, histogram->high, histogram->bin_count, histogram->rate);
    put_text(out, "unit", histogram->unit);
    fputc('\n', out);
    for (guint i = 0; i < histogram->bins->len; i++) {
        const struct gmon_bin *bin = GMON_BIN(histogram, i);
        fprintf(out, "bin start=0x%" PRIx64 " end=0x%" PRIx64 " count=%" PRIu64 "\n",
                gmon_histogram_edge(histogram, bin->index),
                gmon_histogram_edge(histogram, bin->index + 1), bin->count);
    }
}

static void put_arc(FILE *out, const struct gmon_arc *arc)
{
    fputs("arc", out);
    put_address(out, "caller", arc->caller_module, arc->caller);
    put_address(out, "callee", arc->callee_module, arc->callee);
    fprintf(out, " count=%" PRIu64, arc->count);
    put_index(out, "thread", arc->thread);
    fputs(arc->may_be_incomplete ? " incomplete" : "", out);
    fputc('\n', out);
}

static void put_frame(FILE *out, const struct gmon_frame *frame, guint index)
{
    fprintf(out, "frame id=%u", index);
    put_index(out, "parent", frame->parent);
    put_address(out, "address", frame->module, frame->address);
    fprintf(out, " weight=%" PRIu64 " thread=%" PRIu32 "\n", frame->weight, frame->thread);
}

static void put_timing(FILE *out, const struct gmon_timing *timing)
{
    fputs("timing", out);
    put_text(out, "name", timing->name);
    fprintf(out,
            " hz=%" PRIu32 " count=%" PRIu64 " total=%" PRIu64 " longest=%" PRIu32 " floor=%" PRIu32
            "\n",
            timing->hz, timing->count, timing->total, timing->longest, timing->floor);
    for (guint i = 0; i < timing->bins->len; i++)
        fprintf(out, "bucket number=%" PRIu64 " count=%" PRIu64 "\n", GMON_BIN(timing, i)->index,
                GMON_BIN(timing, i)->count);
}

static void put_name_row(FILE *out, const struct gmon_name_set *set, const void *row)
{
    fputs(set->name, out);
    for (size_t i = 0; i < set->column_count; i++) {
        const struct gmon_column *column = &set->columns[i];
        if (column->kind == GMON_COLUMN_TEXT)
            put_text(out, column->name, GMON_TEXT_IN(row, column));
        else if (column->kind == GMON_COLUMN_ADDRESS)
            fprintf(out, " %s=0x%" PRIx64, column->name, GMON_ADDRESS_IN(row, column));
        else
            fprintf(out, " %s=%" PRIu32, column->name, GMON_NUMBER_IN(row, column));
    }
    fputc('\n', out);
}

static void put_names(FILE *out, const struct gmon_names *names)
{
    for (size_t s = 0; s < GMON_NAME_SET_COUNT; s++) {
        const struct gmon_name_set *set = &gmon_name_sets[s];
        for (guint i = 0; i < gmon_name_rows(names, set)->len; i++)
            put_name_row(out, set, gmon_name_row(names, set, i));
    }
}

void report_write_dump(const struct gmon_profile *profile, const char *path, FILE *out)
{
    put_file(out, profile, path);
    put_run(out, &profile->run);
    for (guint i = 0; i < profile->modules->len; i++)
        put_module(out, GMON_MODULE(profile, i), i);
    for (guint i = 0; i < profile->threads->len; i++)
        put_thread(out, GMON_THREAD(profile, i), i);
    for (guint i = 0; i < profile->histograms->len; i++)
        put_histogram(out, GMON_HISTOGRAM(profile, i));
    for (guint i = 0; i < profile->arcs->len; i++)
        put_arc(out, GMON_ARC(profile, i));
    for (guint i = 0; i < profile->frames->len; i++)
        put_frame(out, GMON_FRAME(profile, i), i);
    for (guint i = 0; i < profile->basic_blocks->len; i++) {
        struct gmon_basic_block block = *GMON_BASIC_BLOCK(profile, i);
        fprintf(out, "basic_block address=0x%" PRIx64 " count=%" PRIu64 "\n", block.address,
                block.count);
    }
    for (guint i = 0; i < profile->timings->len; i++)
        put_timing(out, GMON_TIMING(profile, i));
    put_names(out, &profile->names);
}
