/* analyzer/resolve/ and the selection, on made-up profiles. */
#include "analyzer/resolve/resolve.h"
#include "gmon/model/histogram.h"
#include "test/unit/made_up.h"
#include "test/unit/unit.h"

static const struct resolve_options defaults;

/* Checks the names on the stack of a sample, outermost first. */
static void assert_stack(const struct profile_tables *tables, uint32_t sample, const char *expected)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint32_t i = tables->samples[sample].frame; i != GMON_NONE; i = tables->frames[i].parent) {
        g_string_prepend(names, names->len > 0 ? " " : "");
        g_string_prepend(names, tables->functions[tables->frames[i].function].raw_name);
    }
    ck_assert_str_eq(names->str, expected);
}

START_TEST(one_iterator_yields_bins_and_stacks_in_one_period)
{
    g_auto(MadeUp) run = made_up_new("main f");
    made_up_stack(&run, made_up_thread(&run, "", 1000), "main f", 30);
    made_up_stack(&run, made_up_thread(&run, "", 250), "main", 5);
    made_up_samples(&run, "f", 7);
    struct metric metric;
    ck_assert(metric_choose(&metric, run.source, NULL, NULL));
    ck_assert_str_eq(metric.name, "cpu");
    ck_assert_double_eq(metric.period, 0.001);

    struct sample_iterator iterator = {.profile = run.source, .metric = &metric};
    struct raw_sample sample;
    const double values[] = {70, 30, 20};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        ck_assert(sample_iterator_next(&iterator, &sample));
        ck_assert_double_eq(sample.value, values[i]);
        ck_assert_uint_eq(sample.end - sample.start, i == 0 ? 4 : 1);
    }
    ck_assert(!sample_iterator_next(&iterator, &sample));
}
END_TEST

START_TEST(a_report_has_the_samples_of_one_metric)
{
    g_auto(MadeUp) run = made_up_new("main f");
    made_up_samples(&run, "f", 7);
    made_up_samples(&run, "main", 9);
    g_strlcpy(GMON_HISTOGRAM(run.source, 1)->unit, "misses", GMON_UNIT_SIZE);
    struct metric metric;
    ck_assert(!metric_choose(&metric, run.source, NULL, NULL));
    ck_assert(!metric_choose(&metric, run.source, "faults", NULL));
    const struct profile_tables *tables =
        made_up_resolve(&run, (struct resolve_options){.metric = _i ? "misses" : "cpu"});
    ck_assert_int_eq(run.resolved->metric.is_time, !_i);
    ck_assert_double_eq(value_of(tables, "f"), _i ? 0 : 7);
    ck_assert_double_eq(value_of(tables, "main"), _i ? 9 : 0);
}
END_TEST

START_TEST(a_bin_is_shared_by_size)
{
    g_auto(MadeUp) run = made_up_new("a b");
    made_up_bin(&run, made_up_address(&run, "b") - 16, 128, 80);
    const struct profile_tables *tables = made_up_resolve(&run, defaults);
    ck_assert_double_eq(value_of(tables, "a"), 10);
    ck_assert_double_eq(value_of(tables, "b"), 40);
    ck_assert_double_eq(value_of(tables, "<unknown>"), 30);
    ck_assert_double_eq(run.resolved->survey.in_shared_bins, 80);
}
END_TEST

START_TEST(the_pieces_of_a_function_are_one_function_with_one_count)
{
    g_auto(MadeUp) run = made_up_new("main f f.part.0 f.cold");
    uint32_t thread = made_up_thread(&run, "", MADE_UP_RATE);
    made_up_stack(&run, thread, "main f f.part.0", 1);
    made_up_stack(&run, thread, "main f.cold", 2);
    made_up_call(&run, thread, "main", "f", 1000);
    made_up_call(&run, thread, "main", "f.part.0", 750);
    const struct profile_tables *tables = made_up_resolve(&run, defaults);
    assert_stack(tables, 0, "main f");
    assert_stack(tables, 1, "main f");
    ck_assert_uint_eq(tables->call_count, 1);
    ck_assert_uint_eq(tables->calls[0].count, 1000);
    tables = made_up_resolve(&run, (struct resolve_options){.no_callers = true});
    ck_assert_uint_eq(tables->call_count, 1);
    ck_assert_uint_eq(tables->frame_count, 0);

    tables = made_up_resolve(&run, (struct resolve_options){.clones_apart = true});
    assert_stack(tables, 0, "main f f.part.0");
    assert_stack(tables, 1, "main f f.cold");
    ck_assert_uint_eq(tables->call_count, 2);
}
END_TEST

