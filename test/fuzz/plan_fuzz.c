/* The planner of `record --calls`. The runtime trusts a plan, so whatever the module's file holds,
 * a plan may lead it to write only in the module's code and in the stubs. */
#include "analyzer/plan/plan.h"
#include "analyzer/symbols/object/byte_reader.h"
#include "gmon/format/plan_format.h"
#include "test/fuzz/fuzz.h"

enum { WORD = 4, POINTER = 8 };

static bool is_in_code(const struct arcprof_plan *plan, uint64_t offset, size_t size)
{
    return offset >= plan->code_start && offset + size <= plan->code_end;
}

static bool is_in_stubs(const struct arcprof_plan *plan, uint64_t offset, size_t size)
{
    return offset >= plan->cells_size &&
           offset + size <= (uint64_t)plan->cells_size + plan->tables[ARCPROF_PLAN_STUBS].count;
}

static uint32_t stub_word(const struct arcprof_plan *plan, uint32_t offset)
{
    g_assert_true(is_in_stubs(plan, offset, WORD));
    const uint8_t *stubs = arcprof_plan_table(plan, ARCPROF_PLAN_STUBS);
    return (uint32_t)gmon_load_uint(stubs + (offset - plan->cells_size), WORD, false);
}

/* Where the word at `offset` leads, as an offset in the other area. */
static uint32_t destination(const struct arcprof_plan *plan, uint32_t offset, uint32_t word)
{
    enum { DISTANCE_BITS = 26 };
    if (plan->machine == EM_X86_64)
        return offset + WORD + word;
    return offset + (uint32_t)sign_extend(word & ((1U << DISTANCE_BITS) - 1), DISTANCE_BITS) * WORD;
}

static void claim(const struct arcprof_plan *plan, bool *is_patched, uint32_t offset, size_t size)
{
    g_assert_true(is_in_code(plan, offset, size));
    for (bool *byte = is_patched + (offset - plan->code_start); size-- > 0; byte++) {
        g_assert_false(*byte);
        *byte = true;
    }
}

static void check_patches(const struct arcprof_plan *plan)
{
    g_autofree bool *is_patched = g_new0(bool, plan->code_end - plan->code_start);
    ARCPROF_PLAN_FOR_EACH(struct arcprof_patch, patch, plan, ARCPROF_PLAN_BRANCH_PATCHES) {
        claim(plan, is_patched, patch->offset, WORD);
        /* An AArch64 module that is larger than a branch reaches gets no place for its stubs. */
        g_assert_true(is_in_stubs(plan, destination(plan, patch->offset, patch->value), 1) ||
                      (plan->machine == EM_AARCH64 && plan->code_end >= 1U << 27));
    }
    ARCPROF_PLAN_FOR_EACH(struct arcprof_patch, patch, plan, ARCPROF_PLAN_BYTE_PATCHES)
        claim(plan, is_patched, patch->offset, 1);
}

static void check_stubs(const struct arcprof_plan *plan)
{
    ARCPROF_PLAN_FOR_EACH(uint32_t, offset, plan, ARCPROF_PLAN_STUB_BRANCHES)
        g_assert_true(is_in_stubs(plan, *offset, WORD));
    ARCPROF_PLAN_FOR_EACH(uint32_t, offset, plan, ARCPROF_PLAN_STUB_PAGES)
        g_assert_true(is_in_stubs(plan, *offset, WORD) && *offset % WORD == 0);
    ARCPROF_PLAN_FOR_EACH(uint32_t, offset, plan, ARCPROF_PLAN_STUB_COUNTERS)
        g_assert_cmpuint(stub_word(plan, *offset) / POINTER, <, arcprof_plan_counter_count(plan));
    uint64_t next = 0;
    ARCPROF_PLAN_FOR_EACH(struct arcprof_origin, origin, plan, ARCPROF_PLAN_ORIGINS) {
        g_assert_true(origin->stub >= next && is_in_stubs(plan, origin->stub, 0));
        g_assert_true(origin->offset >= ARCPROF_ORIGIN_FRAMED ||
                      is_in_code(plan, origin->offset, 0));
        next = origin->stub + UINT64_C(1);
    }
}

static void check_functions(const struct arcprof_plan *plan)
{
    ARCPROF_PLAN_FOR_EACH(struct arcprof_planned_function, function, plan, ARCPROF_PLAN_FUNCTIONS) {
        g_assert_true(is_in_code(plan, function->start, 1));
        g_assert_true(arcprof_plan_function(plan, function->start) == function);
        g_assert_true(!function->uncounted_entry ||
                      is_in_stubs(plan, function->uncounted_entry, 1));
        g_assert_cmpuint(function->cache, <=, plan->tables[ARCPROF_PLAN_CALLER_CACHES].count);
    }
}

static void check_sites(const struct arcprof_plan *plan)
{
    uint32_t import_count = plan->tables[ARCPROF_PLAN_IMPORTS].count, last_end = 0;
    ARCPROF_PLAN_FOR_EACH(struct arcprof_site, site, plan, ARCPROF_PLAN_SITES) {
        g_assert_true(site->end > last_end && is_in_code(plan, site->end - 1, 1));
        g_assert_true(site->flags & ARCPROF_SITE_IMPORT ? site->callee < import_count
                                                        : is_in_code(plan, site->callee, 1));
        last_end = site->end;
    }
    g_assert_cmpuint(sizeof(struct arcprof_cells) +
                         import_count * sizeof(struct arcprof_import_cell),
                     <=, plan->cells_size);
    ARCPROF_PLAN_FOR_EACH(struct arcprof_import, import, plan, ARCPROF_PLAN_IMPORTS) {
        g_assert_cmpuint(import->slot + (uint64_t)POINTER, <=, plan->module_size);
        g_assert_true(!import->plt || is_in_code(plan, import->plt, 1));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct elf_file *file = elf_file_open(fuzz_file(data, size), NULL);
    if (!file)
        return 0;
    plan_module_is_instrumented(file);
    g_autoptr(GError) refusal = NULL;
    g_autoptr(GBytes) bytes = plan_make(file, &refusal);
    elf_file_close(file);
    g_assert_true(!bytes == !!refusal);
    if (!bytes)
        return 0;
    const struct arcprof_plan *plan = g_bytes_get_data(bytes, &size);
    g_assert_true(plan->size == size && plan->checksum == arcprof_plan_own_checksum(plan));
    g_assert_true(plan->code_start < plan->code_end && plan->code_end <= plan->module_size);
    check_patches(plan);
    check_stubs(plan);
    check_functions(plan);
    check_sites(plan);
    return 0;
}
