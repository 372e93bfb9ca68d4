/* Writes the stored names of one module, which stored_module.h reads. */
#ifndef ANALYZER_RESOLVE_MODULE_STORE_H
#define ANALYZER_RESOLVE_MODULE_STORE_H

#include "analyzer/resolve/module/module.h"

/* What is stored of the code outside the ranges. Each includes those before it. */
enum idle_detail {
    IDLE_NOTHING,
    IDLE_NAMES,  /* the name of every function */
    IDLE_STARTS, /* the line on which it starts; the module then has GMON_NAMES_EVERY_FUNCTION */
    IDLE_LINES,  /* all its stretches of -l */
};

struct store_request {
    const GArray *ranges; /* struct address_range, by start: the code that reports may ask about */
    bool lines;           /* lines and inlined calls are stored too */
    enum idle_detail idle;
};

/* The bytes of code in a module that was opened from its binary. */
uint64_t module_code_size(const struct module *module);

/* Appends unsorted rows to `names` for a module that was opened from its binary. Returns what the
 * profile should record of the module, with new strings. */
struct gmon_module module_store(const struct module *module, const struct store_request *request,
                                struct gmon_names *names);

#endif
