/* The transport that writes files on the debugger's host. Drained arcs wait in a file of their own
 * and each dump copies them, so the last dump stays whole while the firmware runs on. */
#include "runtime/firmware/transports/host_files.h"
#include "runtime/firmware/transports/transport.h"

#ifdef ARCPROF_HAS_HOST_FILES

struct host_file {
    uintptr_t handle;
    size_t size; /* moved so far; 0 once the file is closed */
    bool failed;
};

static struct {
    const char *path;
    struct host_file drained, dump;
} host;

__attribute__((noinline)) static void arcprof_open(struct host_file *file, const char *path,
                                                   bool writing)
{
    intptr_t handle = host_open(path, writing);
    file->handle = (uintptr_t)handle;
    file->size = 0;
    file->failed = handle < 0;
}

static void arcprof_close(struct host_file *file)
{
    if (file->size > 0)
        host_close(file->handle);
    file->size = 0;
}

/* After a failure nothing more is written, so a reader finds the file cut short. */
static void arcprof_move(struct host_file *file, uintptr_t call, const uint8_t *bytes, size_t size)
{
    if (file->failed || size == 0)
        return;
    intptr_t result = arcprof_host_call(call, file->handle, (uintptr_t)bytes, size);
    file->failed = host_bytes_moved(result, size) != size;
    file->size += size;
}

/* Not inlined, so that a drain's stack need not hold the buffer. */
__attribute__((noinline)) static void copy_drained_arcs(void)
{
    struct host_file source;
    arcprof_open(&source, ARCPROF_DRAIN_FILE, false);
    host.dump.failed |= source.failed | host.drained.failed;
    while (!host.dump.failed && source.size < host.drained.size) {
        uint8_t bytes[128];
        size_t left = host.drained.size - source.size;
        size_t size = left < sizeof bytes ? left : sizeof bytes;
        arcprof_move(&source, HOST_READ, bytes, size);
        host.dump.failed = source.failed;
        arcprof_move(&host.dump, HOST_WRITE, bytes, size);
    }
    host_close(source.handle);
}

static bool arcprof_send_to_host(enum gmon_console_kind kind, bool first, const uint8_t *payload,
                                 size_t size)
{
    struct host_file *file = kind == GMON_CONSOLE_DRAINED ? &host.drained : &host.dump;
    const char *path = kind == GMON_CONSOLE_DRAINED ? ARCPROF_DRAIN_FILE : host.path;
    if (first) {
        arcprof_close(file);
        arcprof_open(file, path, true);
    }
    arcprof_move(file, HOST_WRITE, payload, size);
    if (kind == GMON_CONSOLE_RECALL)
        copy_drained_arcs();
    if (kind == GMON_CONSOLE_END)
        arcprof_close(file);
    return !file->failed;
}

const struct arcprof_transport *arcprof_semihosting(const char *path)
{
    /* A drain keeps the lock, which costs nothing because the debugger halts the processor
     * anyway. */
    static const struct arcprof_transport transport = {arcprof_send_to_host, .drains = true,
                                                       .locked = true, .max_bins = UINT16_MAX};
    host.path = path;
    return &transport;
}

#endif
