/* The transports that print frames at once, through the user's put(). */
#include "runtime/firmware/transports/console.h"

#include "runtime/core/block.h"

enum { MAX_LOST_ARC_BYTES = 8192 };

struct arcprof_console arcprof_console_state;

ARCPROF_INLINE uint8_t *add_log_block(uint8_t *start, size_t size, size_t bit_bytes)
{
    struct arcprof_log_block *log = (void *)start;
    arcprof_block_begin(&log->block, sizeof *log + bit_bytes);
    log->buffer_size = (uint32_t)size;
    arcprof_block_publish(&log->block, ARCPROF_BLOCK_LOG);
    arcprof_state.log = log;
    return start + sizeof *log + bit_bytes;
}

/* A console that drains at once sees every arc, and needs no bits for lost ones. */
static uint8_t *add_plain_log_block(uint8_t *start, size_t size)
{
    return add_log_block(start, size, 0);
}

uint8_t *arcprof_add_log_block(uint8_t *start, size_t size)
{
    /* The bits take a thirty-second of the buffer, in steps of 16 bytes. */
    size_t bit_bytes = size / 512 * 16;
    return add_log_block(start, size,
                         bit_bytes < MAX_LOST_ARC_BYTES ? bit_bytes : MAX_LOST_ARC_BYTES);
}

static void arcprof_lose_call(uintptr_t caller, uintptr_t callee)
{
    struct arcprof_log_block *log = arcprof_state.log;
    uint32_t bits = 8 * (log->block.size - (uint32_t)sizeof *log);
    uint32_t bit = gmon_lost_arc_bit((uint32_t)caller, (uint32_t)callee, bits);
    if (bits > 0)
        ((uint8_t *)(log + 1))[bit / 8] |= (uint8_t)(1 << bit % 8);
    arcprof_state.run->lost_calls++;
}

/* In a table that is nearly full, a second search would only make each lost call slower. */
void arcprof_count_elsewhere(uintptr_t caller, uintptr_t callee)
{
    struct arcprof_arc_table *table = arcprof_state.arcs;
    uint32_t hash = (uint32_t)(caller ^ callee << 11);
    bool has_room = table->head.used < table->head.capacity * 7 / 8;
    for (unsigned probes = 0; has_room && probes < ARCPROF_MAX_PROBES; probes++) {
        hash = hash * ARCPROF_HASH_MULTIPLIER + 1;
        struct arcprof_arc *slot = &table->slots[arcprof_slot_of_hash(hash, table->head.capacity)];
        if (slot->callee == 0) {
            slot->count = 0;
            slot->caller = caller;
            arcprof_order_stores();
            slot->callee = callee;
            table->head.used++;
        }
        if (slot->callee == callee && slot->caller == caller && slot->count != ARCPROF_COUNT_FULL) {
            slot->count++;
            return;
        }
    }
    arcprof_lose_call(caller, callee);
}

void arcprof_time_output(uintptr_t sp)
{
    uintptr_t top = arcprof_console_state.output_sp;
    if (arcprof_interrupted_output(top ? top : arcprof_state.drain_sp, sp))
        arcprof_state.log->samples++;
}

/* Prints a line, but gives up if a dump or a reset has ended the `epoch` that it was made in. */
static void arcprof_print_line(const struct arcprof_line *line, uint16_t epoch)
{
    for (unsigned i = 0; i < line->size && epoch == arcprof_state.epoch; i++)
        arcprof_console_state.put(line->text[i]);
    arcprof_state.log->characters += line->size;
}

/* Sends one frame of calls. The caller holds the lock, and `lock` is the state that releases it.
 * Unless the console is a locked one, the lock is released meanwhile, and the table may then fill
 * all its slots. Returns false if the frame was given up, and its calls are still in the table. */
