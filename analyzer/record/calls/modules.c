#include "analyzer/record/calls/modules.h"

#include "analyzer/base/base_name.h"
#include "analyzer/base/system_folder.h"
#include "analyzer/plan/plan.h"
#include "analyzer/record/file_version.h"
#include "analyzer/symbols/elf/code_id.h"
#include "analyzer/symbols/elf/elf_symbols.h"

static void free_module(void *pointer)
{
    struct call_module *module = pointer;
    plan_file_close(&module->plan);
    g_clear_pointer(&module->exports, g_hash_table_unref);
    g_hash_table_unref(module->doubted);
    g_free(module->identity.path);
    g_free(module->identity.build_id);
    g_free(module->refusal);
    g_free(module);
}

void call_modules_init(struct call_modules *modules, struct call_choice choice, const char *runtime)
{
    *modules = (struct call_modules){
        .choice = choice,
        .is_name_used = g_new0(bool, choice.names ? g_strv_length(choice.names) : 0),
        .runtime_version = file_version_at(runtime),
        .cache = plan_cache_open(),
        .all = g_ptr_array_new_with_free_func(free_module),
        .by_file = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .by_identity =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
    };
}

void call_modules_clear(struct call_modules *modules)
{
    g_free(modules->is_name_used);
    g_free(modules->runtime_version);
    g_ptr_array_unref(modules->all);
    g_hash_table_unref(modules->by_file);
    g_hash_table_unref(modules->by_identity);
    plan_cache_close(&modules->cache);
}

/* "libz", "z" and "libz.so.1" all name libz.so.1.2.13, and none of them names libzstd.so.1. */
static bool has_name(const char *path, const char *name)
{
    const char *file = strchr(name, '/') ? path : base_name(path);
    if (!g_str_has_prefix(file, name) && g_str_has_prefix(file, "lib"))
        file += strlen("lib");
    if (!g_str_has_prefix(file, name))
        return false;
    const char *rest = file + strlen(name);
    return *rest == '\0' || *rest == '.' || (*rest == '-' && g_ascii_isdigit(rest[1]));
}

static bool is_chosen(struct call_modules *modules, const char *path, const char *real_path)
{
    bool is_named = false;
    for (size_t i = 0; modules->choice.names && modules->choice.names[i]; i++) {
        const char *name = modules->choice.names[i];
        if (has_name(path, name) || has_name(real_path, name))
            is_named = modules->is_name_used[i] = true;
    }
    return is_named || modules->choice.all || !is_in_system_folder(real_path);
}

static GHashTable *read_exports(const struct elf_file *file, uint64_t base)
{
    GHashTable *exports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Elf_Data *versions =
        elf_getdata(elf_file_section_of_type(file, SHT_GNU_versym, &(GElf_Shdr){0}), NULL);
    struct elf_symbols symbols = elf_file_symbols(file, SHT_DYNSYM);
    for (size_t i = 1; i < symbols.count; i++) {
        enum { OLD_VERSION = 0x8000 };
        GElf_Sym symbol;
        GElf_Versym version = 0;
        const char *name = elf_symbols_get(&symbols, i, &symbol);
        gelf_getversym(versions, (int)i, &version);
        if (symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
            !(version & OLD_VERSION))
            g_hash_table_insert(exports, g_strdup(name), GSIZE_TO_POINTER(symbol.st_value - base));
    }
    return exports;
}

static void describe(struct call_module *module, const struct elf_file *file)
{
    module->identity.build_id = file->build_id ? g_strdup(file->build_id) : elf_file_code_id(file);
    elf_file_base(file, &module->base);
    module->is_instrumented = plan_module_is_instrumented(file);
    /* The runtime may also be one that the user has preloaded, as for another machine. */
    module->is_runtime |= g_str_has_prefix(base_name(module->identity.path), "libarcprof");
    module->is_c_library = has_name(module->identity.path, "libc");
    if (module->is_runtime || module->is_c_library)
        module->exports = read_exports(file, module->base);
}

/* A library such as ICU's holds only data, and that it cannot be planned is not worth a notice. */
static bool exports_functions(const struct elf_file *file)
{
    g_autoptr(GHashTable) exports = read_exports(file, 0);
    return g_hash_table_size(exports) > 0;
}

static void plan(struct call_modules *modules, struct call_module *module,
                 const struct elf_file *file, const char *real_path, bool is_program)
{
    g_autoptr(GError) error = NULL;
    if (module->is_instrumented || module->is_runtime ||
        g_str_has_prefix(base_name(real_path), "ld-") ||
        plan_cache_get(&modules->cache, file, real_path, &module->plan, &error))
        return;
    if (is_program || exports_functions(file))
        module->refusal = g_strdup(error->message);
    module->uses_counter_register = strcmp(error->message, PLAN_USES_COUNTER_REGISTER) == 0;
}

static void index_by_identity(struct call_modules *modules, struct call_module *module)
{
    char *key = module->identity.build_id ? module->identity.build_id : module->identity.path;
    GPtrArray *copies = g_hash_table_lookup(modules->by_identity, key);
    if (!copies)
        g_hash_table_insert(modules->by_identity, key, copies = g_ptr_array_new());
    g_ptr_array_add(copies, module);
}

/* `file` is NULL for a module that has none. */
static struct call_module *new_module(struct call_modules *modules, const char *version,
                                      const char *path, const struct elf_file *file)
{
    struct call_module *module = g_new0(struct call_module, 1);
    g_ptr_array_add(modules->all, module);
    g_hash_table_insert(modules->by_file, g_strdup(version), module);
    module->number = modules->all->len;
    module->identity.path = g_strdup(path);
    module->is_runtime = g_strcmp0(version, modules->runtime_version) == 0;
    module->doubted = g_hash_table_new(NULL, NULL);
    if (file)
        describe(module, file);
    index_by_identity(modules, module);
    return module;
}

struct call_module *call_modules_add(struct call_modules *modules, int descriptor, const char *path,
                                     bool is_program)
{
    g_autofree char *version = file_version_of(descriptor);
    struct call_module *module = g_hash_table_lookup(modules->by_file, version ? version : path);
    if (module)
        return module;
    if (!version) /* The vDSO has a name in brackets, and no file. */
        return path[0] == '[' ? new_module(modules, path, path, NULL) : NULL;
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", descriptor);
    g_autofree char *real_path = g_file_read_link(link, NULL);
    struct elf_file *file = real_path ? elf_file_open(link, NULL) : NULL;
    if (!file)
        return NULL;
    module = new_module(modules, version, path, file);
    if (is_chosen(modules, path, real_path) || is_program)
        plan(modules, module, file, real_path, is_program);
    elf_file_close(file);
    return module;
}

const GPtrArray *call_modules_matching(const struct call_modules *modules,
                                       const struct gmon_module *recorded)
{
    const GPtrArray *copies =
        recorded->build_id ? g_hash_table_lookup(modules->by_identity, recorded->build_id) : NULL;
    return copies || !recorded->path ? copies
                                     : g_hash_table_lookup(modules->by_identity, recorded->path);
}

bool call_module_is(const struct call_module *module, const struct gmon_module *recorded)
{
    const struct gmon_module *own = &module->identity;
    return own->build_id ? g_strcmp0(own->build_id, recorded->build_id) == 0
                         : g_strcmp0(own->path, recorded->path) == 0;
}
