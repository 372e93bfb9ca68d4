#include "gmon/blocks/block_types.h"
#include "gmon/model/histogram.h"
#include "gmon/read/read.h"
#include "test/unit/random_profile.h"
#include "test/unit/unit.h"

static struct gmon_profile *read_part(GBytes *file, size_t size, struct gmon_target target,
                                      GError **error)
{
    struct gmon_profile *profile = gmon_profile_new();
    /* A copy of just that size, so that ASan sees any read past it. */
    g_autofree uint8_t *copy = g_memdup2(g_bytes_get_data(file, NULL), size);
    struct gmon_read_options options = {.target = target};
    gmon_read_bytes(profile, "p.out", copy, size, &options, NULL, error);
    return profile;
}

/* With no hint of the target. */
static struct gmon_profile *saved_and_read(const struct gmon_profile *profile,
                                           enum gmon_layout layout)
{
    g_autoptr(GBytes) file = profile_as_file(profile, layout);
    g_autoptr(GError) error = NULL;
    struct gmon_profile *read =
        read_part(file, g_bytes_get_size(file), (struct gmon_target){0}, &error);
    ck_assert_msg(!error, "%s", error ? error->message : "");
    ck_assert_uint_eq(read->target.word_size, profile->target.word_size);
    ck_assert_uint_eq(read->target.big_endian, profile->target.big_endian);
    return read;
}

static void assert_survives(const struct gmon_profile *profile, enum gmon_layout layout)
{
    g_autoptr(GmonProfile) read = saved_and_read(profile, layout);
    g_autofree char *before = profile_as_text(profile), *after = profile_as_text(read);
    ck_assert(strcmp(before, after) == 0);
}

static double executable_seconds(const struct gmon_profile *profile)
{
    double seconds = 0;
    for (guint i = 0; i < profile->histograms->len; i++) {
        const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, i);
        for (guint bin = 0; bin < histogram->bins->len; bin++)
            seconds += (double)GMON_BIN(histogram, bin)->count / histogram->rate;
    }
    for (guint i = 0; i < profile->frames->len; i++) {
        const struct gmon_frame *frame = GMON_FRAME(profile, i);
        if (frame->module == GMON_EXECUTABLE)
            seconds += (double)frame->weight / GMON_THREAD(profile, frame->thread)->rate;
    }
    return seconds;
}

static uint64_t executable_calls(const struct gmon_profile *profile)
{
    uint64_t calls = 0;
    for (guint i = 0; i < profile->arcs->len; i++)
        if (GMON_ARC(profile, i)->callee_module == GMON_EXECUTABLE)
            calls += GMON_ARC(profile, i)->count;
    return calls;
}

START_TEST(carriers_keep_everything)
{
    g_autoptr(GmonProfile) profile = random_profile((unsigned)_i, false);
    assert_survives(profile, GMON_LAYOUT_WHOLE);
}
END_TEST

START_TEST(a_plain_profile_survives_every_layout_without_carriers)
{
    g_autoptr(GmonProfile) profile = random_profile((unsigned)_i, true);
    for (enum gmon_layout layout = GMON_LAYOUT_WHOLE; layout <= GMON_LAYOUT_BSD44; layout++)
        assert_survives(profile, layout);
    g_autoptr(GmonProfile) read = saved_and_read(profile, GMON_LAYOUT_WHOLE);
    ck_assert_uint_eq(read->source.arc_records, profile->arcs->len);
}
END_TEST

START_TEST(standard_records_hold_the_executables_time_and_calls)
{
    g_autoptr(GmonProfile) profile = random_profile((unsigned)_i, false);
    g_autoptr(GmonProfile) plain = saved_and_read(profile, GMON_LAYOUT_PLAIN);
    ck_assert_uint_eq(plain->histograms->len, 1);
    ck_assert_double_eq_tol(executable_seconds(plain), executable_seconds(profile), 1e-3);
    ck_assert_uint_eq(executable_calls(plain), executable_calls(profile));
}
END_TEST

START_TEST(counts_too_large_for_a_record_are_kept)
{
    g_autoptr(GmonProfile) profile = random_profile((unsigned)_i, true);
    GMON_BIN(GMON_HISTOGRAM(profile, 0), 1)->count = 1000000;
    GMON_ARC(profile, 3)->count = UINT64_C(30000000000);
    g_autoptr(GmonProfile) plain = saved_and_read(profile, GMON_LAYOUT_PLAIN);
    ck_assert_uint_eq(GMON_BIN(GMON_HISTOGRAM(plain, 0), 1)->count, 1000000);
    ck_assert_uint_eq(executable_calls(plain), executable_calls(profile));

    GMON_ARC(profile, 3)->count = UINT64_MAX;
    ck_assert(!gmon_write(profile, (struct gmon_write_options){.layout = GMON_LAYOUT_PLAIN}, stdout,
                          NULL));
    ck_assert(!gmon_write(profile, (struct gmon_write_options){.layout = GMON_LAYOUT_BSD44}, stdout,
                          NULL));
    assert_survives(profile, GMON_LAYOUT_WHOLE);
}
END_TEST

START_TEST(far_apart_samples_make_a_small_file)
{
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    profile->target.word_size = 4;
    struct gmon_histogram shape = gmon_histogram_unbounded(2, 1000);
    const struct gmon_bin bins[] = {{0x100, 5}, {0x101, 70000}, {0x8000000, 7}};
    g_array_append_vals(gmon_histogram_append(profile, &shape)->bins, bins, G_N_ELEMENTS(bins));
    g_autoptr(GBytes) file = profile_as_file(profile, GMON_LAYOUT_PLAIN);
    ck_assert_uint_lt(g_bytes_get_size(file), 200);
    g_autoptr(GmonProfile) plain = saved_and_read(profile, GMON_LAYOUT_PLAIN);
    ck_assert_double_eq_tol(executable_seconds(plain), 70.012, 1e-9);
    ck_assert_uint_eq(GMON_HISTOGRAM(plain, 2)->low, 0x20000000);
}
END_TEST

