#include "runtime/linux/store/modules.h"

#include "runtime/core/block.h"
#include "runtime/linux/os/code_id.h"
#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/loader.h"
#include "runtime/linux/os/lock.h"
#include "runtime/linux/os/patcher.h"
#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"
#include "runtime/linux/store/arena.h"
#include "runtime/linux/store/module_path.h"
#include "runtime/linux/store/run_state.h"
#include "runtime/linux/unwind/table.h"

#include <sys/resource.h>

enum {
    MAX_LOADED = 4096,
    MAX_HELD = 1024,
    MAX_LAYOUTS = 1 << 14,
    HELD_SHARE = 32, /* unloaded modules may hold this fraction of the address space */
};

/* A loaded module in which this process has met an address. Another thread may unload it at any
 * time, so only a thread that is running its code reads the module itself. */
struct module {
    _Atomic uintptr_t end; /* stored last; 0 in a free entry */
    uintptr_t start;
    uint64_t identity;
    uint64_t plugin_hash; /* what it adds to the plugin set; 0 unless it is a plugin */
    struct arcprof_unwind_table unwind;
    atomic_uint layout;   /* the last one that it was recorded in */
    atomic_bool has_arcs; /* if it is a plugin, it is then in the plugin set */
};

/* These are changed under modules_lock, and read without it. */
static ARCPROF_LARGE struct module modules[MAX_LOADED];
static atomic_uint module_count, layout, generation;
static _Alignas(8) _Atomic uint64_t plugin_set;
static unsigned held_count;
static uint64_t held_bytes;

static uint64_t mix(uint64_t value)
{
    value *= 0x9E3779B97F4A7C15U;
    return value ^ value >> 32;
}

/* Returns a hash of the build id, or else of the name. It tells apart modules that have had the
 * same addresses. */
