/* The transport that prints only when the application calls arcprof_pump() or arcprof_dump(). */
#include "runtime/core/block.h"
#include "runtime/firmware/transports/console.h"

/* arcprof_dump() fails once put() has refused a character this many times in a row. */
#define MAX_REFUSALS (UINT32_C(1) << 22)

enum { STEP = 8 };

static struct {
    int (*put)(int);
    bool pumping;    /* arcprof_pump() is running, and may have been preempted */
    bool put_failed; /* during this arcprof_dump() */
    volatile bool dump_wanted;
    bool in_dump;                   /* `dump` is under way; no arcs are drained meanwhile */
    uint16_t epoch;                 /* in which `line` was made */
    unsigned sent;                  /* characters of `line` */
    uint32_t lost_calls;            /* the low bits of the run's, when arcs were last drained */
    uint32_t first_slot, next_slot; /* of the pass over the table that is under way */
    struct arcprof_line line;
    struct arcprof_dump_state dump;
    char text[GMON_FRAME_MAX_LINE];
} deferred;

/* True if the table is five eighths full, or has turned a call away since the last drain. */
static bool arcprof_is_crowded(void)
{
    const struct arcprof_table_block *head = &arcprof_state.arcs->head;
    return head->used >= head->capacity * 5 / 8 ||
           deferred.lost_calls != (uint32_t)arcprof_state.run->lost_calls;
}

/* Every slot has its turn, so arcs that are no longer called leave the table for good, while the
 * others come back. A pass takes every STEPth slot, because a search gives up after a long run of
 * slots in use, and freeing neighbours would leave such runs elsewhere. */
static bool arcprof_start_calls(void)
{
    struct arcprof_state *state = &arcprof_state;
    const struct arcprof_table_block *head = &state->arcs->head;
    if (deferred.next_slot >= head->capacity)
        deferred.next_slot = deferred.first_slot = (deferred.first_slot + 3) % STEP;
    uintptr_t lock = arcprof_port_lock();
    deferred.lost_calls = (uint32_t)state->run->lost_calls;
    bool any = arcprof_calls_note(&arcprof_console_state.calls, &state->slots[deferred.next_slot]);
    arcprof_port_unlock(lock);
    if (any)
        arcprof_calls_frame(&arcprof_console_state.calls, &deferred.line, 0, 0);
    deferred.next_slot += STEP * arcprof_console_state.calls.slots;
    return any;
}

/* Makes the next line, and returns false if there is nothing to send. */
static bool arcprof_start_line(void)
{
    deferred.line.size = deferred.sent = 0;
    if (deferred.in_dump && arcprof_dump_frame(&deferred.dump, &deferred.line))
        return true;
    deferred.in_dump = deferred.dump_wanted;
    if (!deferred.in_dump)
        return arcprof_is_crowded() && arcprof_start_calls();
    uintptr_t lock = arcprof_port_lock();
    deferred.dump_wanted = false;
    arcprof_dump_begin(&deferred.dump);
    arcprof_port_unlock(lock);
    return arcprof_dump_frame(&deferred.dump, &deferred.line);
}

static void arcprof_finish_line(void)
{
    uintptr_t lock = arcprof_port_lock();
    arcprof_console_state.in_line = false;
    arcprof_state.log->characters += deferred.line.size;
    if (!deferred.in_dump && deferred.epoch == arcprof_state.epoch)
        arcprof_calls_remove(&arcprof_console_state.calls);
    arcprof_port_unlock(lock);
}

/* Returns true if there is a character to send. After arcprof_dump(), arcprof_reset() or
 * arcprof_init(), a line or a dump that was under way is out of date, and is given up. */
static bool arcprof_has_output(void)
{
    uint16_t epoch = arcprof_state.epoch;
    if (deferred.epoch != epoch) {
        deferred.epoch = epoch;
        deferred.in_dump = arcprof_console_state.in_line = false;
        deferred.line.size = 0;
    }
    return deferred.sent < deferred.line.size || arcprof_start_line();
}

static bool arcprof_send_characters(size_t limit)
{
    for (; !arcprof_state.dumping; limit--) {
        if (!arcprof_has_output())
            return deferred.dump_wanted;
        if (limit == 0 || deferred.epoch != arcprof_state.epoch)
            break;
        arcprof_console_state.in_line = true;
        if (deferred.put(deferred.text[deferred.sent]) < 0)
            break;
        if (++deferred.sent == deferred.line.size)
            arcprof_finish_line();
    }
    return true;
}

/* This is the put() of arcprof_dump(), which waits until the user's put() takes the character. */
static int arcprof_put_patiently(int character)
{
    for (uint32_t refusals = 0; !deferred.put_failed && deferred.put(character) < 0;)
        deferred.put_failed = ++refusals == MAX_REFUSALS;
    return character;
}

static bool arcprof_dump_now(void)
{
    deferred.put_failed = deferred.dump_wanted = false;
    return arcprof_print_dump() && !deferred.put_failed;
}

/* A handler that preempts arcprof_pump() may run on the same stack, but is no output. */
static void arcprof_time_pump(uintptr_t sp)
{
#if defined(ARCPROF_CORTEX_M) && __ARM_ARCH_ISA_THUMB == 2
    enum { ONLY_THIS_HANDLER_IS_ACTIVE = 1 << 11 }; /* RETTOBASE, in the ICSR */
    if (!(*(volatile uint32_t *)0xE000ED04 & ONLY_THIS_HANDLER_IS_ACTIVE))
        return;
#endif
    arcprof_time_output(sp);
}

static const struct arcprof_transport transport = {arcprof_count_elsewhere, arcprof_dump_now,
                                                   arcprof_add_log_block, arcprof_time_pump,
                                                   .drains = false};

const struct arcprof_transport *arcprof_deferred(int (*put)(int))
{
    deferred.put = put;
    arcprof_console_state.calls.step = STEP;
    deferred.line.text = deferred.text;
    deferred.line.limit = sizeof deferred.text;
    arcprof_console_state.put = arcprof_put_patiently;
    arcprof_console_state.locked = false;
    return &transport;
}

void arcprof_dump_later(void)
{
    deferred.dump_wanted = true;
}

int arcprof_pump(size_t limit)
{
    struct arcprof_state *state = &arcprof_state;
    if (state->transport != &transport ||
        !(deferred.sent < deferred.line.size || deferred.in_dump || deferred.dump_wanted ||
          arcprof_is_crowded()))
        return 0;
    uintptr_t lock = arcprof_port_lock();
    bool busy = deferred.pumping || state->dumping;
    deferred.pumping |= !busy;
    arcprof_port_unlock(lock);
    if (busy)
        return 1;
    arcprof_console_state.output_sp = (uintptr_t)__builtin_frame_address(0);
    bool more = arcprof_send_characters(limit);
    arcprof_console_state.output_sp = 0;
    deferred.pumping = false;
    return more;
}
