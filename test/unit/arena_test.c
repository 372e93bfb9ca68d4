/* The Linux runtime's arena, on a real live file. Check runs each test in a process of its own. */
#include "gmon/format/arena_format.h"
#include "runtime/core/block.h"
#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/store/arena.h"
#include "test/unit/unit.h"

#include <glib.h>
#include <glib/gstdio.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KIB = 1 << 10, MIB = 1 << 20, TYPE = 100, OTHER_TYPE = 101, WORKERS = 4, EACH = 20000 };

struct record {
    struct arcprof_block block;
    uint32_t number;
    arcprof_ref table;
};

static char *folder;

static void enter_folder(void)
{
    folder = g_dir_make_tmp("arena-XXXXXX", NULL);
    ck_assert(folder && chdir(folder) == 0);
}

static void leave_folder(void)
{
    arcprof_live_remove();
    ck_assert_int_eq(g_rmdir(folder), 0);
    g_free(folder);
}

static void create(bool has_file)
{
    ck_assert(arcprof_arena_create(has_file ? "out" : "missing/out"));
    ck_assert((arcprof_live_path() != NULL) == has_file);
}

static bool has_spilled(void)
{
    return arcprof_arena_run_block()->block.flags & ARCPROF_RUN_SPILLED;
}

/* Adds a record, and a table that is filled with the low byte of its number. */
static bool add(uint32_t number, size_t table_size, int type)
{
    arcprof_ref ref = arcprof_arena_add_table(table_size);
    struct record *record = ref ? (void *)arcprof_arena_add_record(sizeof *record) : NULL;
    if (!record)
        return false;
    memset(arcprof_arena_at(ref), (uint8_t)number, table_size);
    record->number = number;
    record->table = ref;
    arcprof_block_publish(&record->block, (enum arcprof_block_type)type);
    return true;
}

static bool is_filled(const uint8_t *bytes, size_t size, uint8_t value)
{
    return bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* The records of TYPE are exactly those numbered below `count`, and their tables are intact. */
static void assert_records(uint32_t count, size_t table_size)
{
    g_autofree bool *is_seen = g_new0(bool, count + 1);
    uint32_t found = 0;
    struct arcprof_records records = {.type = (enum arcprof_block_type)TYPE};
    for (const struct record *record; (record = arcprof_arena_next(&records)); found++) {
        if (record->number >= count || is_seen[record->number] ||
            !is_filled(arcprof_arena_at(record->table), table_size, (uint8_t)record->number))
            ck_abort_msg("record %u is wrong", record->number);
        is_seen[record->number] = true;
    }
    ck_assert_uint_eq(found, count);
}

static void wait_for_child(void)
{
    int status;
    ck_assert_int_gt(wait(&status), 0);
    ck_assert_int_eq(status, 0);
}

static void limit_file_size(rlim_t limit)
{
    struct rlimit limits;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &limits), 0);
    limits.rlim_cur = limit;
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &limits), 0);
}

START_TEST(tables_of_any_size_are_zeroed_aligned_and_apart)
{
    enum { TABLES = 400 };
    create(_i);
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    arcprof_ref refs[TABLES];
    size_t sizes[TABLES];
    for (size_t i = 0; i < TABLES; i++) {
        sizes[i] = (size_t)g_rand_int_range(random, 1, 2 << g_rand_int_range(random, 0, 21));
        uint8_t *table = arcprof_arena_at(refs[i] = arcprof_arena_add_table(sizes[i]));
        ck_assert(table && (uintptr_t)table % 64 == 0 && is_filled(table, sizes[i], 0));
        memset(table, (int)(i % 255 + 1), sizes[i]);
    }
    for (size_t i = 0; i < TABLES; i++)
        ck_assert(is_filled(arcprof_arena_at(refs[i]), sizes[i], (uint8_t)(i % 255 + 1)));
    ck_assert_uint_eq(arcprof_arena_add_table((size_t)1 << 31), 0);
    ck_assert_ptr_null(arcprof_arena_at(0));
}
END_TEST

START_TEST(only_published_records_of_the_type_are_found)
{
    create(true);
    for (uint32_t i = 0; i < 3000; i++) {
        ck_assert(add(i, KIB, TYPE) && add(i + 1, 1, OTHER_TYPE));
        struct arcprof_block *unfinished = arcprof_arena_add_record(8 + i % 100);
        if (i % 2) /* as if its maker had been killed before it stored the size */
            unfinished->size = 0;
    }
    assert_records(3000, KIB);
}
END_TEST

static void *add_many(void *worker)
{
    for (uint32_t i = 0; i < EACH; i++)
        if (!add((uint32_t)(uintptr_t)worker * EACH + i, 100, TYPE))
            _exit(1);
    return NULL;
}

