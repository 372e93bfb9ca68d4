#include "analyzer/record/calls/doubts.h"

#include "analyzer/record/monitor.h"

enum { MOST_NOTICES = 10 };

/* Each completes "... because". */
static const char *const reasons[ARCPROF_OBSTACLE_LIMIT] = {
    [ARCPROF_OBSTACLE_CODE_DIFFERS] =
        "its code in memory differs from its file, as under a debugger",
    [ARCPROF_OBSTACLE_POLICY] = "a security policy forbids changing code",
    [ARCPROF_OBSTACLE_NO_ROOM] =
        "there was no room for its stubs or counters (see ulimit -v and -f)",
    [ARCPROF_OBSTACLE_SHADOW_STACK] = "the process has a shadow stack",
    [ARCPROF_OBSTACLE_COUNTER_REGISTER] = "the process uses the GS register",
    [ARCPROF_OBSTACLE_THREAD_WITHOUT_COUNTERS] =
        "a thread could get no counters, under a seccomp filter or a limit on memory",
    [ARCPROF_OBSTACLE_STARTED_LATE] = "the loader ran other constructors before the runtime's",
    [ARCPROF_OBSTACLE_UNSEEN_PLUGINS] =
        "the process loaded a library through dlmopen(), or out of the recorder's reach",
};

/* The runtime's wrappers take the place of these, and do not always call them. */
static void doubt_wrapped_functions(const struct call_modules *modules,
                                    const struct call_module *runtime)
{
    for (guint i = 0; i < modules->all->len; i++) {
        struct call_module *library = modules->all->pdata[i];
        GHashTableIter exports;
        void *name, *offset;
        g_hash_table_iter_init(&exports, runtime->exports);
        while (library->is_c_library && g_hash_table_iter_next(&exports, &name, NULL))
            if ((offset = g_hash_table_lookup(library->exports, name)))
                g_hash_table_add(library->doubted, offset);
    }
}

static bool is_exact(const struct call_module *module, uint64_t address)
{
    uint64_t offset = address - module->base;
    const struct arcprof_planned_function *function =
        module->plan.plan ? arcprof_plan_function(module->plan.plan, offset) : NULL;
    return module->is_instrumented ||
           (function && function->flags & ARCPROF_FUNCTION_EXACT && !module->obstacle &&
            !module->ran_uncounted &&
            !g_hash_table_contains(module->doubted, GSIZE_TO_POINTER(offset)));
}

/* A function whose entry could not be changed may have had calls though it has no arc. It gets one
 * with no calls and no caller, to carry the mark. */
static void add_arcs_for_marks(struct gmon_profile *sum, uint32_t index,
                               const struct arcprof_plan *plan)
{
    const struct arcprof_planned_function *function =
        arcprof_plan_table(plan, ARCPROF_PLAN_FUNCTIONS);
    for (uint32_t i = 0; i < plan->tables[ARCPROF_PLAN_FUNCTIONS].count && sum->threads->len > 0;
         i++, function++) {
        struct gmon_arc arc = {.callee = plan->base + function->start,
                               .caller_module = GMON_MODULE_MARK,
                               .callee_module = index};
        if (!(function->flags & ARCPROF_FUNCTION_EXACT) && !function->uncounted_entry)
            g_array_append_val(sum->arcs, arc);
    }
}

static const struct arcprof_plan *plan_of_any(const GPtrArray *copies)
{
    const struct arcprof_plan *plan = NULL;
    for (guint i = 0; copies && i < copies->len && !plan; i++)
        plan = ((const struct call_module *)copies->pdata[i])->plan.plan;
    return plan;
}

/* One build can be in several files, of which only some were chosen. A module that no process has
 * told us of has arcs only if it counts its own calls. */
static void mark_arcs(struct gmon_profile *sum, const struct call_modules *modules)
{
    guint count = sum->modules->len;
    g_autofree const GPtrArray **copies = g_new(const GPtrArray *, count);
    for (guint index = 0; index < count; index++) {
        copies[index] = call_modules_matching(modules, GMON_MODULE(sum, index));
        const struct arcprof_plan *plan = plan_of_any(copies[index]);
        if (plan)
            add_arcs_for_marks(sum, index, plan);
    }
    for (guint i = 0; i < sum->arcs->len; i++) {
        struct gmon_arc *arc = GMON_ARC(sum, i);
        const GPtrArray *callee = arc->callee_module < count ? copies[arc->callee_module] : NULL;
        for (guint n = 0; callee && n < callee->len; n++)
            arc->may_be_incomplete |= !is_exact(callee->pdata[n], arc->callee);
    }
}

