/* Seeded properties of sums of profiles that have modules, threads, stacks and histograms. */
#include "gmon/combine/merge.h"
#include "gmon/model/histogram.h"
#include "gmon/read/read.h"
#include "test/unit/random_profile.h"
#include "test/unit/unit.h"

enum { RUNS = 6, LIBRARIES = 3, KINDS_OF_THREAD = 3, SEEDS = 20 };

static uint32_t below(GRand *rand, uint32_t limit)
{
    return (uint32_t)g_rand_int_range(rand, 0, (gint32)limit);
}

static void add_modules(struct gmon_profile *profile, GRand *rand)
{
    GMON_MODULE(profile, GMON_EXECUTABLE)->build_id = g_strdup("00");
    GMON_MODULE(profile, GMON_EXECUTABLE)->path = g_strdup_printf("/node%u/app", below(rand, 9));
    uint32_t first = below(rand, LIBRARIES);
    for (uint32_t i = 0; i < LIBRARIES - 1; i++) {
        uint32_t library = (first + i) % LIBRARIES;
        struct gmon_module module = {.path = g_strdup_printf("/lib%u.so", library),
                                     .build_id = g_strdup_printf("1%u", library)};
        g_array_append_val(profile->modules, module);
    }
}

static void add_thread(struct gmon_profile *profile, GRand *rand, uint32_t kind)
{
    uint32_t index = profile->threads->len, modules = profile->modules->len;
    struct gmon_thread thread = {.pid = 1 + below(rand, 9999),
                                 .rate = below(rand, 2) ? 250 : 1000,
                                 .start = 0x1000 + kind,
                                 .threads = 1,
                                 .cpu_ns = g_rand_int(rand)};
    g_array_append_val(profile->threads, thread);
    uint32_t first = profile->frames->len;
    for (uint32_t i = 0; i < 40; i++) {
        struct gmon_frame frame = {.address = 0x1000 + below(rand, 3),
                                   .weight = below(rand, 3),
                                   .module = below(rand, modules),
                                   .parent = i < 3 ? GMON_NONE : first + below(rand, i),
                                   .thread = index};
        g_array_append_val(profile->frames, frame);
        struct gmon_arc arc = {0x1000 + below(rand, 3),
                               0x2000 + below(rand, 3),
                               g_rand_int(rand),
                               below(rand, modules),
                               below(rand, modules),
                               index,
                               false};
        g_array_append_val(profile->arcs, arc);
    }
}

static struct gmon_profile *random_run(GRand *rand)
{
    struct gmon_profile *profile = gmon_profile_new();
    profile->target.word_size = 8;
    profile->run = (struct gmon_run){.recorded = true, .elapsed_ns = g_rand_int(rand)};
    add_modules(profile, rand);
    uint32_t first = below(rand, KINDS_OF_THREAD);
    add_thread(profile, rand, first);
    add_thread(profile, rand, (first + 1) % KINDS_OF_THREAD);
    struct gmon_histogram shape = gmon_histogram_shape(0x1000, 0x2000, 64U << below(rand, 2), 100);
    GArray *bins = gmon_histogram_append(profile, &shape)->bins;
    for (struct gmon_bin bin = {below(rand, 4), 1}; bin.index < 64; bin.index += 1 + below(rand, 4))
        g_array_append_val(bins, bin);
    struct gmon_basic_block block = {0x1000 + below(rand, 3), below(rand, 99)};
    g_array_append_val(profile->basic_blocks, block);
    if (below(rand, 3) > 0)
        add_random_names(profile, g_rand_int(rand));
    return profile;
}

static GPtrArray *random_runs(int seed)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed((guint32)seed);
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)gmon_profile_free);
    for (int i = 0; i < RUNS; i++)
        g_ptr_array_add(runs, random_run(rand));
    return runs;
}

