/* Each phase of the call graph, on made-up profiles. */
#include "analyzer/graph/phases/estimate.h"
#include "analyzer/graph/phases/measure.h"
#include "analyzer/graph/phases/self_times.h"
#include "analyzer/graph/phases/visibility.h"
#include "test/unit/made_up.h"
#include "test/unit/unit.h"

#define ROW(phases, name) function_named((phases).tables, name)

/* One symspec, or none if `text` is NULL. */
struct symspec {
    enum graph_filter filter;
    bool includes;
    const char *text;
};

static const struct symspec no_filter;

/* The results of the phases that the others build on. */
struct phases {
    const struct profile_tables *tables;
    struct filters filters;
    struct stack_tree stacks;
    struct self_times self;
    struct arc_graph arcs;
    struct cycles cycles;
};

static struct phases run_phases(struct made_up *run, struct symspec symspec)
{
    struct phases phases = {.tables = made_up_resolve(run, (struct resolve_options){0})};
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(g_free);
    if (symspec.text)
        g_ptr_array_add(list, g_strdup(symspec.text));
    struct symspec_lists lists[FILTER_KINDS] = {0};
    *(symspec.includes ? &lists[symspec.filter].include : &lists[symspec.filter].exclude) = list;
    phases.filters = filters_match(run->resolved, phases.tables, lists, false, NULL);
    phases.stacks = stack_tree_new(phases.tables, &phases.filters);
    phases.self = self_times_new(phases.tables, &phases.filters);
    phases.arcs =
        arc_graph_new(phases.tables, &phases.filters, &phases.stacks, run->resolved->has_stacks);
    phases.cycles = cycles_find(&phases.arcs, phases.tables->functions);
    return phases;
}

static void phases_clear(struct phases *phases)
{
    cycles_clear(&phases->cycles);
    arc_graph_clear(&phases->arcs);
    self_times_clear(&phases->self);
    stack_tree_clear(&phases->stacks);
    filters_clear(&phases->filters);
}

typedef struct phases Phases;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Phases, phases_clear)
typedef struct call_times CallTimes;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallTimes, call_times_clear)

static uint32_t arc_between(const struct phases *phases, const char *caller, const char *callee)
{
    for (uint32_t i = 0; i < phases->arcs.arc_count; i++)
        if (phases->arcs.arcs[i].caller == ROW(*phases, caller) &&
            phases->arcs.arcs[i].callee == ROW(*phases, callee))
            return i;
    return GMON_NONE;
}

/* `cheap` makes three of the four calls of `work`, and `ping` and `pong` call each other. */
static struct made_up without_stacks(void)
{
    struct made_up run = made_up_new("main cheap costly work ping pong");
    made_up_samples(&run, "work", 80);
    made_up_samples(&run, "ping", 12);
    made_up_samples(&run, "pong", 8);
    made_up_call(&run, GMON_NONE, "main", "cheap", 1);
    made_up_call(&run, GMON_NONE, "main", "costly", 1);
    made_up_call(&run, GMON_NONE, "cheap", "work", 2);
    made_up_call(&run, GMON_NONE, "cheap", "work", 1);
    made_up_call(&run, GMON_NONE, "costly", "work", 1);
    made_up_call(&run, GMON_NONE, "work", "work", 9);
    made_up_call(&run, GMON_NONE, "costly", "ping", 1);
    made_up_call(&run, GMON_NONE, "ping", "pong", 5);
    made_up_call(&run, GMON_NONE, "pong", "ping", 4);
    return run;
}

static struct made_up with_stacks(void)
{
    struct made_up run = made_up_new("main cheap costly work");
    uint32_t thread = made_up_thread(&run, "", MADE_UP_RATE);
    made_up_stack(&run, thread, "main cheap work", 10);
    made_up_stack(&run, thread, "main costly work costly work", 60);
    made_up_stack(&run, thread, "main costly", 30);
    made_up_call(&run, thread, "cheap", "work", 1000);
    return run;
}

START_TEST(an_including_filter_passes_only_what_it_names)
{
    g_auto(MadeUp) run = without_stacks();
    g_auto(Phases) phases =
        run_phases(&run, (struct symspec){FILTER_FLAT, true, _i ? "wrok" : "work"});
    ck_assert_int_eq(filter_passes(&phases.filters, FILTER_FLAT, ROW(phases, "work")), !_i);
    ck_assert(!filter_passes(&phases.filters, FILTER_FLAT, ROW(phases, "ping")));
    ck_assert(filter_passes(&phases.filters, FILTER_GRAPH, ROW(phases, "ping")));
    ck_assert_uint_eq(phases.filters.unmatched->len, (unsigned)_i);
}
END_TEST

