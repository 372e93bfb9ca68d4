#include "runtime/linux/patch/loading.h"

#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/lock.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"
#include "runtime/linux/patch/apply.h"
#include "runtime/linux/patch/code.h"
#include "runtime/linux/patch/counters.h"
#include "runtime/linux/patch/imports.h"
#include "runtime/linux/patch/loader_hook.h"
#include "runtime/linux/patch/recorder.h"
#include "runtime/linux/patch/threads.h"
#include "runtime/linux/sample/sampler.h"
#include "runtime/linux/store/module_path.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* The loader's code runs while others are changed, and some of it keeps every register. */
static bool must_stay_unchanged(const struct arcprof_image *image)
{
    return image->start == arcprof_loader_runtime()->start ||
           arcprof_image_holds(image, arcprof_loader_hook_address());
}

static const char *path_of(const struct arcprof_image *image)
{
    static ARCPROF_LARGE char path[PATH_MAX];
    arcprof_lock(&arcprof_gate.modules_lock);
    arcprof_text_add(&ARCPROF_TEXT(path), arcprof_module_path(image));
    arcprof_unlock(&arcprof_gate.modules_lock);
    return path;
}

/* The vDSO has a name and no file. */
static int open_file(const char *path)
{
    return path[0] == '/' ? arcprof_open(path, O_RDONLY, 0) : -1;
}

static void count_module(struct arcprof_patched_module *module, const struct arcprof_image *image,
                         int file, int plan_file)
{
    const struct arcprof_plan *plan =
        plan_file >= 0 && !must_stay_unchanged(image) ? arcprof_plan_map(plan_file) : NULL;
    /* A module with no sites takes a counter too, which tells the recorder that it is counted. */
    struct arcprof_counted_module *entry = arcprof_counters_add_module(
        module->number, plan ? 1 + arcprof_plan_counter_count(plan) : 0);
    if (!entry)
        arcprof_counters_doubt(ARCPROF_OBSTACLE_UNSEEN_PLUGINS);
    if (plan && entry) {
        enum arcprof_obstacle obstacle =
            arcprof_counting_has_register()
                ? arcprof_plan_apply(plan, module, image, file, entry->first_counter)
                : ARCPROF_OBSTACLE_COUNTER_REGISTER;
        if (obstacle)
            entry->obstacle = obstacle;
    }
    if (plan && !module->plan)
        arcprof_plan_unmap(plan);
}

static void add_module(const struct arcprof_image *image)
{
    struct arcprof_patched_module *module = arcprof_patched_module_add();
    const char *path = path_of(image);
    int file = open_file(path);
    bool is_program = image->start == arcprof_loader_executable()->start;
    struct arcprof_reply reply = {0};
    int plan_file = -1;
    if (!module ||
        !arcprof_recorder_ask(is_program ? ARCPROF_REQUEST_PROGRAM : ARCPROF_REQUEST_LIBRARY, path,
                              file, &reply, &plan_file))
        arcprof_counters_doubt(ARCPROF_OBSTACLE_UNSEEN_PLUGINS);
    if (reply.uses_counter_register)
        arcprof_loading_give_up_register();
    if (module) {
        module->base = image->start - image->start % arcprof_page_size();
        module->number = reply.module;
        module->is_loaded = true;
        module->end = image->end;
    }
    if (module && module->number)
        count_module(module, image, file, plan_file);
    for (int i = 0, files[] = {file, plan_file}; i < 2; i++)
        if (files[i] >= 0)
            arcprof_close(files[i]);
}

/* The loader lists its modules in about the order of our table. Trying the next entry first keeps a
 * pass over them linear. */
static struct arcprof_patched_module *find_listed(const struct arcprof_image *image)
{
    static struct arcprof_patched_module *previous;
    struct arcprof_patched_module *next = arcprof_patched_module_next(previous);
    bool is_next = next && image->start >= next->base && image->start < next->end;
    return previous = is_next ? next : arcprof_patched_module_at(image->start);
}

static void note_loaded(const struct arcprof_image *image)
{
    struct arcprof_patched_module *module = find_listed(image);
    if (module)
        module->is_loaded = true;
    else if (arcprof_is_sandboxed())
        arcprof_counters_doubt(ARCPROF_OBSTACLE_UNSEEN_PLUGINS);
    else
        add_module(image);
}

static void follow_loader(void)
{
    struct arcprof_patched_module *module = NULL;
    while ((module = arcprof_patched_module_next(module)))
        module->is_loaded = false;
    arcprof_loader_visit_all(note_loaded);
    while ((module = arcprof_patched_module_next(module))) {
        if (module->is_loaded)
            continue;
        module->end = 0;
        if (module->plan && !arcprof_is_sandboxed())
            arcprof_plan_release(module);
    }
}

void arcprof_loading_publish_imports(void)
{
    for (struct arcprof_patched_module *module = NULL;
         (module = arcprof_patched_module_next(module));)
        if (module->plan)
            arcprof_imports_publish(module);
}

/* The loader holds its lock. A new module is mapped by now, and one that goes is still there. */
static void on_loader_event(void)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    enum arcprof_loader_event event = arcprof_loader_hook_event();
    if (event == ARCPROF_LOADER_WILL_UNLOAD)
        arcprof_loading_publish_imports();
    else if (event == ARCPROF_LOADER_IS_CONSISTENT)
        arcprof_sampler_charge_work(follow_loader);
    if (arcprof_loader_hook_has_namespaces())
        arcprof_counters_doubt(ARCPROF_OBSTACLE_UNSEEN_PLUGINS);
    arcprof_guard_leave(&guard);
}

void arcprof_loading_start(void)
{
    arcprof_sampler_charge_work(follow_loader);
    int file = open_file(path_of(arcprof_loader_executable()));
    if (file >= 0 && arcprof_code_may_change(file))
        arcprof_loader_hook_install(on_loader_event);
    if (file >= 0)
        arcprof_close(file);
}

bool arcprof_loading_give_up_register(void)
{
    if (!arcprof_counting_has_register())
        return true;
    arcprof_counters_doubt(ARCPROF_OBSTACLE_COUNTER_REGISTER);
    for (struct arcprof_patched_module *module = NULL;
         (module = arcprof_patched_module_next(module));)
        if (module->plan && (arcprof_is_sandboxed() || !arcprof_plan_stop_counting(module)))
            return false;
    arcprof_counting_release_register();
    return true;
}