START_TEST(threads_that_race_lose_nothing)
{
    create(_i);
    pthread_t threads[WORKERS];
    for (uintptr_t i = 0; i < WORKERS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, add_many, (void *)i), 0);
    for (size_t i = 0; i < WORKERS; i++)
        pthread_join(threads[i], NULL);
    assert_records(WORKERS * EACH, 100);
}
END_TEST

START_TEST(a_parent_reaches_what_its_children_added)
{
    create(_i);
    arcprof_arena_expect_children();
    for (uintptr_t i = 0; i < WORKERS; i++) {
        if (fork() == 0) {
            add_many((void *)i);
            _exit(0);
        }
    }
    for (size_t i = 0; i < WORKERS; i++)
        wait_for_child();
    assert_records(WORKERS * EACH, 100);
}
END_TEST

START_TEST(the_file_grows_without_its_path)
{
    create(true);
    ck_assert_int_eq(g_rename(arcprof_live_path(), "moved"), 0);
    ck_assert(arcprof_live_seems_removed());
    for (uint32_t i = 0; i < 20; i++)
        ck_assert(add(i, MIB, TYPE));
    ck_assert(!has_spilled());
    GStatBuf status;
    ck_assert(g_stat("moved", &status) == 0 && g_remove("moved") == 0);
    ck_assert_int_ge(status.st_blocks * 512, 20 * (intmax_t)MIB);
    ck_assert_int_le(status.st_blocks * 512, 21 * (intmax_t)MIB);
}
END_TEST

START_TEST(the_file_grows_past_its_length)
{
    create(true);
    ck_assert(arcprof_arena_leave(true) == ARCPROF_LAST_OUT); /* which cuts it short */
    for (uint32_t i = 0; i < 8; i++)
        ck_assert(add(i, MIB, TYPE));
    ck_assert(!has_spilled());
    assert_records(8, MIB);
}
END_TEST

START_TEST(what_the_file_cannot_take_goes_to_memory)
{
    limit_file_size(MIB);
    create(true);
    ck_assert(add(0, KIB, TYPE) && !has_spilled() && !arcprof_arena_has_private_data());
    for (uint32_t i = 1; i < 3000; i++)
        if (!add(i, KIB, TYPE))
            ck_abort();
    ck_assert(has_spilled() && arcprof_arena_has_private_data());
    assert_records(3000, KIB);
}
END_TEST

START_TEST(a_childs_private_memory_is_out_of_reach_but_totalled)
{
    create(false);
    if (fork() == 0) {
        arcprof_ref ref = arcprof_arena_add_table(MIB);
        arcprof_arena_segment_totals(arcprof_arena_at(ref))->calls = 42;
        _exit(arcprof_arena_unreachable_totals().calls != 0);
    }
    wait_for_child();
    ck_assert_uint_eq(arcprof_arena_unreachable_totals().calls, 42);
}
END_TEST

START_TEST(only_the_last_process_to_leave_is_told_so)
{
    create(true);
    int release[2];
    ck_assert_int_eq(pipe(release), 0);
    if (fork() == 0) {
        char byte;
        _exit(read(release[0], &byte, 1) != 1 || arcprof_arena_leave(false) != ARCPROF_LAST_OUT);
    }
    ck_assert(arcprof_arena_leave(false) == ARCPROF_OTHERS_REMAIN);
    ck_assert_int_eq(write(release[1], "", 1), 1);
    wait_for_child();
}
END_TEST

/* The kernel kills a process in strict mode for any system call that the arena could make. */
START_TEST(a_sandboxed_process_fills_its_room_without_a_system_call)
{
    enum { FITTING = 3500 };
    create(true);
    arcprof_arena_expect_sandbox(4 * (size_t)MIB);
    for (int i = 0; i < 5; i++) /* other processes must leave that room alone */
        ck_assert(add(0, MIB, OTHER_TYPE));
    if (fork() == 0) {
        arcprof_sandboxed = true;
        bool is_right = prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0;
        for (uint32_t i = 0; i < FITTING; i++)
            is_right &= add(i, KIB, TYPE);
        while (add(0, KIB, OTHER_TYPE))
            continue;
        syscall(SYS_exit, !is_right);
    }
    wait_for_child();
    assert_records(FITTING, KIB);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_loop_test(tests, tables_of_any_size_are_zeroed_aligned_and_apart, 0, 2);
    tcase_add_test(tests, only_published_records_of_the_type_are_found);
    tcase_add_loop_test(tests, threads_that_race_lose_nothing, 0, 2);
    tcase_add_loop_test(tests, a_parent_reaches_what_its_children_added, 0, 2);
    tcase_add_test(tests, the_file_grows_without_its_path);
    tcase_add_test(tests, the_file_grows_past_its_length);
    tcase_add_test(tests, what_the_file_cannot_take_goes_to_memory);
    tcase_add_test(tests, a_childs_private_memory_is_out_of_reach_but_totalled);
    tcase_add_test(tests, only_the_last_process_to_leave_is_told_so);
    tcase_add_test(tests, a_sandboxed_process_fills_its_room_without_a_system_call);
}
