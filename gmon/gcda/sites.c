#include "gmon/gcda/sites.h"

#include "gmon/base/compare.h"
#include "gmon/base/row_index.h"

enum { MAX_PAIRS = 32, SITE_HEAD = 2 * GCDA_COUNTER, PAIR_SIZE = 2 * GCDA_COUNTER };

struct site {
    gmon_wide total;
    uint32_t first_pair, last_pair, pair_count;
    bool lost_values; /* Some values were dropped, which a file shows by a negative total. */
};

/* The pairs of a site are linked in the order first seen, which is GCC's own. */
struct pair {
    gmon_wide count;
    int64_t value;
    uint32_t site, next;
};

struct gcda_sites {
    GArray *sites, *pairs;
    struct row_index pair_index;
};

#define SITE(all, i) (&g_array_index((all)->sites, struct site, i))
#define PAIR(all, i) (&g_array_index((all)->pairs, struct pair, i))

struct gcda_sites *gcda_sites_new(void)
{
    struct gcda_sites *sites = g_new0(struct gcda_sites, 1);
    sites->sites = g_array_new(false, true, sizeof(struct site));
    sites->pairs = g_array_new(false, true, sizeof(struct pair));
    return sites;
}

void gcda_sites_free(struct gcda_sites *sites)
{
    g_array_unref(sites->sites);
    g_array_unref(sites->pairs);
    row_index_clear(&sites->pair_index);
    g_free(sites);
}

bool gcda_count_sites(const struct gcda_reader *reader, const struct gcda_record *record,
                      uint32_t *count, GError **error)
{
    size_t at = 0;
    for (*count = 0; record->size - at >= SITE_HEAD; ++*count) {
        uint64_t pairs = (uint64_t)gcda_load_counter(record->payload + at + GCDA_COUNTER,
                                                     reader->header.big_endian);
        if (pairs > (record->size - at - SITE_HEAD) / PAIR_SIZE)
            break;
        at += SITE_HEAD + pairs * PAIR_SIZE;
    }
    return at == record->size ||
           gmon_cursor_fail(reader->cursor, record->offset, GMON_ERROR_INPUT, error,
                            "a list of values does not fit its record; the file is damaged");
}

uint32_t gcda_sites_append(struct gcda_sites *sites, uint32_t count)
{
    uint32_t first = sites->sites->len;
    g_array_set_size(sites->sites, first + count);
    return first;
}

static inline bool is_same_pair(const void *sites, uint32_t row, const void *key)
{
    const struct pair *a = PAIR((const struct gcda_sites *)sites, row), *b = key;
    return a->site == b->site && a->value == b->value;
}

/* Returns the pair for a value at the site `number`, which is added with a count of 0 if it is new.
 */
static struct pair *find_pair(struct gcda_sites *sites, uint32_t number, int64_t value)
{
    struct pair pair = {.value = value, .site = number};
    uint32_t row = row_index_find_or_add(&sites->pair_index, row_hash(number, (uint64_t)value),
                                         is_same_pair, sites, &pair, sites->pairs->len);
    if (row < sites->pairs->len)
        return PAIR(sites, row);

    g_array_append_val(sites->pairs, pair);
    struct site *site = SITE(sites, number);
    *(site->pair_count++ ? &PAIR(sites, site->last_pair)->next : &site->first_pair) = row;
    site->last_pair = row;
    return PAIR(sites, row);
}

void gcda_sites_add(struct gcda_sites *sites, uint32_t first, const struct gcda_record *record,
                    bool big_endian, uint64_t weight)
{
    const uint8_t *at = record->payload;
    for (uint32_t number = first; at < record->payload + record->size; number++) {
        gmon_wide total = gmon_wide_signed(gcda_load_counter(at, big_endian));
        int64_t pairs = gcda_load_counter(at + GCDA_COUNTER, big_endian);
        struct site *site = SITE(sites, number);
        site->total = gmon_wide_add_product(site->total, gmon_wide_magnitude(total), weight);
        site->lost_values |= gmon_wide_is_negative(total);
        for (at += SITE_HEAD; pairs > 0; pairs--, at += PAIR_SIZE) {
            struct pair *pair = find_pair(sites, number, gcda_load_counter(at, big_endian));
            gmon_wide count = gmon_wide_signed(gcda_load_counter(at + GCDA_COUNTER, big_endian));
            pair->count = gmon_wide_add_product(pair->count, count, weight);
        }
    }
}

static int commonest_first(const void *left, const void *right)
{
    const struct pair *a = left;
    const struct pair *b = right;
    GMON_ORDER_BY(b->count.high, a->count.high);
    GMON_ORDER_BY(b->count.low, a->count.low);
    return COMPARE(a->value, b->value);
}

static void write_site(const struct gcda_sites *sites, const struct site *site,
                       struct gcda_writer *writer)
{
    g_autofree struct pair *pairs = g_new(struct pair, site->pair_count);
    for (uint32_t i = 0; i < site->pair_count; i++)
        pairs[i] = *PAIR(sites, i ? pairs[i - 1].next : site->first_pair);
    bool overflows = site->pair_count > MAX_PAIRS;
    if (overflows)
        qsort(pairs, site->pair_count, sizeof *pairs, commonest_first);

    int64_t total = gcda_scale(writer, site->total);
    gcda_write_counter(writer, site->lost_values || overflows ? -total : total);
    uint32_t kept = MIN(site->pair_count, MAX_PAIRS);
    gcda_write_counter(writer, kept);
    for (uint32_t i = 0; i < kept; i++) {
        gcda_write_counter(writer, pairs[i].value);
        gcda_write_counter(writer, gcda_scale(writer, pairs[i].count));
    }
}

void gcda_sites_write(const struct gcda_sites *sites, uint32_t first, uint32_t count,
                      struct gcda_writer *writer)
{
    for (uint32_t i = 0; i < count; i++)
        write_site(sites, SITE(sites, first + i), writer);
}
