#include "analyzer/symbols/table/folding.h"

#include "analyzer/base/address_order.h"

#include <demangle.h>

/* A linker may fold thousands of trivial functions into one. Only so many are listed. */
enum { MAX_LISTED = 64 };

struct folded_function {
    uint64_t address;
    const char *name;
};

GArray *folded_new(void)
{
    return g_array_new(false, false, sizeof(struct folded_function));
}

static bool is_mangled(const char *name)
{
    return name[0] == '_' &&
           (name[1] == 'Z' || name[1] == 'R' || (name[1] == '_' && strstr(name, "_MOD_")));
}

/* A C library's second names for a function are weak, versioned, or start with an underscore. */
static bool may_be_own_function(const struct object_symbol *symbol)
{
    if (symbol->kind != SYMBOL_NAMED || !symbol->is_function || symbol->is_versioned)
        return false;
    return is_mangled(symbol->name) || (!symbol->is_weak && symbol->name[0] != '_');
}

bool folded_consider(GArray *folded, const struct object_symbol *shown,
                     const struct object_symbol *other)
{
    if (shown == other || !shown->size || shown->size != other->size ||
        !may_be_own_function(shown) || !may_be_own_function(other))
        return false;
    g_array_append_val(folded, ((struct folded_function){other->address, other->name}));
    return true;
}

/* True if the names differ only in a suffix such as ".localalias", or only in the digit that
 * numbers the variants of a C++ constructor or destructor. */
static bool name_one_function(const char *first, const char *second)
{
    size_t length = strcspn(first, "."), at = 0;
    if (length != strcspn(second, "."))
        return false;
    while (at < length && first[at] == second[at])
        at++;
    if (at == length)
        return true;
    return at > 0 && g_ascii_isdigit(first[at]) &&
           memcmp(first + at + 1, second + at + 1, length - at - 1) == 0 &&
           (first[at - 1] == 'D' ? is_gnu_v3_mangled_dtor(first) != 0
                                 : is_gnu_v3_mangled_ctor(first) != 0);
}

void folded_find(GArray *folded, const struct symbol *symbol, GPtrArray *names)
{
    guint first = names->len;
    uint32_t end = address_rank(folded, symbol->address);
    uint32_t start = address_rank_before(folded, symbol->address);
    for (uint32_t i = start; i < end && names->len - first < MAX_LISTED; i++) {
        const char *name = g_array_index(folded, struct folded_function, i).name;
        bool is_known = name_one_function(name, symbol->name);
        for (guint n = first; n < names->len && !is_known; n++)
            is_known = name_one_function(name, names->pdata[n]);
        if (!is_known)
            g_ptr_array_add(names, (char *)name);
    }
}
