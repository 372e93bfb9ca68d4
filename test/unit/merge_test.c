/* Seeded properties of sums of profiles that have modules, threads, stacks and histograms. */
#include "gmon/combine/merge.h"
#include "gmon/model/histogram.h"
#include "gmon/read/read.h"
#include "gmon/write/save.h"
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
        struct gmon_module module = {g_strdup_printf("/lib%u.so", library),
                                     g_strdup_printf("1%u", library)};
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
        struct gmon_arc arc = {0x1000 + below(rand, 3), 0x2000 + below(rand, 3), g_rand_int(rand),
                               below(rand, modules),    below(rand, modules),    index};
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
    char *data;
    size_t size;
    FILE *out = open_memstream(&data, &size);
    ck_assert(gmon_write(profile, GMON_LAYOUT_WHOLE, out, NULL));
    fclose(out);
    gmon_profile_free(profile);
    return g_bytes_new_take(data, size);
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

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, order_does_not_matter_even_to_rounding, 0, SEEDS);
    tcase_add_loop_test(tests, grouping_does_not_matter, 0, SEEDS);
    tcase_add_loop_test(tests, a_weight_equal_to_the_denominator_changes_nothing, 0, SEEDS);
    tcase_add_loop_test(tests, every_subtree_stays_within_one_sample_of_exact, 0, SEEDS);
    tcase_add_loop_test(tests, every_stack_keeps_its_modules_and_its_thread, 0, SEEDS);
}
