/* An address with its module and symbol, and the rules that relate two such locations. */
#ifndef ANALYZER_RESOLVE_LOCATION_H
#define ANALYZER_RESOLVE_LOCATION_H

#include "analyzer/resolve/profile.h"

struct location {
    const struct module *module; /* open */
    uint64_t address;
    uint32_t symbol; /* GMON_NONE if no symbol holds the address */
};

static inline struct location location_at(const struct resolved_profile *profile,
                                          uint32_t module_index, uint64_t address)
{
    const struct module *module = resolved_module(profile, module_index);
    return (struct location){module, address, module_symbol_at(module, address)};
}

static inline struct location location_of_symbol(const struct module *module, uint32_t symbol)
{
    return (struct location){module, module->symbols[symbol].address, symbol};
}

/* NULL if the location has no symbol. */
static inline const struct symbol *location_symbol(const struct location *location)
{
    return location->symbol == GMON_NONE ? NULL : &location->module->symbols[location->symbol];
}

/* True if the location is in one of our runtime's functions, or in the PLT stub of one. */
bool location_is_runtime(const struct resolved_profile *profile, const struct location *location);

/* True if going from `from` to the start of `to` is no new call, because the compiler split one
 * function into those two parts. */
bool location_continues_call(const struct resolved_profile *profile, const struct location *from,
                             const struct location *to);

/* Sets `symbols` (uint32_t) to the functions that made tail calls, in order, between the calling
 * instruction `call` and `callee`, and notes them in the profile. It finds none in other people's
 * libraries, because unpacking libc's debug information would take most of a report's time. */
void find_tail_calls(const struct resolved_profile *profile, const struct location *call,
                     const struct location *callee, GArray *symbols);

#endif