/* `which` names the runs by digit. Each has the weight of its number plus 1. */
static struct gmon_profile *sum_of(const GPtrArray *runs, const char *which, uint64_t denominator)
{
    struct gmon_merge *merge =
        gmon_merge_new((struct gmon_merge_options){.sorted = true, .denominator = denominator});
    for (; *which; which++)
        ck_assert(gmon_merge_add(merge, runs->pdata[*which - '0'], (uint64_t)(*which - '0') + 1,
                                 "run", NULL));
    return gmon_merge_finish(merge, NULL);
}

/* Frees the profile. */
static GBytes *saved(struct gmon_profile *profile)
{
    GBytes *file = profile_as_file(profile, GMON_LAYOUT_WHOLE);
    gmon_profile_free(profile);
    return file;
}

static void add_saved(struct gmon_merge *merge, GBytes *file, uint64_t weight)
{
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    ck_assert(gmon_read_bytes(profile, "part", g_bytes_get_data(file, NULL), g_bytes_get_size(file),
                              &(struct gmon_read_options){0}, NULL, NULL));
    ck_assert(gmon_merge_add(merge, profile, weight, "part", NULL));
}

START_TEST(order_does_not_matter_even_to_rounding)
{
    g_autoptr(GPtrArray) runs = random_runs(_i);
    g_autoptr(GBytes) forward = saved(sum_of(runs, "012345", 7));
    g_autoptr(GBytes) shuffled = saved(sum_of(runs, "350421", 7));
    ck_assert(g_bytes_equal(forward, shuffled));
}
END_TEST

START_TEST(grouping_does_not_matter)
{
    g_autoptr(GPtrArray) runs = random_runs(_i);
    g_autoptr(GBytes) flat = saved(sum_of(runs, "012345", 1));
    g_autoptr(GBytes) left = saved(sum_of(runs, "41", 1));
    g_autoptr(GBytes) right = saved(sum_of(runs, "5302", 1));
    struct gmon_merge *merge = gmon_merge_new((struct gmon_merge_options){.sorted = true});
    add_saved(merge, right, 1);
    add_saved(merge, left, 1);
    g_autoptr(GBytes) grouped = saved(gmon_merge_finish(merge, NULL));
    ck_assert(g_bytes_equal(flat, grouped));
}
END_TEST

START_TEST(a_weight_equal_to_the_denominator_changes_nothing)
{
    g_autoptr(GPtrArray) runs = random_runs(_i);
    g_autoptr(GBytes) before = saved(sum_of(runs, "012", 1));
    struct gmon_merge *merge =
        gmon_merge_new((struct gmon_merge_options){.denominator = INT64_MAX});
    add_saved(merge, before, INT64_MAX);
    g_autoptr(GBytes) after = saved(gmon_merge_finish(merge, NULL));
    ck_assert(g_bytes_equal(before, after));
}
END_TEST

static int64_t *subtree_weights(const struct gmon_profile *profile)
{
    int64_t *weights = g_new0(int64_t, profile->frames->len);
    for (guint i = profile->frames->len; i-- > 0;) {
        weights[i] += (int64_t)GMON_FRAME(profile, i)->weight;
        if (GMON_FRAME(profile, i)->parent != GMON_NONE)
            weights[GMON_FRAME(profile, i)->parent] += weights[i];
    }
    return weights;
}

START_TEST(every_subtree_stays_within_one_sample_of_exact)
{
    enum { DENOMINATOR = 21 };
    g_autoptr(GPtrArray) runs = random_runs(_i);
    g_autoptr(GmonProfile) whole = sum_of(runs, "012345", 1);
    g_autoptr(GmonProfile) mean = sum_of(runs, "012345", DENOMINATOR);
    ck_assert_uint_eq(whole->frames->len, mean->frames->len);
    g_autofree int64_t *exact = subtree_weights(whole);
    g_autofree int64_t *rounded = subtree_weights(mean);
    for (guint i = 0; i < whole->frames->len; i++)
        ck_assert_int_lt(ABS(rounded[i] * DENOMINATOR - exact[i]), DENOMINATOR);
}
END_TEST

