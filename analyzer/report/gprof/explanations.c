/* The passages that -b leaves out. Programs that parse the tables must be able to skip them, so
 * they hold no form feed, no row of dashes, no heading of a table and no line of numbers. */
#include "analyzer/report/gprof/tables.h"

static const char flat_columns[] =
    "\n"
    " % time      This function's share of all the time in the table.\n"
    " cumulative  The self seconds of this row and of all rows above it.\n"
    " self        Time spent in the function's own code. It sets the order of the rows.\n"
    " calls       How often other functions called it. Counts are exact, where times are\n"
    "             sampled. Blank if no call was counted, which takes --calls or -pg.\n"
    " self/call   Its own time for one call, on average, in the unit of the heading.\n"
    " total/call  The same, with the time of all that it calls.\n";

static const char flat_pseudo_rows[] =
    "\n"
    " A name in angle brackets is no function: <unknown> is code that has no symbol,\n"
    " <profiler> is the cost of counting calls, and <unsampled> is CPU time that no\n"
    " sample saw.\n";

static const char flat_waits[] =
    "\n"
    " Time off the CPU is in a row for each kind of wait, such as <lock wait> or <sleep>.\n"
    " The call graph shows which functions waited, and total/call includes their waits.\n"
    " <CPU wait> is time in which a thread was ready to run, but had no CPU.\n";

static const char graph_lines[] =
    "\n"
    " Each entry describes the function on the line that starts with an index number.\n"
    " Its callers stand above it and its callees below, the heaviest nearest.\n"
    "\n"
    " On the function's own line:\n"
    "   % time    Its share of all time, with all that it calls.\n"
    "   self      Seconds in its own code.\n"
    "   children  Seconds in all that it calls.\n"
    "   called    Calls from other functions; after a '+', calls to itself.\n"
    "\n"
    " On the line of a caller or a callee:\n"
    "   self      The part of the callee's self time that is due to these calls.\n"
    "   children  The same part of the callee's children.\n"
    "   called    These calls; after the '/', the callee's calls from all its callers.\n"
    "\n"
    " <spontaneous> means that no caller is known. An index number in round brackets\n"
    " marks a function whose entry is hidden, or a call that was not counted.\n"
    "\n"
    " Functions that call each other in a circle make a cycle, which has an entry of its\n"
    " own that lists them. It counts the calls from outside, then those between members.\n"
    "\n";

static const char graph_estimated[] =
    " The times of callers are estimates: this profile has no stacks, so a function's time\n"
    " is divided among its callers by their numbers of calls, as if all calls cost the\n"
    " same. A cycle is charged as one function, and its members' children leave each\n"
    " other out.\n";

static const char graph_measured[] =
    " The times of callers are measured from sampled stacks. A function or a call is\n"
    " charged once for each sample that found it on the stack, so in a cycle the times\n"
    " of the calls overlap. Calls that were not counted have times but no counts.\n";

void explain_flat_profile(const struct printer *printer)
{
    text_string(printer->out, flat_columns);
    text_string(printer->out, flat_pseudo_rows);
    if (printer->graph->metric.has_waits)
        text_string(printer->out, flat_waits);
}

void explain_call_graph(const struct printer *printer)
{
    text_string(printer->out, graph_lines);
    text_string(printer->out, printer->graph->measured ? graph_measured : graph_estimated);
}