START_TEST(a_tail_call_is_restored_in_stacks_and_counts)
{
    g_auto(MadeUp) run = made_up_new("main jumper leaf");
    uint32_t thread = made_up_thread(&run, "", MADE_UP_RATE);
    made_up_stack(&run, thread, "main leaf", 1);
    made_up_call(&run, thread, "main", "leaf", 3);
    struct gmon_tail_call step = {GMON_ARC(run.source, 0)->caller, made_up_address(&run, "leaf"),
                                  made_up_address(&run, "jumper"), GMON_EXECUTABLE, 0};
    g_array_append_val(run.source->names.tail_calls, step);
    const struct profile_tables *tables = made_up_resolve(&run, defaults);
    assert_stack(tables, 0, "main jumper leaf");
    ck_assert_uint_eq(tables->calls[0].caller, function_named(tables, "jumper"));
}
END_TEST

START_TEST(inlined_calls_and_lines_are_functions_on_request)
{
    g_auto(MadeUp) run = made_up_new("main f");
    made_up_stack(&run, made_up_thread(&run, "", MADE_UP_RATE), "main f", 1);
    struct gmon_names *names = &run.source->names;
    uint64_t address = GMON_FRAME(run.source, 1)->address;
    const char *helper = gmon_names_intern(names, "helper"),
               *file = gmon_names_intern(names, "f.c");
    struct gmon_inlined_call call = {.address = address, .name = helper};
    struct gmon_line line = {address - 1, address + 1, helper, file, GMON_EXECUTABLE, 12};
    g_array_append_val(names->inlined_calls, call);
    g_array_append_val(names->lines, line);
    assert_stack(made_up_resolve(&run, defaults), 0, "main f");
    assert_stack(made_up_resolve(&run, (struct resolve_options){.inlines = true}), 0,
                 "main f helper");
    const struct profile_tables *tables =
        made_up_resolve(&run, (struct resolve_options){.by_line = true});
    struct function *sampled = &tables->functions[tables->samples[0].function];
    ck_assert_int_eq(sampled->kind, FUNCTION_LINE);
    ck_assert_uint_eq(function_position(run.resolved, sampled).line, 12);
}
END_TEST

START_TEST(the_runtimes_code_is_the_profilers)
{
    g_auto(MadeUp) run = made_up_new("main mcount@plt puts@plt arcprof_sample");
    uint32_t thread = made_up_thread(&run, "", MADE_UP_RATE);
    made_up_samples(&run, "arcprof_sample", 1);
    made_up_stack(&run, thread, "main mcount@plt", 2);
    made_up_stack(&run, thread, "main puts@plt", 4);
    const struct profile_tables *tables = made_up_resolve(&run, defaults);
    ck_assert_double_eq(value_of(tables, "<profiler>"), 3);
    assert_stack(tables, 1, "<profiler>");
    assert_stack(tables, 2, "main puts@plt");
}
END_TEST

START_TEST(idle_functions_follow_the_listed_ones)
{
    g_auto(MadeUp) run = made_up_new("idle _ZN1a1bEv");
    made_up_samples(&run, "_ZN1a1bEv", 1);
    ck_assert_uint_eq(made_up_resolve(&run, defaults)->function_count, 1);
    const struct profile_tables *tables =
        made_up_resolve(&run, (struct resolve_options){.idle_functions = true});
    ck_assert_uint_eq(tables->listed_count, 1);
    ck_assert_uint_eq(function_named(tables, "idle"), 1);
    ck_assert_str_eq(function_name(run.resolved, &tables->functions[0]), "a::b()");
}
END_TEST

START_TEST(damaged_stored_names_still_give_sound_symbols)
{
    g_auto(MadeUp) run = made_up_new("a b");
    struct gmon_function *first = (void *)run.source->names.functions->data;
    *first = (struct gmon_function){first->address, UINT64_MAX, 7, first->name, .base_length = 99};
    made_up_samples(&run, "b", 1);
    ck_assert_double_eq(value_of(made_up_resolve(&run, defaults), "b"), 1);
    const struct symbol *symbols = resolved_module(run.resolved, GMON_EXECUTABLE)->symbols;
    ck_assert_uint_eq(symbols[0].end, symbols[1].address);
    ck_assert_uint_eq(symbols[0].parent, 0);
    ck_assert_uint_eq(symbols[0].base_length, 1);
}
END_TEST

