#include "runtime/core/arcs.h"

#include "arcprof/arcprof.h"
#include "runtime/core/block.h"
#include "runtime/core/port.h"

void arcprof_arcs_init(struct arcprof_arc_table *table, uint32_t capacity, uint32_t limit,
                       uint32_t thread)
{
    struct arcprof_table_block *head = &table->head;
    arcprof_block_begin(&head->block, sizeof *table + capacity * sizeof table->slots[0]);
    head->address_size = sizeof(uintptr_t);
    head->count_size = sizeof(arcprof_count);
    head->entry_size = sizeof table->slots[0];
    head->owner = thread;
    head->capacity = capacity;
    head->limit = limit;
    arcprof_block_publish(&head->block, ARCPROF_BLOCK_ARCS);
}

/* Changing the count from 0 to 1 claims the slot. A handler that interrupts the rest sees a slot
 * that matches nothing, and claims another. Readers add the two up. */
static bool take_slot(struct arcprof_arc_table *table, struct arcprof_arc *slot, uintptr_t caller,
                      uintptr_t callee)
{
    if (!arcprof_port_claim(&slot->count))
        return false;
    slot->caller = caller;
    arcprof_order_stores();
    slot->callee = callee;
    table->head.used++;
    return true;
}

bool arcprof_arcs_count(struct arcprof_arc_table *table, uintptr_t caller, uintptr_t callee)
{
    uint32_t index = arcprof_port_home(table, caller, callee);
    for (unsigned probes = 0; probes < ARCPROF_MAX_PROBES; probes++) {
        struct arcprof_arc *slot = &table->slots[index];
        if (slot->callee == callee && slot->caller == caller && slot->count != ARCPROF_COUNT_FULL) {
            arcprof_port_increment(&slot->count);
            return true;
        }
        if (slot->callee == 0) {
            if (table->head.used >= table->head.limit)
                return false;
            if (take_slot(table, slot, caller, callee))
                return true;
        }
        if (++index == table->head.capacity)
            index = 0;
    }
    return false;
}

void mcount_internal(uintptr_t frompc, uintptr_t selfpc)
{
    arcprof_port_state state;
    struct arcprof_arc_table *table = arcprof_port_enter(&state, selfpc);
    while (table && !arcprof_arcs_count(table, frompc, selfpc))
        table = arcprof_port_make_room(table, frompc, selfpc);
    arcprof_port_leave(state);
}
