/* The rows and listings of prof, in its own units: ticks, and hundredths of a tick.
 *
 * For a profile from one of our runtimes, the times are those of every other report. For the
 * histogram of another profiler, they are what Coherent's prof gives: a symbol runs to the next
 * chosen one, and each share of a bin is rounded. */
#ifndef ANALYZER_REPORT_PROF_TALLY_H
#define ANALYZER_REPORT_PROF_TALLY_H

#include "analyzer/graph/select/selection.h"

/* A bin that has ticks, or an address that was sampled. */
struct prof_bin {
    uint32_t module;
    uint64_t start, end, ticks;
};

/* A call record of a mon.out, or all the arcs to one address. */
struct prof_call {
    uint32_t module;
    uint64_t address, count;
    bool may_be_incomplete;
};

/* A chosen symbol of the executable, or the whole of another module. */
struct prof_row {
    const char *name;
    uint64_t hundredths, calls;
    bool may_be_incomplete;
};

struct prof_tally {
    const struct selection *selection;
    const struct module *module; /* the executable */
    uint32_t rate;               /* ticks per unit: the highest of the profile's rates */
    uint64_t hundredths;         /* of all the samples */
    GArray *symbols; /* struct symbol: the chosen ones, each ending where the next starts */
    GArray *bins;    /* struct prof_bin: by module, then by address */
    GArray *calls;   /* struct prof_call: in file order */
    GArray *rows;    /* struct prof_row: those with ticks or calls, in no order */
    GStringChunk *names;
};

/* Borrows `selection`. The bins and calls are listed only if `with_listings` is set. */
struct prof_tally *prof_tally_new(const struct selection *selection, bool local_symbols,
                                  bool with_listings);
void prof_tally_free(struct prof_tally *tally);

/* The chosen symbol that holds an address of the executable; NULL below the first. */
const struct symbol *prof_symbol_at(const struct prof_tally *tally, uint64_t address);

/* The name that stands for all of a module other than the executable. */
const char *prof_outside_name(const struct prof_tally *tally, uint32_t module);

/* value * times / over, rounded half up; saturates. */
uint64_t prof_scale(uint64_t value, uint64_t times, uint64_t over);

#endif