static uint64_t identity_of(const struct arcprof_image *image)
{
    const unsigned char *bytes = image->build_id;
    size_t size = image->build_id_size;
    if (!bytes) {
        bytes = (const unsigned char *)image->name;
        while (bytes[size])
            size++;
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = mix(hash + bytes[i]);
    return hash;
}

static bool describes(const struct module *module, const struct arcprof_image *image)
{
    return module->end == image->end && module->start == image->start &&
           module->identity == identity_of(image);
}

static struct module *find_module(const struct arcprof_image *image)
{
    for (unsigned i = 0, count = module_count; i < count; i++)
        if (describes(&modules[i], image))
            return &modules[i];
    return NULL;
}

/* Notes that another module may take the addresses of one that has been unloaded. */
static void give_up_addresses(const struct module *module)
{
    generation++;
    if (module->has_arcs)
        plugin_set -= module->plugin_hash;
}

static struct module *add_module(const struct arcprof_image *image)
{
    struct module *module = NULL;
    for (unsigned i = 0; i < module_count; i++) {
        if (modules[i].start < image->end && image->start < modules[i].end) {
            modules[i].end = 0; /* it was unloaded, and its range was not held */
            give_up_addresses(&modules[i]);
            arcprof_unwind_forget();
        }
        if (!modules[i].end && !module)
            module = &modules[i];
    }
    if (!module && module_count == MAX_LOADED)
        return NULL;
    if (!module)
        module = &modules[module_count++];
    module->start = image->start;
    module->identity = identity_of(image);
    module->layout = 0;
    module->has_arcs = false;
    module->plugin_hash =
        arcprof_loader_is_original(image) ? 0 : mix(module->identity + mix(image->start));
    module->unwind = (struct arcprof_unwind_table){0};
    if (!arcprof_is_sandboxed())
        arcprof_unwind_table_init(
            &module->unwind, image->bias, image->headers, image->header_count,
            arcprof_image_header(image, PT_GNU_EH_FRAME) ? NULL : arcprof_module_path(image));
    module->end = image->end;
    return module;
}

static struct module *find_or_add_module(const struct arcprof_image *image)
{
    struct module *module = find_module(image);
    return module ? module : add_module(image);
}

const struct arcprof_unwind_table *arcprof_modules_unwind_table(uintptr_t address)
{
    struct arcprof_image image;
    if (!arcprof_loader_find(address, &image))
        return NULL;
    struct module *module = find_module(&image);
    if (!module) {
        arcprof_lock(&arcprof_gate.modules_lock);
        module = find_or_add_module(&image);
        arcprof_unlock(&arcprof_gate.modules_lock);
    }
    return module ? &module->unwind : NULL;
}

/* A MODULE block ends with the module's identity, after the path, where readers do not look. */
static uint64_t *identity_in(const struct arcprof_module_block *record)
{
    return (uint64_t *)((uintptr_t)record + record->block.size) - 1;
}

static void publish(const struct arcprof_image *image, uint32_t in_layout, uint16_t flags)
{
    const char *path = arcprof_module_path(image);
    size_t path_size = arcprof_length(path);
    size_t id_size = image->build_id ? image->build_id_size : ARCPROF_CODE_ID_SIZE;
    struct arcprof_module_block *record =
        (void *)arcprof_arena_add_record(sizeof *record + id_size + path_size + sizeof(uint64_t));
    if (!record)
        return;
    record->block.flags = flags;
    record->build_id_size = (uint16_t)id_size;
    record->path_size = (uint16_t)path_size;
    record->space = in_layout;
    record->start = image->start;
    record->end = image->end;
    record->bias = image->bias;
    if (image->build_id)
        arcprof_copy(record + 1, image->build_id, id_size);
    else if (!arcprof_patcher ||
             !arcprof_patcher->original_code_id(image->start, (uint8_t *)(record + 1)))
        arcprof_code_id_of(image, (uint8_t *)(record + 1));
    arcprof_copy((char *)(record + 1) + id_size, path, path_size);
    *identity_in(record) = identity_of(image);
    arcprof_block_publish(&record->block, ARCPROF_BLOCK_MODULE);
}

/* What a layout has at a module's addresses: nothing, that module, or a different one. */
enum fit { VACANT, PRESENT, OCCUPIED };

static enum fit fit_beside(const struct module *module, const struct arcprof_module_block *record)
{
    if (record->start >= module->end || module->start >= record->end)
        return VACANT;
    bool same = record->start == module->start && *identity_in(record) == module->identity;
    return same ? PRESENT : OCCUPIED;
}

static enum fit fit_in_layout(const struct module *module, uint32_t in_layout)
{
    struct arcprof_records records = {.type = ARCPROF_BLOCK_MODULE};
    const struct arcprof_module_block *record;
    enum fit fit = VACANT;
    while (fit == VACANT && (record = arcprof_arena_next(&records)))
        if (record->space == in_layout)
            fit = fit_beside(module, record);
    return fit;
}

/* Returns the first layout in which no loaded module's addresses belong to a different module. */
static uint32_t find_layout(void)
{
    /* A layout is unsuitable if its entry is this search's number, so nothing needs clearing. */
    static ARCPROF_LARGE uint32_t unsuitable[MAX_LAYOUTS + 1];
    static uint32_t search;
    search++;
    struct arcprof_records records = {.type = ARCPROF_BLOCK_MODULE};
    for (const struct arcprof_module_block *record; (record = arcprof_arena_next(&records));)
        for (const struct module *module = modules; module < modules + module_count; module++)
            if (fit_beside(module, record) == OCCUPIED)
                unsuitable[record->space] = search;
    uint32_t candidate = 1;
    while (candidate < MAX_LAYOUTS && unsuitable[candidate] == search)
        candidate++;
    return candidate;
}

/* If the module's addresses belong to a different module in this layout, the process moves to
 * another. Its threads then take new thread profiles, and record again the modules that they use.
 * The mutex keeps two processes from giving one range of a layout to different modules. */
static void record_in_a_layout(struct module *module, const struct arcprof_image *image)
{
    if (fit_in_layout(module, layout) != PRESENT) {
        bool is_locked = arcprof_run_lock(&arcprof_run->recording_module);
        if (fit_in_layout(module, layout) == OCCUPIED)
            layout = find_layout();
        if (fit_in_layout(module, layout) == VACANT)
            publish(image, layout, 0);
        if (is_locked)
            pthread_mutex_unlock(&arcprof_run->recording_module);
    }
    module->layout = layout;
}

/* Finds the module at `address`, and returns true if it has yet to be recorded. */
static bool find_unrecorded(uintptr_t address, uint32_t in_layout, bool for_arcs,
                            struct arcprof_image *image)
{
    if (arcprof_image_holds(arcprof_loader_executable(), address) ||
        !arcprof_loader_find(address, image))
        return false;
    const struct module *module = find_module(image);
    return !module || module->layout != in_layout || (for_arcs && !module->has_arcs);
}

bool arcprof_modules_ready_for_arcs(uintptr_t address, uint32_t in_layout)
{
    struct arcprof_image image;
    return !find_unrecorded(address, in_layout, true, &image);
}

static void record_module(uintptr_t address, bool for_arcs)
{
    struct arcprof_image image;
    if (!find_unrecorded(address, layout, for_arcs, &image))
        return;
    arcprof_lock(&arcprof_gate.modules_lock);
    struct module *module = find_or_add_module(&image);
    if (module)
        record_in_a_layout(module, &image);
    if (module && for_arcs && !module->has_arcs) {
        plugin_set += module->plugin_hash;
        module->has_arcs = true;
    }
    arcprof_unlock(&arcprof_gate.modules_lock);
}

void arcprof_modules_record(uintptr_t address)
{
    record_module(address, false);
}

void arcprof_modules_record_for_arcs(uintptr_t address)
{
    record_module(address, true);
}

void arcprof_modules_begin(void)
{
    arcprof_lock(&arcprof_gate.modules_lock);
    layout = 1;
    for (unsigned i = 0; i < module_count; i++)
        modules[i].layout = 0;
    publish(arcprof_loader_executable(), 0, ARCPROF_MODULE_EXECUTABLE);
    arcprof_unlock(&arcprof_gate.modules_lock);
}

struct arcprof_module_state arcprof_modules_state(void)
{
    struct arcprof_module_state state;
    do {
        state.generation = generation;
        state.layout = layout;
        state.plugin_set = plugin_set;
    } while (state.generation != generation);
    return state;
}

static bool may_hold(uintptr_t size)
{
    if (held_count == MAX_HELD || arcprof_is_sandboxed())
        return false;
    uint64_t limit = arcprof_limit(RLIMIT_AS);
    return held_bytes + size <= (limit < SIZE_MAX ? limit : SIZE_MAX) / HELD_SHARE;
}

/* Keeps an unloaded module's range mapped. Otherwise the next plugin would get the same addresses,
 * and the hook would add its calls to this module's. */
static void hold_addresses(const struct module *module, uintptr_t end)
{
    uintptr_t start = module->start - module->start % arcprof_page_size();
    if (may_hold(end - start) && arcprof_reserve(start, end - start)) {
        held_count++;
        held_bytes += end - start;
    } else {
        give_up_addresses(module);
    }
}

void arcprof_modules_notice_unloads(void)
{
    arcprof_lock(&arcprof_gate.modules_lock);
    for (struct module *module = modules; module < modules + module_count; module++) {
        uintptr_t end = module->end;
        if (end && !arcprof_loader_is_loaded(module->start)) {
            module->end = 0;
            arcprof_unwind_forget();
            hold_addresses(module, end);
        }
    }
    arcprof_unlock(&arcprof_gate.modules_lock);
}
