/* Turns the symbols that a file lists into a sorted table with at most one symbol for an address.
 */
#ifndef ANALYZER_SYMBOLS_SYMBOL_TABLE_H
#define ANALYZER_SYMBOLS_SYMBOL_TABLE_H

#include "analyzer/symbols/object/object.h"
#include "analyzer/symbols/table/clones.h"

enum symbol_source {
    SYMBOLS_FROM_FILE,
    SYMBOLS_FROM_LISTING, /* they may describe code that the file lacks */
    SYMBOLS_FROM_JIT,     /* their names are free text, with no clone suffixes */
};

struct symbol_table_options {
    enum symbol_source source;
    bool no_static, functions_only; /* as in struct image_options */
    const char *module_name;        /* starts the name of each SYMBOL_UNNAMED */
    struct unit_comparer comparer;
};

/* Narrows a search by address to a few symbols, so that it touches few cache lines. */
struct symbol_buckets {
    uint64_t start;
    unsigned shift; /* a bucket covers 2^shift bytes */
    uint32_t count;
    uint32_t *firsts; /* for each bucket and one more: the first symbol that ends after its start */
};

struct symbol_table {
    GArray *symbols; /* struct symbol, ascending */
    /* The symbols before -a or -D merged the unwanted ones into their neighbours. Without those
     * options it is the same array as `symbols`. */
    GArray *unmerged;
    GArray *folded; /* see folding.h */
    struct symbol_buckets buckets;
};

void symbol_table_init(struct symbol_table *table);
void symbol_table_clear(struct symbol_table *table);

/* Replaces the table's contents. Names that it makes up are kept in the object's strings. */
void symbol_table_build(struct symbol_table *table, struct object *object,
                        const struct symbol_table_options *options);

static inline const struct symbol *symbol_table_get(const struct symbol_table *table,
                                                    uint32_t index)
{
    return &g_array_index(table->symbols, struct symbol, index);
}

/* The index of the first symbol that ends after `address`; the count of symbols if none does. */
static inline uint32_t symbol_table_from(const struct symbol_table *table, uint64_t address)
{
    const struct symbol_buckets *buckets = &table->buckets;
    uint64_t bucket = (address - buckets->start) >> buckets->shift;
    uint32_t low = 0, high = table->symbols->len;
    if (bucket < buckets->count) {
        low = buckets->firsts[bucket];
        high = buckets->firsts[bucket + 1];
    }
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (symbol_table_get(table, middle)->end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The index of the symbol that holds `address`, or GMON_NONE. */
static inline uint32_t symbol_table_at(const struct symbol_table *table, uint64_t address)
{
    uint32_t index = symbol_table_from(table, address);
    bool holds = index < table->symbols->len && symbol_table_get(table, index)->address <= address;
    return holds ? index : GMON_NONE;
}

/* The symbol that would hold `address` without -a and -D, or NULL. */
const struct symbol *symbol_table_unmerged_at(const struct symbol_table *table, uint64_t address);

#endif
