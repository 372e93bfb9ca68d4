#include "analyzer/symbols/table/clones.h"

#include "analyzer/symbols/object/object.h"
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
    {"llvm", SUFFIX_IDENTITY}, {"__uniq", SUFFIX_IDENTITY},   {"__part", SUFFIX_FRAGMENT},
    {"eh", SUFFIX_FRAGMENT},
};

/* The symbols of one source file whose names agree in their first `key_length` bytes. The unit is
 * NULL for global symbols. */
struct family {
    const char *name, *unit;
    uint32_t key_length;
    uint32_t first_clone, original;
};

struct families {
    GArray *all; /* struct family */
    struct row_index index;
    struct symbol *symbols;
    struct unit_comparer comparer;
};

static enum suffix_kind suffix_at(const char *dot)
{
    size_t length = strcspn(dot + 1, ".");
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        if (strncmp(dot + 1, suffixes[i].word, length) == 0 && !suffixes[i].word[length])
            return suffixes[i].kind;
    return SUFFIX_NONE;
}

/* Sets the symbol's fields that follow from its suffixes, and returns its family's key length. */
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

static bool is_same_family(const void *all, uint32_t row, const void *key)
{
    const struct family *family = (const struct family *)all + row, *wanted = key;
    return family->unit == wanted->unit && family->key_length == wanted->key_length &&
           memcmp(family->name, wanted->name, wanted->key_length) == 0;
}

/* Adds the family if it is new and `create` is true; otherwise a missing family gives NULL. The
 * result is valid until the next family is added. */
static struct family *find_family(struct families *families, const char *name, uint32_t length,
                                  const char *unit, bool create)
{
    uint64_t hash = (uintptr_t)unit;
    for (uint32_t i = 0; i < length; i += 8)
        hash = row_hash(hash, gmon_load_uint((const uint8_t *)name + i, MIN(8, length - i), false));
    GArray *all = families->all;
    struct family key = {name, unit, length, GMON_NONE, GMON_NONE};
    uint32_t row = create ? row_index_find_or_add(&families->index, hash, is_same_family, all->data,
                                                  &key, all->len)
                          : row_index_find(&families->index, hash, is_same_family, all->data, &key);
    if (row == all->len)
        g_array_append_val(all, key);
    return row == ROW_INDEX_NONE ? NULL : &g_array_index(all, struct family, row);
}

/* A clone is always static. If its file has no original, either a global function is the original,
 * or a static one was cloned away whole and the global one only shares its name. */
static bool is_clone_of_global(const struct families *families, const struct family *family,
                               uint32_t global)
{
    const struct symbol *clone = &families->symbols[family->first_clone];
    if (clone->is_fragment || g_str_has_prefix(clone->name, "_Z"))
        return true;
    if (g_str_has_prefix(clone->name + family->key_length, ".isra"))
        return false;
    return families->comparer.are_same(families->comparer.context, clone->address,
                                       families->symbols[global].address);
}

static uint32_t choose_parent(struct families *families, struct family *family)
{
    if (family->original != GMON_NONE)
        return family->original;
    uint32_t global =
        find_family(families, family->name, family->key_length, NULL, false)->original;
    bool adopted = global != GMON_NONE && is_clone_of_global(families, family, global);
    return family->original = adopted ? global : family->first_clone;
}

/* Makes the families of the clones, and leaves GMON_NONE as the parent of each clone. */
static void collect_clones(struct families *families, const char *const *units, uint32_t count)
{
    struct symbol *symbols = families->symbols;
    for (uint32_t i = 0; i < count; i++) {
        symbols[i].parent = i;
        if (symbols[i].kind == SYMBOL_UNNAMED)
            continue;
        uint32_t length = parse_name(&symbols[i]);
        if (!symbols[i].name[length])
            continue;
        symbols[i].parent = GMON_NONE;
        find_family(families, symbols[i].name, length, NULL, true);
        struct family *family = find_family(families, symbols[i].name, length, units[i], true);
        if (family->first_clone == GMON_NONE ||
            symbols[family->first_clone].is_fragment > symbols[i].is_fragment)
            family->first_clone = i;
    }
}

static void find_originals(struct families *families, const char *const *units, uint32_t count)
{
    const struct symbol *symbols = families->symbols;
    for (uint32_t i = 0; i < count; i++) {
        if (symbols[i].parent != i || symbols[i].kind == SYMBOL_UNNAMED)
            continue;
        struct family *family = find_family(families, symbols[i].name,
                                            (uint32_t)strlen(symbols[i].name), units[i], false);
        if (family)
            family->original = i;
    }
}

void clones_link(GArray *symbols, const char *const *units, struct unit_comparer comparer)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct family));
    struct families families = {
        .all = all, .symbols = &g_array_index(symbols, struct symbol, 0), .comparer = comparer};
    collect_clones(&families, units, symbols->len);
    if (all->len == 0)
        return;
    find_originals(&families, units, symbols->len);
    for (uint32_t i = 0; i < symbols->len; i++) {
        struct symbol *clone = &families.symbols[i];
        if (clone->parent == GMON_NONE)
            clone->parent = choose_parent(
                &families, find_family(&families, clone->name, parse_name(clone), units[i], false));
    }
    row_index_clear(&families.index);
}

void clones_link_by_name(GArray *symbols)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct family));
    struct families families = {.all = all};
    for (uint32_t i = 0; i < symbols->len; i++) {
        struct symbol *symbol = &g_array_index(symbols, struct symbol, i);
        symbol->base_length = (uint32_t)strlen(symbol->name);
        struct family *family =
            find_family(&families, symbol->name, symbol->base_length, NULL, true);
        symbol->parent = family->original = MIN(family->original, i);
    }
    row_index_clear(&families.index);
}