START_TEST(self_times_leave_out_what_the_flat_filter_drops)
{
    g_auto(MadeUp) run = with_stacks();
    made_up_samples(&run, "work", 5);
    made_up_samples(&run, "costly", 3);
    g_auto(Phases) phases = run_phases(&run, (struct symspec){FILTER_FLAT, false, "costly"});
    ck_assert_double_eq(phases.self.all[ROW(phases, "work")], 75);
    ck_assert_double_eq(phases.self.stackless[ROW(phases, "work")], 5);
    ck_assert_double_eq(phases.self.all[ROW(phases, "costly")], 0);
    ck_assert_double_eq(phases.self.total, 75);
    ck_assert_double_eq(phases.self.stackless_total, 5);
}
END_TEST

START_TEST(a_stack_starts_where_the_time_filter_starts_counting)
{
    g_auto(MadeUp) run = with_stacks();
    g_auto(Phases) phases = run_phases(&run, (struct symspec){FILTER_TIME, true, "cheap"});
    const struct graph_frame *frames = phases.stacks.frames;
    ck_assert_uint_eq(phases.stacks.frame_count, 2);
    ck_assert_uint_eq(frames[0].parent, GMON_NONE);
    ck_assert_uint_eq(frames[0].row, ROW(phases, "cheap"));
    ck_assert_uint_eq(frames[1].parent, 0);
    ck_assert_double_eq(frames[1].self, 10);
}
END_TEST

START_TEST(calls_join_into_arcs_unless_they_are_filtered_out)
{
    g_auto(MadeUp) run = without_stacks();
    g_auto(Phases) phases = run_phases(&run, (struct symspec){FILTER_ARCS, false, "costly/work"});
    const struct arc_node *work = &phases.arcs.nodes[ROW(phases, "work")];
    ck_assert_uint_eq(phases.arcs.arcs[arc_between(&phases, "cheap", "work")].count, 3);
    ck_assert_uint_eq(arc_between(&phases, "costly", "work"), GMON_NONE);
    ck_assert_uint_eq(work->calls, 3);
    ck_assert_uint_eq(work->recursive_calls, 9);
    ck_assert_uint_eq(work->in_count, 2);
    ck_assert_uint_eq(phases.arcs.arcs_in[work->first_in], arc_between(&phases, "cheap", "work"));
}
END_TEST

enum { RANDOM_ROWS = 12 };

/* Fills `reaches` with the transitive closure of the arcs. */
static void close_transitively(const struct arc_graph *arcs, bool reaches[RANDOM_ROWS][RANDOM_ROWS])
{
    for (uint32_t i = 0; i < arcs->arc_count; i++)
        reaches[arcs->arcs[i].caller][arcs->arcs[i].callee] = true;
    for (uint32_t via = 0; via < RANDOM_ROWS; via++)
        for (uint32_t a = 0; a < RANDOM_ROWS; a++)
            for (uint32_t b = 0; b < RANDOM_ROWS; b++)
                reaches[a][b] |= reaches[a][via] && reaches[via][b];
}

START_TEST(cycles_are_the_rows_that_reach_each_other)
{
    g_auto(MadeUp) run = made_up_new("a b c d e f g h i j k l");
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    for (int i = 0; i < 6 + _i % 20; i++) {
        char caller[] = {(char)('a' + g_rand_int_range(random, 0, RANDOM_ROWS)), 0};
        char callee[] = {(char)('a' + g_rand_int_range(random, 0, RANDOM_ROWS)), 0};
        made_up_call(&run, GMON_NONE, caller, callee, 1);
    }
    g_auto(Phases) phases = run_phases(&run, no_filter);
    bool reaches[RANDOM_ROWS][RANDOM_ROWS] = {0};
    close_transitively(&phases.arcs, reaches);
    const uint32_t *cycle_of = phases.cycles.cycle_of, *order = phases.cycles.bottom_up;
    for (uint32_t late = 0; late < phases.arcs.row_count; late++) {
        for (uint32_t early = 0; early < late; early++) {
            uint32_t a = order[early], b = order[late];
            bool together = cycle_of[a] != GMON_NONE && cycle_of[a] == cycle_of[b];
            ck_assert_int_eq(together, reaches[a][b] && reaches[b][a]);
            ck_assert(together || !reaches[a][b]);
        }
    }
}
END_TEST