START_TEST(our_big_endian_bins_are_never_taken_for_openocds)
{
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    profile->target = (struct gmon_target){4, true};
    struct gmon_histogram shape = gmon_histogram_shape(0x100, 0x108, 2, 100);
    const struct gmon_bin bins[] = {{0, 256}, {1, 512}};
    g_array_append_vals(gmon_histogram_append(profile, &shape)->bins, bins, G_N_ELEMENTS(bins));
    assert_survives(profile, GMON_LAYOUT_WHOLE);
}
END_TEST

START_TEST(calls_from_the_addresses_that_readers_skip_are_kept)
{
    g_autoptr(GmonProfile) profile = random_profile((unsigned)_i, true);
    GMON_ARC(profile, 0)->caller = gmon_carrier_caller(profile->target);
    GMON_ARC(profile, 1)->caller = UINT64_MAX;
    g_autoptr(GmonProfile) read = saved_and_read(profile, GMON_LAYOUT_PLAIN);
    ck_assert_uint_eq(executable_calls(read), executable_calls(profile));
}
END_TEST

/* Only a cut between the records before the first carrier leaves a valid file. */
START_TEST(every_cut_is_reported_with_its_place)
{
    g_autoptr(GmonProfile) profile = random_profile((unsigned)_i, false);
    g_autoptr(GBytes) file = profile_as_file(profile, GMON_LAYOUT_WHOLE);
    unsigned unnoticed = 0;
    for (size_t size = GMON_HEADER_SIZE + 8; size < g_bytes_get_size(file); size++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GmonProfile) read = read_part(file, size, profile->target, &error);
        unnoticed += error == NULL;
        if (error && (error->code != GMON_ERROR_CUT || !read->partial ||
                      !g_str_has_prefix(error->message, "p.out: byte ")))
            ck_abort_msg("at %zu: %s", size, error->message);
    }
    ck_assert_uint_eq(unnoticed, 1);
}
END_TEST

START_TEST(a_damaged_carrier_is_noticed)
{
    g_autoptr(GmonProfile) profile = random_profile((unsigned)_i, false);
    size_t size;
    uint8_t *bytes = g_bytes_unref_to_data(profile_as_file(profile, GMON_LAYOUT_WHOLE), &size);
    bytes[size - 9 * (2 * (size_t)profile->target.word_size + 5) - 1] ^= 4;
    g_autoptr(GBytes) file = g_bytes_new_take(bytes, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(GmonProfile) read = read_part(file, size, profile->target, &error);
    ck_assert(error && strstr(error->message, "checksum") && read->partial);
    ck_assert_uint_eq(executable_calls(read), executable_calls(profile));
}
END_TEST

START_TEST(glibc_bins_start_where_profil_puts_them)
{
    /* For this range and number of bins, glibc 2.36 calls profil() with this scale. */
    const uint64_t low = 0x1000, range = 5608, scale = 32814;
    struct gmon_histogram shape = gmon_histogram_shape(low, low + range, 1404, 100);
    for (uint64_t pc = low; pc < low + range; pc++) {
        uint64_t bin = (pc - low) / 2 * scale / 65536;
        ck_assert(gmon_histogram_edge(&shape, bin) <= pc &&
                  pc < gmon_histogram_edge(&shape, bin + 1));
    }
}
END_TEST

START_TEST(names_alone_are_reason_enough_for_carriers)
{
    g_autoptr(GmonProfile) profile = random_profile((unsigned)_i, true);
    add_random_names(profile, (unsigned)_i);
    assert_survives(profile, GMON_LAYOUT_WHOLE);
}
END_TEST

/* A field that the table left out would keep the host's byte order. */
START_TEST(the_fields_of_each_block_type_cover_its_head)
{
    for (const struct gmon_block_type *const *type = gmon_block_types; *type; type++) {
        const struct gmon_block_head *head = (*type)->head;
        size_t offset = sizeof(struct arcprof_block);
        for (size_t i = 0; i < head->field_count; offset += head->fields[i++].size)
            ck_assert_uint_eq(head->fields[i].offset, offset);
        ck_assert_uint_eq(offset, head->size);
        ck_assert_ptr_eq(gmon_block_type_find((uint16_t)(*type)->type), *type);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_fields_of_each_block_type_cover_its_head);
    tcase_add_loop_test(tests, names_alone_are_reason_enough_for_carriers, 0, 4);
    tcase_add_loop_test(tests, carriers_keep_everything, 0, 24);
    tcase_add_loop_test(tests, a_plain_profile_survives_every_layout_without_carriers, 0, 24);
    tcase_add_loop_test(tests, standard_records_hold_the_executables_time_and_calls, 0, 24);
    tcase_add_loop_test(tests, counts_too_large_for_a_record_are_kept, 0, 4);
    tcase_add_test(tests, far_apart_samples_make_a_small_file);
    tcase_add_test(tests, our_big_endian_bins_are_never_taken_for_openocds);
    tcase_add_loop_test(tests, calls_from_the_addresses_that_readers_skip_are_kept, 0, 4);
    tcase_add_loop_test(tests, every_cut_is_reported_with_its_place, 0, 4);
    tcase_add_loop_test(tests, a_damaged_carrier_is_noticed, 0, 4);
    tcase_add_test(tests, glibc_bins_start_where_profil_puts_them);
}