/* A sum over the sampled stacks that any lost or misplaced frame, module or thread would change. */
static uint64_t fingerprint(const struct gmon_profile *profile)
{
    g_autofree uint64_t *paths = g_new0(uint64_t, profile->frames->len);
    uint64_t sum = 0;
    for (guint i = 0; i < profile->frames->len; i++) {
        const struct gmon_frame *frame = GMON_FRAME(profile, i);
        const struct gmon_thread *thread = GMON_THREAD(profile, frame->thread);
        uint64_t above =
            frame->parent == GMON_NONE ? thread->start * thread->rate : paths[frame->parent];
        paths[i] = (above * 1000003 + frame->address) *
                   g_str_hash(GMON_MODULE(profile, frame->module)->build_id);
        sum += paths[i] * frame->weight;
    }
    return sum;
}

START_TEST(every_stack_keeps_its_modules_and_its_thread)
{
    g_autoptr(GPtrArray) runs = random_runs(_i);
    uint64_t expected = 0;
    for (guint i = 0; i < RUNS; i++)
        expected += (i + 1) * fingerprint(runs->pdata[i]);
    g_autoptr(GmonProfile) sum = sum_of(runs, "012345", 1);
    ck_assert_uint_eq(fingerprint(sum), expected);
}
END_TEST

/* Adds "BUILD_ID ADDRESS" to `keys` for each stored function. */
static void collect_functions(GHashTable *keys, const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->names.functions->len; i++) {
        struct gmon_function function =
            g_array_index(profile->names.functions, struct gmon_function, i);
        g_hash_table_add(keys,
                         g_strdup_printf("%s %x", GMON_MODULE(profile, function.module)->build_id,
                                         (unsigned)function.address));
    }
}

START_TEST(a_sum_stores_each_function_of_its_runs_once)
{
    g_autoptr(GPtrArray) runs = random_runs(_i);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < RUNS; i++)
        collect_functions(keys, runs->pdata[i]);
    guint expected = g_hash_table_size(keys);
    g_autoptr(GmonProfile) sum = sum_of(runs, "012345", 1);
    ck_assert_uint_eq(sum->names.functions->len, expected);
    collect_functions(keys, sum);
    ck_assert_uint_eq(g_hash_table_size(keys), expected);
}
END_TEST

/* The bits of _i say which run has the names, and whether the other has an address. */
START_TEST(names_are_incomplete_only_if_a_run_without_them_has_addresses)
{
    bool has_address = _i & 2;
    struct gmon_merge *merge = gmon_merge_new((struct gmon_merge_options){0});
    for (int run = 0; run < 2; run++) {
        g_autoptr(GmonProfile) profile = gmon_profile_new();
        if (run == (_i & 1))
            add_random_names(profile, 1);
        else if (has_address)
            g_array_append_vals(profile->arcs, &(struct gmon_arc){1, 2, 3, .thread = GMON_NONE}, 1);
        ck_assert(gmon_merge_add(merge, profile, 1, "run", NULL));
    }
    g_autoptr(GmonProfile) sum = gmon_merge_finish(merge, NULL);
    ck_assert_uint_eq(GMON_MODULE(sum, GMON_EXECUTABLE)->names,
                      GMON_NAMES_FUNCTIONS | GMON_NAMES_LINES |
                          (has_address ? GMON_NAMES_INCOMPLETE : 0));
}
END_TEST

/* Each of 2 ranks has 3 numbered threads of one kind. */
static struct gmon_profile *sum_of_ranks(struct gmon_merge_options options)
{
    struct gmon_merge *merge = gmon_merge_new(options);
    for (uint32_t rank = 1; rank <= 2; rank++) {
        g_autoptr(GmonProfile) profile = gmon_profile_new();
        for (uint32_t number = 1; number <= 3; number++) {
            struct gmon_thread thread = {.number = number,
                                         .rank = rank,
                                         .rate = 100,
                                         .threads = 1,
                                         .in_step_samples = 10,
                                         .busy_start_samples = 1,
                                         .sandboxed = number == 2};
            g_array_append_val(profile->threads, thread);
        }
        ck_assert(gmon_merge_add(merge, profile, 1, "rank", NULL));
    }
    return gmon_merge_finish(merge, NULL);
}

