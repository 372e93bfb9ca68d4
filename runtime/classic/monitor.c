/* monitor(), as in Research Unix V9. Addresses in the buffer and the file are link-time ones, so
 * that 32 bits hold them and they mean the same in every run of a position-independent program. */
#include "arcprof/arcprof.h"
#include "gmon/format/mon_format.h"
#include "runtime/classic/call_counts.h"
#include "runtime/classic/region.h"
#include "runtime/classic/ticks.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/loader.h"
#include "runtime/linux/os/message.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"
#include "runtime/linux/store/output.h"
#include "runtime/linux/store/paths.h"
#include "runtime/linux/store/thread_profile.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct monitoring {
    unsigned char *buffer; /* NULL while stopped; aligned only for bins */
    struct gmon_mon_header header;
    size_t bin_count;
    struct arcprof_image module;
    struct arcprof_region region;
    struct arcprof_call_counts calls_before;
} monitored;

static bool is_forked_child;

static size_t slot_offset(size_t slot)
{
    return sizeof(struct gmon_mon_header) + slot * sizeof(struct gmon_mon_call);
}

static void count_monitor_ticks(uintptr_t pc, unsigned ticks)
{
    arcprof_region_count(&monitored.region, pc, ticks);
}

/* Puts the module's call records into the buffer's slots and, unless it is NULL, into `output`.
 * Returns how many there are, which may be more than the slots. */
static uint32_t store_calls(const struct arcprof_call_counts *calls, struct arcprof_output *output)
{
    uint32_t stored = 0, slots = monitored.header.call_count;
    for (size_t i = 0; slots > 0 && i < calls->capacity; i++) {
        uintptr_t callee = calls->slots[i].callee;
        uint64_t left = arcprof_image_holds(&monitored.module, callee) ? calls->slots[i].count : 0;
        /* Readers add up the records of one function. */
        for (struct gmon_mon_call record; left > 0; left -= record.count, stored++) {
            record.address = (uint32_t)(callee - monitored.module.bias);
            record.count = left < UINT32_MAX ? (uint32_t)left : UINT32_MAX;
            if (stored < slots)
                memcpy(monitored.buffer + slot_offset(stored), &record, sizeof record);
            if (output)
                arcprof_output_write(output, &record, sizeof record);
        }
    }
    return stored;
}

/* The file is a copy of the buffer, except that it also holds the calls that found no slot. */
static int write_mon_out(const char *path, const struct arcprof_call_counts *calls)
{
    struct gmon_mon_header header = monitored.header;
    uint32_t records = store_calls(calls, NULL), slots = header.call_count;
    struct arcprof_output *output = arcprof_output_open(path);
    if (!output)
        return errno;
    header.call_count = records > slots ? records : slots;
    arcprof_output_write(output, &header, sizeof header);
    store_calls(calls, output);
    size_t rest = slot_offset(records < slots ? records : slots);
    size_t end = slot_offset(slots) + monitored.bin_count * GMON_MON_BIN_SIZE;
    arcprof_output_write(output, monitored.buffer + rest, end - rest);
    return arcprof_output_close(output, rename);
}

static int save_monitoring(void)
{
    char path[PATH_MAX];
    struct arcprof_text text = ARCPROF_TEXT(path);
    arcprof_paths_add_absolute(&text, "mon.out");
    if (is_forked_child) {
        arcprof_text_add(&text, ".");
        arcprof_text_add_number(&text, (uint64_t)getpid());
    }
    struct arcprof_call_counts calls = {0};
    int error = text.overflowed ? ENAMETOOLONG : arcprof_call_counts_take(&calls) ? 0 : ENOMEM;
    if (!error) {
        arcprof_call_counts_subtract(&calls, &monitored.calls_before);
        error = write_mon_out(path, &calls);
    }
    arcprof_call_counts_clear(&calls);
    if (error)
        arcprof_output_complain(path, error);
    return error;
}

static int stop_monitoring(void)
{
    if (!monitored.buffer)
        return 0;
    arcprof_ticks_listen(ARCPROF_TICKS_MONITOR, NULL);
    int error = save_monitoring();
    arcprof_call_counts_clear(&monitored.calls_before);
    monitored.buffer = NULL;
    return error;
}

static void stop_at_exit(void)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    stop_monitoring();
    arcprof_guard_leave(&guard);
}

