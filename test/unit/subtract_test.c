#include "gmon/combine/merge.h"
#include "gmon/combine/subtract.h"
#include "gmon/model/order.h"
#include "test/unit/random_profile.h"
#include "test/unit/unit.h"

/* A live file as it is read after the program has done the same work `rounds` times. */
static struct gmon_profile *run_after(unsigned seed, uint64_t rounds)
{
    struct gmon_profile *run = random_profile(seed, false);
    for (guint i = 0; i < run->frames->len; i++)
        GMON_FRAME(run, i)->weight *= rounds;
    for (guint i = 0; i < run->arcs->len; i++) {
        GMON_ARC(run, i)->count = (GMON_ARC(run, i)->count + 1) * rounds;
        GMON_ARC(run, i)->may_be_incomplete = false; /* Only the recorder sets it, afterwards. */
    }
    for (guint i = 0; i < run->threads->len; i++) {
        struct gmon_thread *thread = GMON_THREAD(run, i);
        thread->cpu_ns *= rounds;
        thread->samples *= rounds;
        thread->in_step_samples *= rounds;
        thread->busy_start_samples *= rounds;
        thread->wait_samples *= rounds;
        g_array_append_vals(run->thread_ids, &(struct gmon_thread_id){i + 1, 0, i}, 1);
    }
    for (guint i = 0; i < run->histograms->len; i++)
        for (guint j = 0; j < GMON_HISTOGRAM(run, i)->bins->len; j++)
            GMON_BIN(GMON_HISTOGRAM(run, i), j)->count *= rounds;
    for (size_t i = 0; i < GMON_RUN_TOTALS; i++)
        *gmon_run_total(&run->run, i) *= rounds;
    return run;
}

/* Equal stacks and arcs are joined, since a subtraction may take from either of them. */
static char *canonical_text(const struct gmon_profile *profile)
{
    struct gmon_merge *merge =
        gmon_merge_new((struct gmon_merge_options){.processes_apart = true, .sorted = true});
    ck_assert(gmon_merge_add(merge, profile, 1, "profile", NULL));
    g_autoptr(GmonProfile) sum = gmon_merge_finish(merge, NULL);
    return profile_as_text(sum);
}

START_TEST(the_difference_is_what_came_in_between)
{
    g_autoptr(GmonProfile) later = run_after((unsigned)_i, 5);
    g_autoptr(GmonProfile) earlier = run_after((unsigned)_i, 2);
    g_autoptr(GmonProfile) between = run_after((unsigned)_i, 3);
    gmon_sort_modules(earlier);
    g_free(gmon_sort_frames(earlier));
    gmon_subtract(later, earlier);
    g_autofree char *got = canonical_text(later), *wanted = canonical_text(between);
    ck_assert_str_eq(got, wanted);
}
END_TEST

START_TEST(a_run_that_was_reset_leaves_nothing_but_one_thread)
{
    g_autoptr(GmonProfile) later = run_after((unsigned)_i, 1);
    g_autoptr(GmonProfile) earlier = run_after((unsigned)_i, 2);
    gmon_subtract(later, earlier);
    gmon_drop_idle(later);
    ck_assert_uint_eq(later->frames->len + later->arcs->len, 0);
    ck_assert_uint_eq(later->threads->len, 1);
    ck_assert_uint_eq(GMON_THREAD(later, 0)->cpu_ns, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_difference_is_what_came_in_between, 0, 20);
    tcase_add_loop_test(tests, a_run_that_was_reset_leaves_nothing_but_one_thread, 0, 4);
}
