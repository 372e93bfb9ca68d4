#include "analyzer/record/stolen_time.h"
#include "analyzer/record/sum.h"
#include "test/unit/unit.h"

enum { RATE = 1000, NS_PER_MS = 1000000, PID = 100 };

START_TEST(the_share_is_of_the_busy_time)
{
    struct machine_ticks before =
        machine_ticks_parse("cpu  100 0 50 9000 70 0 5 3 0 0\ncpu0 1 2\n");
    struct machine_ticks after =
        machine_ticks_parse("cpu  150 10 60 9900 90 1 9 28 7 0\ncpu0 1 2\n");
    ck_assert_double_eq(machine_stolen_share(before, after), 0.25);
    ck_assert_double_eq(machine_stolen_share(before, before), 0);
    ck_assert_double_eq(machine_stolen_share(before, machine_ticks_parse("")), 0);
    ck_assert_uint_gt(machine_ticks_now().busy, 0);
}
END_TEST

/* One thread has 500 ms of samples from outside, 400 of them in one function and 100 in another. */
static void observe_samples(struct observations *observations)
{
    observations_init(observations);
    GMON_MODULE(observations->profile, GMON_EXECUTABLE)->path = g_strdup("/static");
    uint32_t thread = observations_add_thread(
        observations, (struct gmon_thread){.pid = PID, .tid = PID, .samples = 500, .is_main = true},
        (struct observed_thread){PID, PID, .has_events = true});
    const struct gmon_frame frames[] = {
        {.address = 0x1000, .weight = 400ULL * NS_PER_MS, .parent = GMON_NONE, .thread = thread},
        {.address = 0x2000, .weight = 100ULL * NS_PER_MS, .parent = GMON_NONE, .thread = thread}};
    g_array_append_vals(observations->profile->frames, frames, G_N_ELEMENTS(frames));
}

static const struct {
    uint64_t used_ms;
    double stolen_share;
    uint64_t first_ms, second_ms;
} recordings[] = {
    {400, 0.2, 320, 80},  /* The samples counted all of the stolen time. */
    {450, 0.2, 360, 90},  /* They counted half of it. */
    {600, 0.2, 400, 100}, /* They counted none, and some time is unsampled. */
    {400, 0, 400, 100},   /* Nothing was stolen, so the kernel's count fell short. */
    {100, 0.25, 240, 60}, /* It fell short by more than theft explains. */
};

START_TEST(samples_from_outside_lose_the_stolen_time)
{
    struct observations observations;
    observe_samples(&observations);
    g_autoptr(GPtrArray) processes = g_ptr_array_new();
    struct record_findings findings = {.processes = processes,
                                       .total_ns = recordings[_i].used_ms * NS_PER_MS,
                                       .stolen_share = recordings[_i].stolen_share,
                                       .observations = &observations,
                                       .rate = RATE};
    struct record_sum sum;
    record_sum_init(&sum);
    g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GmonProfile) profile = record_sum_finish(&sum, &findings, notices);
    uint64_t first_ms = 0, second_ms = 0;
    for (guint i = 0; i < profile->frames->len; i++) {
        const struct gmon_frame *frame = GMON_FRAME(profile, i);
        first_ms += frame->address == 0x1000 ? frame->weight : 0;
        second_ms += frame->address == 0x2000 ? frame->weight : 0;
    }
    ck_assert_uint_eq(first_ms, recordings[_i].first_ms);
    ck_assert_uint_eq(second_ms, recordings[_i].second_ms);
    observations_clear(&observations);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_share_is_of_the_busy_time);
    tcase_add_loop_test(tests, samples_from_outside_lose_the_stolen_time, 0,
                        G_N_ELEMENTS(recordings));
}
