/* Writes the stored names of one module, which stored_module.h reads. */
#ifndef ANALYZER_RESOLVE_MODULE_STORE_H
#define ANALYZER_RESOLVE_MODULE_STORE_H

#include "analyzer/resolve/module/module.h"

struct store_request {
    const GArray *ranges; /* struct address_range, by start: the code that reports may ask about */
    bool lines;           /* lines and inlined calls are stored too */
    bool every_function;  /* so are the names of the functions outside the ranges */
};

/* Appends unsorted rows to `names` for a module that was opened from its binary. Returns what the
 * profile should record of the module, with new strings. */
struct gmon_module module_store(const struct module *module, const struct store_request *request,
                                struct gmon_names *names);

#endif
