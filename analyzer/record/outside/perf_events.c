#include "analyzer/record/outside/perf_events.h"

#include "analyzer/record/clock.h"
#include "analyzer/record/procfs.h"
#include "gmon/base/compare.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Rings are locked memory. An ordinary user may have 512 KiB for each CPU, and RLIMIT_MEMLOCK
     * on top of that. */
    LARGEST_RING = 4 << 20,
    SMALLEST_RING = 128 << 10,
    ALL_RINGS = 64 << 20,
    LARGEST_STACK_COPY = 32 << 10,
    SMALLEST_STACK_COPY = 8 << 10,
    WANTED_CAPACITY_MS = 50,
    DRAINS_PER_CAPACITY = 4,
    /* The period is longer by one part in this many, so that no loop on a timer keeps step. */
    ODD_PART = 331,
};

struct ring {
    int cpu, descriptor; /* of an event that counts nothing */
    struct perf_event_mmap_page *control;
    const uint8_t *data;
    uint64_t end; /* of the records that are being drained */
};

struct pending_record {
    uint64_t time, position;
    const struct ring *ring;
};

#define RING(events, i) (&g_array_index((events)->rings, struct ring, i))

static int open_event(const struct perf_event_attr *attributes, pid_t tid, int cpu)
{
    return (int)syscall(SYS_perf_event_open, attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static struct perf_event_attr idle_event(bool sees_kernel)
{
    return (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof(struct perf_event_attr),
                                    .config = PERF_COUNT_SW_DUMMY,
                                    .disabled = 1,
                                    .exclude_kernel = !sees_kernel,
                                    .exclude_hv = 1,
                                    .use_clockid = 1,
                                    .clockid = CLOCK_MONOTONIC};
}

static bool is_granted(bool sees_kernel)
{
    struct perf_event_attr attributes = idle_event(sees_kernel);
    int descriptor = open_event(&attributes, 0, -1);
    return descriptor >= 0 && close(descriptor) == 0;
}

/* A seccomp filter may kill whoever asks, so a child asks first. It ends without running the
 * recorder's exit handlers. */
static bool asking_is_fatal(void)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        is_granted(false);
        raise(SIGKILL);
    }
    int status;
    return child < 0 || waitpid(child, &status, 0) != child || WTERMSIG(status) != SIGKILL;
}

static long kernel_setting(const char *name, long otherwise)
{
    g_autofree char *path = g_strconcat("/proc/sys/kernel/", name, NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? strtol(text, NULL, 10) : otherwise;
}

static bool check_granted(GError **error)
{
    struct procfs_ids own = {0};
    bool has_filter = procfs_read_ids(getpid(), &own) && own.seccomp_filters > 0;
    if (!(has_filter && asking_is_fatal()) && is_granted(false))
        return true;
    long paranoid = kernel_setting("perf_event_paranoid", 0);
    if (has_filter && paranoid <= 2)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "a seccomp filter forbids perf events; start a container with 'docker run "
                         "--cap-add=PERFMON', and keep 'sysctl kernel.perf_event_paranoid=2'");
    return gmon_fail(error, GMON_ERROR_INPUT,
                     "the kernel refuses perf events, and kernel.perf_event_paranoid is %ld; allow "
                     "them with 'sudo sysctl kernel.perf_event_paranoid=%ld'",
                     paranoid, MIN(paranoid, 2));
}

static void remove_rings(struct perf_events *events)
{
    for (guint i = 0; i < events->rings->len; i++) {
        munmap(RING(events, i)->control, events->ring_size + (size_t)getpagesize());
        close(RING(events, i)->descriptor);
    }
    g_array_set_size(events->rings, 0);
}

static bool make_rings(struct perf_events *events, long cpu_count)
{
    struct perf_event_attr attributes = idle_event(false);
    for (int cpu = 0; cpu < cpu_count; cpu++) {
        struct ring ring = {.cpu = cpu, .descriptor = open_event(&attributes, 0, cpu)};
        if (ring.descriptor < 0)
            continue; /* The CPU is offline. */
        ring.control = mmap(NULL, events->ring_size + (size_t)getpagesize(), PROT_READ | PROT_WRITE,
                            MAP_SHARED, ring.descriptor, 0);
        if (ring.control == MAP_FAILED) {
            close(ring.descriptor);
            remove_rings(events);
            return false;
        }
        ring.data = (const uint8_t *)ring.control + getpagesize();
        g_array_append_val(events->rings, ring);
    }
    return events->rings->len > 0;
}

