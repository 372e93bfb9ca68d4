/* Joins the pieces and specialised copies that a compiler makes of a function into one family. */
#include "analyzer/symbols/dwarf/debug_info.h"
#include "analyzer/symbols/image/image_private.h"
#include "gmon/base/row_index.h"

enum suffix_kind { SUFFIX_NONE, SUFFIX_CLONE, SUFFIX_PART, SUFFIX_FRAGMENT, SUFFIX_IDENTITY };

/* An identity suffix tells apart static functions of one name that link-time optimisation brought
 * together. An OpenMP region (f._omp_fn.0) is no clone: each thread calls it, not its function. */
static const struct {
    const char *word;
    enum suffix_kind kind;
} suffixes[] = {
    {"isra", SUFFIX_CLONE},    {"part", SUFFIX_PART},         {"constprop", SUFFIX_CLONE},
    {"clone", SUFFIX_CLONE},   {"specialized", SUFFIX_CLONE}, {"localalias", SUFFIX_CLONE},
    {"ifunc", SUFFIX_CLONE},   {"cold", SUFFIX_FRAGMENT},     {"lto_priv", SUFFIX_IDENTITY},
    {"llvm", SUFFIX_IDENTITY}, {"__uniq", SUFFIX_IDENTITY},
};

struct family {
    const char *name, *unit;
    uint32_t key_length;
    uint32_t first_clone, original;
};

struct families {
    GArray *all; /* struct family */
    struct row_index index;
};

static enum suffix_kind suffix_at(const char *dot)
{
    size_t length = strcspn(dot + 1, ".");
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        if (strncmp(dot + 1, suffixes[i].word, length) == 0 && !suffixes[i].word[length])
            return suffixes[i].kind;
    return SUFFIX_NONE;
}

/* Sets what the suffixes tell. Returns the length of what its family's names share. */
static uint32_t parse_name(struct symbol *symbol)
{
    const char *name = symbol->name, *base_end = NULL, *key_end = NULL;
    const char *dot = strchrnul(name + (*name != '\0'), '.');
    for (; *dot; dot = strchrnul(dot + 1, '.')) {
        enum suffix_kind kind = suffix_at(dot);
        if (kind != SUFFIX_NONE && !base_end)
            base_end = dot;
        if (kind != SUFFIX_NONE && kind != SUFFIX_IDENTITY && !key_end)
            key_end = dot;
        symbol->is_part |= kind == SUFFIX_PART;
        symbol->is_fragment |= kind == SUFFIX_FRAGMENT;
    }
    symbol->base_length = (uint32_t)((base_end ? base_end : dot) - name);
    return (uint32_t)((key_end ? key_end : dot) - name);
}

static struct family *find_family(struct families *families, const char *name, uint32_t length,
                                  const char *unit, bool create)
{
    uint64_t hash = (uintptr_t)unit;
    for (uint32_t i = 0; i < length; i += 8)
        hash = row_hash(hash, gmon_load_uint((const uint8_t *)name + i, MIN(8, length - i), false));
    struct row_probe probe = row_index_probe(&families->index, hash);
    while (row_index_next(&families->index, &probe)) {
        struct family *family = &g_array_index(families->all, struct family, probe.row);
        if (family->unit == unit && family->key_length == length &&
            memcmp(family->name, name, length) == 0)
            return family;
    }
    if (!create)
        return NULL;
    struct family family = {name, unit, length, GMON_NONE, GMON_NONE};
    row_index_insert(&families->index, &probe, families->all->len);
    g_array_append_val(families->all, family);
    return &g_array_index(families->all, struct family, families->all->len - 1);
}

/* A clone is always static. If its file has no original, either a global function is the original,
 * or a static one was cloned away whole and the global one only shares its name. */
static bool is_clone_of_global(struct image *image, const struct family *family, uint32_t global)
{
    const struct symbol *clone = &image->symbols[family->first_clone];
    if (clone->is_fragment || g_str_has_prefix(clone->name, "_Z"))
        return true;
    if (g_str_has_prefix(clone->name + family->key_length, ".isra"))
        return false;
    /* Unpacking a system library's DWARF would take longer than the whole report. */
    const struct elf_file *debug_file = image->internal->debug_file;
    if (debug_file && strstr(debug_file->path, SYSTEM_DEBUG_DIRECTORY))
        return true;
    return debug_unit_at(image, clone->address) ==
           debug_unit_at(image, image->symbols[global].address);
}

static uint32_t choose_parent(struct image *image, struct families *families, struct family *family)
{
    if (family->original != GMON_NONE)
        return family->original;
    uint32_t global =
        find_family(families, family->name, family->key_length, NULL, false)->original;
    bool adopted = global != GMON_NONE && is_clone_of_global(image, family, global);
    return family->original = adopted ? global : family->first_clone;
}

void clones_link(struct image *image, const char *const *units)
{
    struct symbol *symbols = &g_array_index(image->internal->symbols, struct symbol, 0);
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct family));
    struct families families = {.all = all};
    for (uint32_t i = 0; i < image->symbol_count; i++) {
        uint32_t length = parse_name(&symbols[i]);
        symbols[i].parent = i;
        if (!symbols[i].name[length])
            continue;
        symbols[i].parent = GMON_NONE;
        find_family(&families, symbols[i].name, length, NULL, true);
        struct family *family = find_family(&families, symbols[i].name, length, units[i], true);
        if (family->first_clone == GMON_NONE ||
            symbols[family->first_clone].is_fragment > symbols[i].is_fragment)
            family->first_clone = i;
    }
    for (uint32_t i = 0; all->len && i < image->symbol_count; i++) {
        if (symbols[i].parent != i)
            continue;
        struct family *family = find_family(&families, symbols[i].name,
                                            (uint32_t)strlen(symbols[i].name), units[i], false);
        if (family)
            family->original = i;
    }
    for (uint32_t i = 0; i < image->symbol_count; i++) {
        if (symbols[i].parent != GMON_NONE)
            continue;
        struct family *family =
            find_family(&families, symbols[i].name, parse_name(&symbols[i]), units[i], false);
        symbols[i].parent = choose_parent(image, &families, family);
    }
    row_index_clear(&families.index);
}
