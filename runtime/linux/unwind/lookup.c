#include "runtime/linux/unwind/lookup.h"

#include "runtime/linux/os/patcher.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/unwind/lookahead.h"
#include "runtime/linux/unwind/machine.h"

#include <stdatomic.h>

#define RETURN_BITS 12
#define INTERRUPTED_BITS 9
#define RULE_WORDS (sizeof(struct arcprof_rule) / sizeof(uintptr_t))
#define GOLDEN_RATIO ((uintptr_t)(0x9e3779b97f4a7c15 >> (64 - 8 * sizeof(uintptr_t))))

union packed_rule {
    struct arcprof_rule rule;
    uintptr_t words[RULE_WORDS];
};

/* `check` mixes the address and the generation with the rule. An entry that is stale, or that two
 * threads wrote at once, fails the check and is simply a miss. */
struct cache_entry {
    atomic_uintptr_t check, words[RULE_WORDS];
};

/* Interrupted instructions seldom repeat, so they have a cache of their own and cannot evict the
 * return addresses. */
static ARCPROF_LARGE struct cache_entry return_cache[1U << RETURN_BITS];
static ARCPROF_LARGE struct cache_entry interrupted_cache[1U << INTERRUPTED_BITS];
static atomic_uintptr_t generation;

void arcprof_unwind_forget(void)
{
    atomic_fetch_add(&generation, GOLDEN_RATIO);
}

#ifdef ARCPROF_UNWINDS_OTHER_PROCESSES
void arcprof_unwind_use_layout(uintptr_t hash)
{
    atomic_store_explicit(&generation, hash, memory_order_relaxed);
}
#endif

static uintptr_t check_of(uintptr_t key, const union packed_rule *packed)
{
    for (size_t i = 0; i < RULE_WORDS; i++)
        key = key * GOLDEN_RATIO + packed->words[i];
    return ~key;
}

static struct arcprof_rule rule_of_kind(enum arcprof_rule_kind kind)
{
    return (struct arcprof_rule){.kind = (uint8_t)kind};
}

/* A return address must follow a call instruction. That check stops a walk that wrong rules or a
 * wrong guess have misled, before it reports a false caller. Its result is cached with the rule. */
static struct arcprof_rule decode(uintptr_t pc, bool is_return,
                                  const struct arcprof_unwind_table *table,
                                  struct arcprof_memory *memory)
{
    struct arcprof_rule signal = rule_of_kind(ARCPROF_RULE_SIGNAL);
    if (arcprof_is_signal_return(memory, pc, &signal.cfa_offset))
        return signal;
#ifdef ARCPROF_UNWINDS_OTHER_PROCESSES
    struct arcprof_rule other;
    if (arcprof_other_rule(pc - is_return, &other))
        return other;
#endif
    struct arcprof_fde fde;
    if (is_return && !arcprof_follows_call(memory, pc) &&
        !(arcprof_patcher && arcprof_patcher->follows_moved_call(pc))) {
        if (!table)
            return rule_of_kind(ARCPROF_RULE_UNCONFIRMED);
        bool is_code = arcprof_fde_find(table, memory, pc, &fde);
        return rule_of_kind(is_code ? ARCPROF_RULE_COROUTINE : ARCPROF_RULE_NO_CALL);
    }
    if (!table || !arcprof_fde_find(table, memory, pc - is_return, &fde))
        return rule_of_kind(ARCPROF_RULE_GUESS);
    struct arcprof_rule rule = arcprof_rule_at(&fde, pc - is_return, ARCPROF_FP_COLUMN);
#ifdef ARCPROF_LOOKS_AHEAD
    if (!is_return)
        arcprof_rule_correct(&rule, table, &fde, pc);
#endif
    return rule;
}

struct arcprof_rule arcprof_rule_for(uintptr_t pc, bool is_return, arcprof_unwind_lookup *lookup,
                                     struct arcprof_memory *memory)
{
    uintptr_t hash = pc * GOLDEN_RATIO >> (8 * sizeof pc - RETURN_BITS);
    struct cache_entry *entry = is_return
                                    ? &return_cache[hash]
                                    : &interrupted_cache[hash >> (RETURN_BITS - INTERRUPTED_BITS)];
    uintptr_t key = pc ^ atomic_load_explicit(&generation, memory_order_acquire);
    union packed_rule packed;
    for (size_t i = 0; i < RULE_WORDS; i++)
        packed.words[i] = atomic_load_explicit(&entry->words[i], memory_order_relaxed);
    if (atomic_load_explicit(&entry->check, memory_order_relaxed) == check_of(key, &packed))
        return packed.rule;

    if (!arcprof_memory_at(memory, pc - is_return, 1))
        return rule_of_kind(ARCPROF_RULE_NO_CALL);
    const struct arcprof_unwind_table *table = lookup(pc - is_return);
    packed.rule = decode(pc, is_return, table, memory);
    if (table) {
        for (size_t i = 0; i < RULE_WORDS; i++)
            atomic_store_explicit(&entry->words[i], packed.words[i], memory_order_relaxed);
        atomic_store_explicit(&entry->check, check_of(key, &packed), memory_order_relaxed);
    }
    return packed.rule;
}