START_TEST(numbered_threads_and_ranks_are_pooled_unless_kept_apart)
{
    g_autoptr(GmonProfile) pooled = sum_of_ranks((struct gmon_merge_options){0});
    ck_assert_uint_eq(pooled->threads->len, 1);
    const struct gmon_thread *pool = GMON_THREAD(pooled, 0);
    ck_assert(pool->number == 0 && pool->rank == 0 && pool->threads == 6 && pool->sandboxed);
    ck_assert(pool->in_step_samples == 60 && pool->busy_start_samples == 6);

    g_autoptr(GmonProfile) threads =
        sum_of_ranks((struct gmon_merge_options){.threads_apart = true});
    ck_assert_uint_eq(threads->threads->len, 3);
    ck_assert(GMON_THREAD(threads, 2)->number == 3 && GMON_THREAD(threads, 2)->rank == 0);

    g_autoptr(GmonProfile) ranks =
        sum_of_ranks((struct gmon_merge_options){.processes_apart = true});
    ck_assert_uint_eq(ranks->threads->len, 6);
    ck_assert(GMON_THREAD(ranks, 5)->number == 3 && GMON_THREAD(ranks, 5)->rank == 2);
}
END_TEST

START_TEST(delayed_samples_are_weighted_like_the_samples)
{
    g_autoptr(GmonProfile) run = gmon_profile_new();
    run->run = (struct gmon_run){.recorded = true, .delayed_samples = 400};
    struct gmon_merge *merge = gmon_merge_new((struct gmon_merge_options){.denominator = 4});
    ck_assert(gmon_merge_add(merge, run, 3, "run", NULL));
    g_autoptr(GmonProfile) sum = gmon_merge_finish(merge, NULL);
    ck_assert_uint_eq(sum->run.delayed_samples, 300);
}
END_TEST

START_TEST(a_task_and_an_interrupt_of_one_name_have_a_fixed_order)
{
    const uint8_t kinds[] = {ARCPROF_THREAD_TASK, ARCPROF_THREAD_INTERRUPT};
    g_autoptr(GmonProfile) run = gmon_profile_new();
    for (int i = 0; i < 2; i++) {
        struct gmon_thread thread = {.rate = 1000, .kind = kinds[i ^ _i], .name = "uart"};
        g_array_append_val(run->threads, thread);
    }
    struct gmon_merge *merge = gmon_merge_new((struct gmon_merge_options){.sorted = true});
    ck_assert(gmon_merge_add(merge, run, 1, "run", NULL));
    g_autoptr(GmonProfile) sum = gmon_merge_finish(merge, NULL);
    ck_assert_uint_eq(GMON_THREAD(sum, 0)->kind, ARCPROF_THREAD_TASK);
    ck_assert_uint_eq(GMON_THREAD(sum, 1)->kind, ARCPROF_THREAD_INTERRUPT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, delayed_samples_are_weighted_like_the_samples);
    tcase_add_loop_test(tests, a_task_and_an_interrupt_of_one_name_have_a_fixed_order, 0, 2);
    tcase_add_loop_test(tests, a_sum_stores_each_function_of_its_runs_once, 0, SEEDS);
    tcase_add_loop_test(tests, names_are_incomplete_only_if_a_run_without_them_has_addresses, 0, 4);
    tcase_add_test(tests, numbered_threads_and_ranks_are_pooled_unless_kept_apart);
    tcase_add_loop_test(tests, order_does_not_matter_even_to_rounding, 0, SEEDS);
    tcase_add_loop_test(tests, grouping_does_not_matter, 0, SEEDS);
    tcase_add_loop_test(tests, a_weight_equal_to_the_denominator_changes_nothing, 0, SEEDS);
    tcase_add_loop_test(tests, every_subtree_stays_within_one_sample_of_exact, 0, SEEDS);
    tcase_add_loop_test(tests, every_stack_keeps_its_modules_and_its_thread, 0, SEEDS);
}