START_TEST(estimates_follow_the_counts_and_a_cycle_is_one_function)
{
    g_auto(MadeUp) run = without_stacks();
    g_auto(Phases) phases = run_phases(&run, no_filter);
    g_auto(CallTimes) times =
        estimate_times(&phases.arcs, &phases.cycles, &phases.filters, phases.self.stackless);
    ck_assert_double_eq(times.rows[ROW(phases, "cheap")].children, 60);
    ck_assert_double_eq(times.rows[ROW(phases, "costly")].children, 40);
    ck_assert_double_eq(times.rows[ROW(phases, "main")].children, 100);
    ck_assert_double_eq(times.arcs[arc_between(&phases, "costly", "ping")].self, 20);
    ck_assert_double_eq(time_total(times.arcs[arc_between(&phases, "ping", "pong")]), 0);
    ck_assert_uint_eq(phases.cycles.list[0].calls, 1);
    ck_assert_uint_eq(phases.cycles.list[0].recursive_calls, 9);
}
END_TEST

START_TEST(the_time_filter_weighs_estimates_but_not_the_flat_profile)
{
    g_auto(MadeUp) run = without_stacks();
    g_auto(Phases) phases = run_phases(&run, (struct symspec){FILTER_TIME, true, "cheap"});
    g_auto(CallTimes) times =
        estimate_times(&phases.arcs, &phases.cycles, &phases.filters, phases.self.stackless);
    ck_assert_double_eq(times.rows[ROW(phases, "work")].self, 60);
    ck_assert_double_eq(times.total, 60);
    ck_assert_double_eq(phases.self.total, 100);
}
END_TEST

START_TEST(a_sample_is_measured_once_however_often_a_function_recurs)
{
    g_auto(MadeUp) run = with_stacks();
    g_auto(Phases) phases = run_phases(&run, no_filter);
    g_auto(CallTimes) times = measure_times(&phases.arcs, &phases.cycles, &phases.stacks);
    ck_assert_uint_eq(phases.cycles.count, 0); /* The recursion was not counted. */
    ck_assert_double_eq(time_total(times.rows[ROW(phases, "costly")]), 90);
    ck_assert_double_eq(time_total(times.rows[ROW(phases, "work")]), 70);
    ck_assert_double_eq(times.arcs[arc_between(&phases, "costly", "work")].self, 60);
    ck_assert_double_eq(times.arcs[arc_between(&phases, "cheap", "work")].self, 10);
    ck_assert_double_eq(times.total, 100);
}
END_TEST

START_TEST(a_shown_row_shows_what_it_calls)
{
    g_auto(MadeUp) run = _i ? with_stacks() : without_stacks();
    g_auto(Phases) phases = run_phases(&run, (struct symspec){FILTER_GRAPH, true, "costly"});
    struct visibility shown = visibility_find(&phases.arcs, &phases.cycles, &phases.filters);
    ck_assert(shown.rows[ROW(phases, "costly")] && shown.rows[ROW(phases, "work")]);
    ck_assert(!shown.rows[ROW(phases, "main")] && !shown.rows[ROW(phases, "cheap")]);
    ck_assert(_i || (shown.cycles[0] && shown.rows[ROW(phases, "pong")]));
    visibility_clear(&shown);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_including_filter_passes_only_what_it_names, 0, 2);
    tcase_add_test(tests, self_times_leave_out_what_the_flat_filter_drops);
    tcase_add_test(tests, a_stack_starts_where_the_time_filter_starts_counting);
    tcase_add_test(tests, calls_join_into_arcs_unless_they_are_filtered_out);
    tcase_add_loop_test(tests, cycles_are_the_rows_that_reach_each_other, 0, 100);
    tcase_add_test(tests, estimates_follow_the_counts_and_a_cycle_is_one_function);
    tcase_add_test(tests, the_time_filter_weighs_estimates_but_not_the_flat_profile);
    tcase_add_test(tests, a_sample_is_measured_once_however_often_a_function_recurs);
    tcase_add_loop_test(tests, a_shown_row_shows_what_it_calls, 0, 2);
}