static void explain_modules(const struct call_modules *modules, GPtrArray *notices)
{
    unsigned count = 0;
    for (guint i = 0; i < modules->all->len; i++) {
        const struct call_module *module = modules->all->pdata[i];
        if ((!module->refusal && !module->obstacle) || ++count > MOST_NOTICES)
            continue;
        gmon_notice(notices, "%s: %s because %s", module->identity.path,
                    module->obstacle >= ARCPROF_OBSTACLE_COUNTER_REGISTER
                        ? "its calls may not all have been counted"
                        : "its calls were not counted",
                    module->refusal ? module->refusal : reasons[module->obstacle]);
    }
    if (count > MOST_NOTICES)
        gmon_notice(notices, "the calls of %u more modules were not all counted",
                    count - MOST_NOTICES);
    for (size_t i = 0; modules->choice.names && modules->choice.names[i]; i++)
        if (!modules->is_name_used[i])
            gmon_notice(notices, "--calls: no process loaded a module named %s",
                        modules->choice.names[i]);
}

/* A run that stopped before it told us of its modules may have loaded any of them. */
static void doubt_all(const struct call_service *service, GPtrArray *notices)
{
    enum arcprof_obstacle obstacle = ARCPROF_NO_OBSTACLE;
    GHashTableIter runs;
    void *value;
    g_hash_table_iter_init(&runs, service->runs);
    while (g_hash_table_iter_next(&runs, NULL, &value)) {
        const struct run_counters *run = value;
        if (run->modules->len == 0 && run->obstacles)
            obstacle = run_counters_obstacle(run);
    }
    if (!obstacle)
        return;
    gmon_notice(notices, "a program's calls were not counted because %s", reasons[obstacle]);
    for (guint i = 0; i < service->modules.all->len; i++)
        call_module_numbered(&service->modules, i + 1)->ran_uncounted = true;
}

/* Completes "... because". */
static const char *reason_for_program(enum arcprof_mark obstacle)
{
    static const char *const texts[ARCPROF_MARK_LIMIT] = {
        [ARCPROF_MARK_STATIC] = "it is statically linked",
        [ARCPROF_MARK_SET_ID] = "it is set-id, or has file capabilities",
        [ARCPROF_MARK_OTHER_MACHINE] = "it is for another machine",
        [ARCPROF_MARK_NO_LIBC] = "it does not use the C library, as Go without cgo does not",
        [ARCPROF_MARK_ENVIRONMENT] = "it was started without the profiler in LD_PRELOAD",
        [ARCPROF_MARK_OTHER_ROOT] =
            "it was started in a chroot or container that hides the profiler",
    };
    return texts[obstacle];
}

/* Another process may have run the same program, and counted its share of the calls. */
static void explain_programs(const struct call_modules *modules, const GPtrArray *processes,
                             GPtrArray *notices)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < processes->len; i++) {
        const struct record_process *process = processes->pdata[i];
        for (guint n = 0; n < process->programs->len; n++) {
            const struct record_program *program = RECORD_PROGRAM(process, n);
            const char *reason = reason_for_program(program->obstacle);
            if (reason && g_hash_table_add(paths, program->path) &&
                g_hash_table_size(paths) <= MOST_NOTICES)
                gmon_notice(notices, "%s: its calls were not counted because %s", program->path,
                            reason);
        }
    }
    if (g_hash_table_size(paths) > MOST_NOTICES)
        gmon_notice(notices, "the calls of %u more programs were not counted",
                    g_hash_table_size(paths) - MOST_NOTICES);
    for (guint i = 0; i < modules->all->len; i++) {
        struct call_module *module = modules->all->pdata[i];
        module->ran_uncounted |= g_hash_table_contains(paths, module->identity.path);
    }
}

void record_doubt_uncounted_run(const struct gmon_profile *run, const struct call_modules *modules,
                                GPtrArray *notices)
{
    for (guint index = 0; index < run->modules->len; index++) {
        const GPtrArray *copies = call_modules_matching(modules, GMON_MODULE(run, index));
        for (guint i = 0; copies && i < copies->len; i++)
            ((struct call_module *)copies->pdata[i])->ran_uncounted = true;
    }
    const char *path = GMON_MODULE(run, GMON_EXECUTABLE)->path;
    gmon_notice(notices,
                "%s: %s because it has a runtime of its own (libarcprof.a), or could not reach the "
                "recorder",
                path ? path : "a program",
                run->arcs->len ? "only its code with -pg was counted"
                               : "its calls were not counted");
}

void record_mark_doubts(struct gmon_profile *sum, const struct call_service *service,
                        const GPtrArray *processes, GPtrArray *notices)
{
    const struct call_modules *modules = &service->modules;
    for (guint i = 0; i < modules->all->len; i++) {
        const struct call_module *module = modules->all->pdata[i];
        if (module->is_runtime)
            doubt_wrapped_functions(modules, module);
    }
    explain_modules(modules, notices);
    explain_programs(modules, processes, notices);
    doubt_all(service, notices);
    mark_arcs(sum, modules);
}
