/* From a profile of addresses to a resolved profile. */
#ifndef ANALYZER_RESOLVE_RESOLVE_H
#define ANALYZER_RESOLVE_RESOLVE_H

#include "analyzer/resolve/profile.h"

/* The result borrows `source`, `program`, `notices` (which may be NULL) and the strings of
 * `options`. Fails if the metric cannot be chosen. */
struct resolved_profile *resolve_profile(const struct gmon_profile *source, struct program *program,
                                         const struct resolve_options *options, GPtrArray *notices,
                                         GError **error);
void resolved_profile_free(struct resolved_profile *profile);
typedef struct resolved_profile ResolvedProfile; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ResolvedProfile, resolved_profile_free)

/* True if some sampled frame has a caller that is code. */
bool profile_has_stacks(const struct gmon_profile *source);

#endif
