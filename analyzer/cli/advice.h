/* Says why a report lacks time or calls, and what to do about it. A remedy is named only where it
 * works for the program at hand. Each function adds to the notices of the inputs. */
#ifndef ANALYZER_CLI_ADVICE_H
#define ANALYZER_CLI_ADVICE_H

#include "analyzer/cli/inputs.h"
#include "analyzer/report/summary.h"

/* Adds a notice if the graph has no samples, or samples too coarse to tell functions apart. */
void advise_on_samples(const struct inputs *inputs, const struct graph *graph);

/* Adds a notice if no calls were counted. */
void advise_on_calls(const struct inputs *inputs, const struct graph *graph);

/* Adds the lines of the summary, if one of our runtimes wrote the profile. The commands in them
 * name the inputs, whatever `options.operands` is. */
void advise_with_summary(const struct inputs *inputs, const struct graph *graph,
                         struct summary_options options);

#endif