static bool send_calls(uintptr_t caller, uintptr_t callee, uintptr_t lock)
{
    struct arcprof_console *console = &arcprof_console_state;
    struct arcprof_table_block *head = &arcprof_state.arcs->head;
    char text[ARCPROF_CALLS_LINE];
    struct arcprof_line line;
    line.text = text;
    line.limit = sizeof text;
    uint32_t limit = head->limit;
    uint16_t epoch = arcprof_state.epoch;
    head->limit = head->capacity;
    console->in_line = true;
    if (!console->locked)
        arcprof_port_unlock(lock);
    arcprof_calls_frame(&console->calls, &line, caller, callee);
    arcprof_print_line(&line, epoch);
    if (!console->locked)
        arcprof_port_lock();
    console->in_line = false;
    bool sent = epoch == arcprof_state.epoch;
    if (sent) {
        arcprof_state.log->drained_calls += callee != 0;
        arcprof_calls_remove(&console->calls);
    } else if (callee && !arcprof_arcs_count(arcprof_state.arcs, caller, callee)) {
        arcprof_state.run->lost_calls++;
    }
    head->limit = limit;
    return sent;
}

/* Drains the whole table, so that the arcs still in use return to their home slots. The console is
 * free between any two lines, so code that interrupts us there can drain too. */
static void arcprof_drain_to_console(uintptr_t caller, uintptr_t callee)
{
    struct arcprof_state *state = &arcprof_state;
    if (arcprof_console_state.in_line) {
        state->run->lost_calls++;
        return;
    }
    uintptr_t lock = state->lock_state;
    state->drain_sp = (uintptr_t)__builtin_frame_address(0);
    struct arcprof_calls *calls = &arcprof_console_state.calls;
    calls->step = 1;
    for (struct arcprof_arc *slot = state->slots; slot < arcprof_slots_end();) {
        if ((arcprof_calls_note(calls, slot) || callee) && !send_calls(caller, callee, lock))
            break;
        slot += calls->slots;
        callee = 0;
        arcprof_port_yield(lock);
        if (arcprof_console_state.in_line || state->dumping)
            break;
    }
    state->drain_sp = 0;
}

bool arcprof_print_dump(void)
{
    struct arcprof_state *state = &arcprof_state;
    char text[GMON_FRAME_MAX_LINE];
    struct arcprof_line line;
    line.text = text;
    line.limit = sizeof text;
    struct arcprof_dump_state dump;
    uint16_t epoch = ++state->epoch;
    arcprof_console_state.output_sp = (uintptr_t)text + sizeof text;
    if (arcprof_console_state.in_line)
        arcprof_console_state.put('\n');
    for (arcprof_dump_begin(&dump); epoch == state->epoch && arcprof_dump_frame(&dump, &line);)
        arcprof_print_line(&line, epoch);
    arcprof_console_state.output_sp = 0;
    return epoch == state->epoch;
}

const struct arcprof_transport *arcprof_console(int (*put)(int))
{
    static const struct arcprof_transport transport = {arcprof_drain_to_console, arcprof_print_dump,
                                                       add_plain_log_block, arcprof_time_output,
                                                       .drains = true};
    arcprof_console_state.put = put;
    arcprof_console_state.locked = false;
    return &transport;
}

/* No sample can see its drains, so its output is not timed. */
const struct arcprof_transport *arcprof_console_locked(int (*put)(int))
{
    static const struct arcprof_transport transport = {arcprof_drain_to_console, arcprof_print_dump,
                                                       add_plain_log_block, .drains = true};
    arcprof_console_state.put = put;
    arcprof_console_state.locked = true;
    return &transport;
}

const struct arcprof_transport *arcprof_console_undrained(int (*put)(int))
{
    static const struct arcprof_transport transport = {arcprof_count_elsewhere, arcprof_print_dump,
                                                       arcprof_add_log_block, arcprof_time_output,
                                                       .drains = false};
    arcprof_console_state.put = put;
    arcprof_console_state.locked = false;
    return &transport;
}