static bool make_largest_rings(struct perf_events *events, unsigned rate, GError **error)
{
    long cpu_count = sysconf(_SC_NPROCESSORS_CONF);
    size_t wanted = MIN((size_t)rate * LARGEST_STACK_COPY / 1000 * WANTED_CAPACITY_MS * 4,
                        ALL_RINGS / (size_t)MAX(cpu_count, 1));
    for (events->ring_size = LARGEST_RING; events->ring_size >= SMALLEST_RING;
         events->ring_size /= 2)
        if (events->ring_size <= MAX(wanted, SMALLEST_RING) && make_rings(events, cpu_count))
            return true;
    return gmon_fail(error, GMON_ERROR_INPUT,
                     "too little memory may be locked for perf events; raise 'ulimit -l', or use "
                     "'sudo sysctl kernel.perf_event_mlock_kb=2052'");
}

static void choose_attributes(struct perf_events *events, unsigned rate)
{
    size_t copy = CLAMP(events->ring_size * 1000 / rate / WANTED_CAPACITY_MS / 8 * 8,
                        SMALLEST_STACK_COPY, LARGEST_STACK_COPY);
    events->period_ns = NS_PER_SECOND / rate + NS_PER_SECOND / rate / ODD_PART;
    events->drain_interval_us =
        (gint64)(events->ring_size / copy * events->period_ns / NS_PER_US / DRAINS_PER_CAPACITY);
    events->sees_kernel = is_granted(true);
    struct perf_event_attr *attributes = &events->attributes;
    *attributes = idle_event(events->sees_kernel);
    attributes->config = PERF_COUNT_SW_TASK_CLOCK;
    attributes->sample_period = events->period_ns;
    attributes->sample_type = PERF_SAMPLE_FIELDS;
    attributes->sample_regs_user = PERF_REGISTER_MASK;
    attributes->sample_stack_user = (uint32_t)copy;
    attributes->inherit = attributes->sample_id_all = attributes->exclude_callchain_kernel = 1;
    attributes->mmap = attributes->mmap2 = attributes->task = 1;
    attributes->comm = attributes->comm_exec = 1;
}

struct perf_events *perf_events_new(unsigned rate, GError **error)
{
    if (!check_granted(error))
        return NULL;
    /* Near its limit the kernel drops samples without a word. */
    rate =
        (unsigned)CLAMP(kernel_setting("perf_event_max_sample_rate", INT32_MAX) / 2, 1, (long)rate);
    struct perf_events *events = g_new(struct perf_events, 1);
    *events = (struct perf_events){
        .rings = g_array_new(false, false, sizeof(struct ring)),
        .events = g_array_new(false, false, sizeof(struct pollfd)),
        .owners = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .pending = g_array_new(false, false, sizeof(struct pending_record)),
        .whole_record = g_malloc(UINT16_MAX)};
    if (make_largest_rings(events, rate, error))
        choose_attributes(events, rate);
    else
        g_clear_pointer(&events, perf_events_free);
    return events;
}

static void close_events_from(struct perf_events *events, guint first)
{
    for (guint i = first; i < events->events->len; i++)
        close(g_array_index(events->events, struct pollfd, i).fd);
    g_array_set_size(events->events, first);
}

void perf_events_free(struct perf_events *events)
{
    close_events_from(events, 0);
    remove_rings(events);
    g_array_unref(events->rings);
    g_array_unref(events->events);
    g_hash_table_unref(events->owners);
    g_array_unref(events->pending);
    g_free(events->whole_record);
    g_free(events);
}

/* An event hangs up once its thread and all that inherited from it have ended. */
static void close_finished_events(struct perf_events *events)
{
    struct pollfd *all = (struct pollfd *)(void *)events->events->data;
    poll(all, events->events->len, 0);
    for (guint i = events->events->len; i-- > 0;) {
        if (all[i].revents & POLLHUP) {
            close(all[i].fd);
            g_array_remove_index_fast(events->events, i);
        }
    }
    events->events_after_sweep = events->events->len;
}

