/* The firmware's walk, with random rules, registers and stack contents. The pages on both sides of
 * the stack are inaccessible, so any read outside it ends the test. */
#include "gmon/format/unwind_table_format.h"
#include "runtime/firmware/stacks/walk.h"
#include "test/unit/unit.h"

#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CODE = 0x10000, ROWS = 128, WORD = sizeof(uintptr_t) };

/* One page of code, with a rule for every four bytes. */
struct made_up_table {
    uint8_t header[sizeof(struct arcprof_unwind_header)];
    struct arcprof_unwind_region region;
    uint32_t rules[ROWS];
    uint16_t pages[2];
    struct arcprof_unwind_row rows[ROWS];
};
extern struct made_up_table arcprof_unwind_table;
struct made_up_table arcprof_unwind_table;

static uint32_t below(GRand *random, size_t limit)
{
    return (uint32_t)g_rand_int_range(random, 0, (gint32)limit);
}

static uint32_t random_rule(GRand *random)
{
    uint32_t words = below(random, 12);
    if (below(random, 8) == 0)
        return g_rand_int(random);
    return below(random, words + 2) | below(random, words + 2) << ARCPROF_RULE_FRAME_SHIFT |
           (below(random, 6) == 0 ? ARCPROF_RULE_FROM_FRAME : 0U) |
           words * (WORD / ARCPROF_RULE_SIZE_UNIT) << ARCPROF_RULE_SIZE_SHIFT;
}

static void make_table(GRand *random)
{
    struct made_up_table *table = &arcprof_unwind_table;
    struct arcprof_unwind_header header = {.magic = ARCPROF_UNWIND_MAGIC,
                                           .rules = offsetof(struct made_up_table, rules),
                                           .region_count = 1};
    memcpy(table->header, &header, sizeof table->header);
    table->region = (struct arcprof_unwind_region){.start = CODE,
                                                   .size = ARCPROF_UNWIND_PAGE,
                                                   .pages = offsetof(struct made_up_table, pages),
                                                   .rows = offsetof(struct made_up_table, rows)};
    table->pages[1] = ROWS;
    for (unsigned i = 0; i < ROWS; i++) {
        table->rows[i] = (struct arcprof_unwind_row){(uint8_t)(2 * i), (uint8_t)i};
        table->rules[i] = random_rule(random);
    }
}

/* Mostly an address in the code, and otherwise one in or near the stack. */
static uintptr_t random_word(GRand *random, uintptr_t bottom, size_t size)
{
    return below(random, 4) ? CODE + below(random, ARCPROF_UNWIND_PAGE)
                            : bottom + (uintptr_t)WORD * below(random, size / WORD + 32) - 128;
}

START_TEST(a_walk_stays_inside_its_stack)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    size_t size = (size_t)sysconf(_SC_PAGESIZE), callers = 0;
    uint8_t *pages = mmap(NULL, 3 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(mprotect(pages + size, size, PROT_READ | PROT_WRITE), 0);
    uintptr_t *stack = (void *)(pages + size), bottom = (uintptr_t)stack;
    for (size_t i = 0; i < size / WORD; i++)
        stack[i] = random_word(random, bottom, size);
    make_table(random); /* The walk keeps rules that it has seen, but any rule will do. */
    ck_assert_int_eq(arcprof_check_unwind_table(), ARCPROF_TABLE_GOOD);
    for (unsigned round = 0; round < 20000; round++) {
        size_t depth = (size_t)WORD * below(random, 24);
        struct arcprof_walk walk = {.pc = random_word(random, bottom, size),
                                    .sp = round % 2 ? bottom + depth : bottom + size - depth,
                                    .link = random_word(random, bottom, size),
                                    .frame = random_word(random, bottom, size),
                                    .top = bottom + size};
        arcprof_walk_stack(&walk);
        if (walk.count > ARCPROF_MAX_CALLERS)
            ck_abort_msg("%u callers", walk.count);
        callers += walk.count;
    }
    ck_assert_uint_gt(callers, 2000);
    munmap(pages, 3 * size);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_walk_stays_inside_its_stack, 0, 20);
}
