/* The transport that writes files on the debugger's host. Drained arcs wait in a file of their own
 * and each dump copies them, so the last dump stays whole while the firmware runs on. */
#include "runtime/firmware/port.h"
#include "runtime/firmware/transports/gmon_out.h"
#include "runtime/firmware/transports/host_files.h"
#include "runtime/firmware/transports/transport.h"

#ifdef ARCPROF_HAS_HOST_FILES

struct host_file {
    uintptr_t handle;
    size_t size; /* moved so far */
    bool failed;
};

static struct {
    struct arcprof_writer writer;      /* its context is the file that `pending` is for */
    uint8_t pending_size, pending[23]; /* each call of the debugger is slow */
    const char *path;
    struct host_file drained;
} host;

__attribute__((noinline)) static void arcprof_open(struct host_file *file, const char *path,
                                                   bool writing)
{
    intptr_t handle = host_open(path, writing);
    file->handle = (uintptr_t)handle;
    file->size = 0;
    file->failed = handle < 0;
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

/* Writes what is pending, and sends what follows to `file`. */
__attribute__((noinline)) static void arcprof_switch_to(struct host_file *file)
{
    if (host.pending_size > 0)
        arcprof_move(host.writer.context, HOST_WRITE, host.pending, host.pending_size);
    host.pending_size = 0;
    host.writer.context = file;
}

static void arcprof_append(void *file, const void *bytes, size_t size)
{
    for (const uint8_t *byte = bytes; size > 0; size--) {
        host.pending[host.pending_size++] = *byte++;
        if (host.pending_size == sizeof host.pending)
            arcprof_switch_to(file);
    }
}

static void arcprof_drain_arc(uintptr_t caller, uintptr_t callee, arcprof_count count)
{
    struct arcprof_block *run = &arcprof_state.run->block;
    if (!(run->flags & ARCPROF_RUN_DRAINED)) {
        run->flags |= ARCPROF_RUN_DRAINED;
        arcprof_switch_to(&host.drained);
        if (host.drained.size > 0)
            host_close(host.drained.handle);
        arcprof_open(&host.drained, ARCPROF_DRAIN_FILE, true);
    }
    arcprof_write_arc(&host.writer, caller, callee, count);
}

/* Drains the whole table, so that the arcs still in use return to their home slots. It holds the
 * lock while it writes, which costs nothing because the debugger halts the processor anyway. Code
 * that interrupts it between two arcs can drain or dump too. */
static void arcprof_drain_to_host(uintptr_t caller, uintptr_t callee)
{
    struct arcprof_state *state = &arcprof_state;
    uintptr_t lock = state->lock_state;
    state->drain_sp = (uintptr_t)__builtin_frame_address(0);
    arcprof_drain_arc(caller, callee, 1);
    for (struct arcprof_arc *slot = state->slots; slot < arcprof_slots_end(); slot++) {
        arcprof_port_yield(lock);
        if (state->dumping)
            break;
        if ((callee = arcprof_arcs_remove(state->arcs, slot)))
            arcprof_drain_arc(slot->caller, callee, slot->count);
    }
    state->drain_sp = 0;
}

static void copy_drained_arcs(struct host_file *dump)
{
    struct host_file source;
    arcprof_open(&source, ARCPROF_DRAIN_FILE, false);
    dump->failed |= source.failed | host.drained.failed;
    while (!dump->failed && source.size < host.drained.size) {
        uint8_t bytes[128];
        size_t left = host.drained.size - source.size;
        size_t size = left < sizeof bytes ? left : sizeof bytes;
        arcprof_move(&source, HOST_READ, bytes, size);
        dump->failed = source.failed;
        arcprof_move(dump, HOST_WRITE, bytes, size);
    }
    host_close(source.handle);
}

static bool arcprof_dump_to_host(void)
{
    struct host_file dump;
    arcprof_open(&dump, host.path, true);
    arcprof_switch_to(&dump);
    arcprof_write_profile(&host.writer);
    arcprof_switch_to(&dump);
    if (arcprof_state.run->block.flags & ARCPROF_RUN_DRAINED)
        copy_drained_arcs(&dump);
    arcprof_stream_end(&host.writer);
    arcprof_switch_to(&host.drained);
    host_close(dump.handle);
    return !dump.failed;
}

const struct arcprof_transport *arcprof_semihosting(const char *path)
{
    static const struct arcprof_transport transport = {arcprof_drain_to_host, arcprof_dump_to_host,
                                                       .drains = true};
    host.path = path;
    host.writer.sink = arcprof_append;
    return &transport;
}

#endif