static bool open_for_ring(struct perf_events *events, pid_t tid, const struct ring *ring)
{
    struct perf_event_attr attributes = events->attributes;
    attributes.enable_on_exec = tid == 0;
    struct pollfd event = {.fd = open_event(&attributes, tid, ring->cpu)};
    if (event.fd < 0)
        return false;
    g_array_append_val(events->events, event);
    uint64_t id = 0;
    if (ioctl(event.fd, PERF_EVENT_IOC_SET_OUTPUT, ring->descriptor) != 0 ||
        syscall(SYS_ioctl, event.fd, PERF_EVENT_IOC_ID, &id) != 0) /* too wide for musl's ioctl() */
        return false;
    g_hash_table_insert(events->owners, g_memdup2(&id, sizeof id),
                        GINT_TO_POINTER(tid ? tid : getpid()));
    return tid == 0 || ioctl(event.fd, PERF_EVENT_IOC_ENABLE, 0) == 0;
}

bool perf_events_open(struct perf_events *events, pid_t tid)
{
    if (events->events->len > 2 * events->events_after_sweep)
        close_finished_events(events);
    guint first = events->events->len;
    for (guint i = 0; i < events->rings->len; i++) {
        if (!open_for_ring(events, tid, RING(events, i))) {
            int cause = errno;
            close_events_from(events, first);
            errno = cause;
            return false;
        }
    }
    return true;
}

pid_t perf_events_owner(const struct perf_events *events, uint64_t event_id)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(events->owners, &event_id));
}

/* No word of a record lies across the end of its ring. */
static const uint64_t *word_at(const struct perf_events *events, const struct ring *ring,
                               uint64_t position)
{
    return (const uint64_t *)(const void *)(ring->data + position % events->ring_size);
}

static struct perf_event_header header_at(const struct perf_events *events, const struct ring *ring,
                                          uint64_t position)
{
    struct perf_event_header header;
    memcpy(&header, word_at(events, ring, position), sizeof header);
    return header;
}

/* The kernel aligns the ring's positions to 8 bytes, though their type does not say so on i386. */
static _Atomic uint64_t *shared_word(void *position)
{
    return position;
}

static void list_records(struct perf_events *events, struct ring *ring)
{
    ring->end = atomic_load_explicit(shared_word(&ring->control->data_head), memory_order_acquire);
    for (uint64_t position = ring->control->data_tail; position < ring->end;) {
        struct perf_event_header header = header_at(events, ring, position);
        if (header.size == 0 || header.size % sizeof(uint64_t) != 0)
            return;
        uint64_t time_at = position + perf_record_time_index(header) * sizeof(uint64_t);
        struct pending_record record = {*word_at(events, ring, time_at), position, ring};
        g_array_append_val(events->pending, record);
        position += header.size;
    }
}

static int compare_times(const void *left, const void *right)
{
    return COMPARE(((const struct pending_record *)left)->time,
                   ((const struct pending_record *)right)->time);
}

void perf_events_drain(struct perf_events *events, perf_record_visitor *visit, void *context)
{
    g_array_set_size(events->pending, 0);
    for (guint i = 0; i < events->rings->len; i++)
        list_records(events, RING(events, i));
    g_array_sort(events->pending, compare_times);
    for (guint i = 0; i < events->pending->len; i++) {
        struct pending_record next = g_array_index(events->pending, struct pending_record, i);
        const uint64_t *words = word_at(events, next.ring, next.position);
        size_t size = header_at(events, next.ring, next.position).size;
        size_t before_end = events->ring_size - next.position % events->ring_size;
        if (size > before_end) {
            memcpy((uint8_t *)events->whole_record + before_end, next.ring->data,
                   size - before_end);
            words = memcpy(events->whole_record, words, before_end);
        }
        struct perf_record record;
        if (perf_record_parse(words, size, &record))
            visit(context, &record);
    }
    for (guint i = 0; i < events->rings->len; i++)
        atomic_store_explicit(shared_word(&RING(events, i)->control->data_tail),
                              RING(events, i)->end, memory_order_release);
}