/* A child starts from nothing, in a buffer and a file of its own. */
static void monitor_child(void)
{
    is_forked_child = true;
    if (!monitored.buffer)
        return;
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    size_t bins_at = slot_offset(monitored.header.call_count);
    arcprof_call_counts_clear(&monitored.calls_before);
    monitored.buffer =
        arcprof_map(bins_at + monitored.bin_count * GMON_MON_BIN_SIZE, MAP_PRIVATE, -1, 0);
    if (monitored.buffer)
        monitored.region.bins = monitored.buffer + bins_at;
    else
        monitored.region.bin_count = 0;
    arcprof_guard_leave(&guard);
}

static void register_handlers(void)
{
    atexit(stop_at_exit);
    pthread_atfork(NULL, NULL, monitor_child);
}

/* Classic callers ignore the result, so a refusal is also printed. */
static int refuse_monitoring(int error, const char *why)
{
    arcprof_warn("monitor: ", why, (const char *)NULL);
    return error;
}

/* Checks the arguments and fills in `plan`, without touching the buffer. Returns 0 or an errno. */
static int plan_monitoring(struct monitoring *plan, uintptr_t low, uintptr_t high, size_t bytes,
                           size_t nfunc)
{
    /* One end may lie outside the module: old programs pass 2 for the start of the code. */
    if (low >= high ||
        !(arcprof_loader_find(high - 1, &plan->module) || arcprof_loader_find(low, &plan->module)))
        return refuse_monitoring(EINVAL, "low and high do not enclose any code");
    if (!plan->buffer || (uintptr_t)plan->buffer % GMON_MON_BIN_SIZE != 0)
        return refuse_monitoring(EINVAL, "the buffer is null or at an odd address");
    if (nfunc > bytes / sizeof(struct gmon_mon_call) || slot_offset(nfunc) > bytes)
        return refuse_monitoring(
            ENOBUFS, "the buffer is too small for the call counts; enlarge it, or lower nfunc");

    low = (low > plan->module.start ? low : plan->module.start) & ~(uintptr_t)1;
    size_t bin_count = (bytes - slot_offset(nfunc)) / GMON_MON_BIN_SIZE;
    uint64_t words = ((uint64_t)(high - low) + 1) / 2;
    /* Spare bins widen the stated range instead of pushing the scale above one bin a word. V9 and
     * System V then agree on the scale, so a reader need not be told which wrote the file. */
    uint64_t range = 2 * (words > bin_count ? words : bin_count);
    uint64_t first = low - plan->module.bias, scale = gmon_mon_scale(bin_count, range);
    if (scale == 0)
        return refuse_monitoring(
            ENOBUFS,
            "the buffer is too small for the bins of this range; enlarge it, or narrow the range");
    if (first + range > UINT32_MAX || nfunc > UINT32_MAX)
        return refuse_monitoring(EOVERFLOW, "mon.out cannot hold link-time addresses over 4 GiB");

    plan->header =
        (struct gmon_mon_header){(uint32_t)first, (uint32_t)(first + range), (uint32_t)nfunc};
    plan->bin_count = bin_count;
    plan->region = (struct arcprof_region){
        .bins = plan->buffer + slot_offset(nfunc),
        .bin_count = words < bin_count ? (size_t)words : bin_count,
        .offset = low,
        .scale = (uint32_t)scale,
    };
    return 0;
}

static int start_monitoring(uintptr_t low, uintptr_t high, void *buffer, size_t bytes, size_t nfunc)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct monitoring plan = {.buffer = buffer};
    int error = plan_monitoring(&plan, low, high, bytes, nfunc);
    if (error)
        return error;
    arcprof_thread_profiles_keep_processes_apart();
    if (!arcprof_call_counts_take(&plan.calls_before))
        return refuse_monitoring(ENOMEM, "out of memory");

    arcprof_ticks_listen(ARCPROF_TICKS_MONITOR, NULL);
    arcprof_call_counts_clear(&monitored.calls_before);
    monitored = plan;
    memset(buffer, 0, slot_offset(nfunc));
    memcpy(buffer, &plan.header, sizeof plan.header);
    if (arcprof_ticks_listen(ARCPROF_TICKS_MONITOR, count_monitor_ticks) != 0) {
        monitored.buffer = NULL;
        return refuse_monitoring(
            errno, "cannot start a timer; see ulimit -i and -v, and any seccomp filter");
    }
    pthread_once(&once, register_handlers);
    return 0;
}

/* Weak, because many programs have a `monitor` of their own. */
__attribute__((weak)) ARCPROF_PUBLIC int monitor(const void *low, const void *high, void *buffer,
                                                 size_t bytes, size_t nfunc)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    int error = low ? start_monitoring((uintptr_t)low, (uintptr_t)high, buffer, bytes, nfunc)
                    : stop_monitoring();
    arcprof_guard_leave(&guard);
    if (error)
        errno = error;
    return error ? -1 : 0;
}