static struct made_up two_threads(void)
{
    struct made_up run = made_up_new("main f g");
    uint32_t first = made_up_thread(&run, "first", MADE_UP_RATE);
    uint32_t second = made_up_thread(&run, "second", MADE_UP_RATE);
    made_up_stack(&run, first, "main f", 60);
    made_up_stack(&run, first, "<profiler>", 20);
    made_up_stack(&run, first, "<unsampled>", 13);
    made_up_stack(&run, second, "main g", 7);
    made_up_call(&run, first, "main", "f", 1);
    made_up_call(&run, second, "main", "g", 2);
    made_up_resolve(&run, defaults);
    return run;
}

START_TEST(a_selection_leaves_out_the_profiler_unless_asked)
{
    g_auto(MadeUp) run = two_threads();
    g_autoptr(Selection) selection =
        selection_new(run.resolved, &(struct selection_options){.unused = _i}, NULL);
    ck_assert_double_eq(selection->totals.value, _i ? 100 : 80);
    ck_assert_double_eq(selection->totals.hits.all, _i ? 87 : 67);
    ck_assert_double_eq(selection->totals.profiler_value, 20);
    const struct unsampled_time *unsampled = (void *)selection->totals.unsampled->data;
    ck_assert_uint_eq(selection->totals.unsampled->len, 1);
    ck_assert_int_eq(unsampled->cause, ARCPROF_MARK_STATIC);
    ck_assert_double_eq(unsampled->value, 13);
}
END_TEST

START_TEST(a_selected_thread_has_its_own_functions_and_totals)
{
    g_auto(MadeUp) run = two_threads();
    g_autoptr(GPtrArray) threads = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(threads, g_strdup("second"));
    struct selection_options options = {.threads = threads};
    g_autoptr(Selection) selection = selection_new(run.resolved, &options, NULL);
    const struct profile_tables *tables = &selection->tables;
    ck_assert_uint_eq(tables->listed_count, 2);
    ck_assert_uint_ge(function_named(tables, "f"), tables->listed_count);
    assert_stack(tables, 0, "main g");
    ck_assert_uint_eq(tables->call_count, 1);
    ck_assert_uint_eq(tables->calls[0].callee, function_named(tables, "g"));
    ck_assert_double_eq(selection->totals.hits.all, 7);
    ck_assert_double_eq(selection->totals.run_value, 7);

    g_ptr_array_add(threads, g_strdup("third"));
    ck_assert_ptr_null(selection_new(run.resolved, &options, NULL));
}
END_TEST

START_TEST(groups_take_the_place_of_functions)
{
    g_auto(MadeUp) run = two_threads();
    struct profile_tables groups =
        group_tables(run.resolved, &run.resolved->tables, GROUP_BY_THREAD);
    ck_assert_uint_eq(groups.function_count, 2);
    ck_assert_double_eq(value_of(&groups, "thread 1: thread \"first\""), 93);
    assert_stack(&groups, 3, "thread 2: thread \"second\"");
    ck_assert_uint_eq(groups.calls[0].caller, GMON_NONE);
    profile_tables_clear(&groups);

    groups = group_tables(run.resolved, &run.resolved->tables, GROUP_BY_MODULE);
    ck_assert_double_eq(value_of(&groups, "app"), 67);
    ck_assert_double_eq(value_of(&groups, "<unsampled>"), 13);
    profile_tables_clear(&groups);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, one_iterator_yields_bins_and_stacks_in_one_period);
    tcase_add_loop_test(tests, a_report_has_the_samples_of_one_metric, 0, 2);
    tcase_add_test(tests, a_bin_is_shared_by_size);
    tcase_add_test(tests, the_pieces_of_a_function_are_one_function_with_one_count);
    tcase_add_test(tests, a_tail_call_is_restored_in_stacks_and_counts);
    tcase_add_test(tests, inlined_calls_and_lines_are_functions_on_request);
    tcase_add_test(tests, the_runtimes_code_is_the_profilers);
    tcase_add_test(tests, idle_functions_follow_the_listed_ones);
    tcase_add_test(tests, damaged_stored_names_still_give_sound_symbols);
    tcase_add_loop_test(tests, a_selection_leaves_out_the_profiler_unless_asked, 0, 2);
    tcase_add_test(tests, a_selected_thread_has_its_own_functions_and_totals);
    tcase_add_test(tests, groups_take_the_place_of_functions);
}
