/* Small profiles whose answers are known by construction. They store their own names, so resolving
 * them needs no binary. */
#ifndef TEST_UNIT_MADE_UP_H
#define TEST_UNIT_MADE_UP_H

#include "analyzer/graph/options.h"

#define MADE_UP_FUNCTION_SIZE 64
#define MADE_UP_RATE 100

struct made_up {
    struct gmon_profile *source;
    struct program *program;
    struct resolved_profile *resolved; /* NULL until made_up_resolve() */
};

/* `names` are the executable's functions, separated by spaces. They lie one after another.
 * "f.part.0" and "f.cold" are pieces of an earlier "f", and "f@plt" is a stub. */
struct made_up made_up_new(const char *names);
void made_up_clear(struct made_up *made_up);
typedef struct made_up MadeUp; /* for g_auto */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MadeUp, made_up_clear)

uint64_t made_up_address(const struct made_up *made_up, const char *name);

/* Makes the profile a recorded one, and returns the new thread's index. */
uint32_t made_up_thread(struct made_up *made_up, const char *name, uint32_t rate);
/* `stack` is names, outermost first, or a mark such as "<profiler>". Each sample is one hit. */
void made_up_stack(struct made_up *made_up, uint32_t thread, const char *stack, uint64_t samples);
/* Adds a histogram of one bin. */
void made_up_bin(struct made_up *made_up, uint64_t start, uint64_t size, uint64_t samples);
/* Adds a bin within the function. */
void made_up_samples(struct made_up *made_up, const char *name, uint64_t samples);
void made_up_call(struct made_up *made_up, uint32_t thread, const char *caller, const char *callee,
                  uint64_t count);

/* Replaces `resolved`, and returns its tables. */
const struct profile_tables *made_up_resolve(struct made_up *made_up,
                                             struct resolve_options options);

/* The index of the function of this name, or GMON_NONE. */
uint32_t function_named(const struct profile_tables *tables, const char *name);
/* The sum of the values of a function's samples. */
double value_of(const struct profile_tables *tables, const char *name);

#endif
