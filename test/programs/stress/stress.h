/* Each load does a little of something that is hard on a profiler. What it returns depends only on
 * its seed, unless the profiler has changed the program. */
#ifndef STRESS_H
#define STRESS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef unsigned load(unsigned seed);

load throw_exceptions, jump, switch_coroutines, recurse_on_tiny_stack, churn_threads, storm_forks,
    load_plugin, close_descriptors, sleep_briefly;

/* About 50 microseconds of calls. */
unsigned compute(unsigned seed);

#ifdef __cplusplus
}
#endif

#endif
