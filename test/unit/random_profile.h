/* Seeded profiles that use every part of the model, and ways to compare two. */
#ifndef TEST_UNIT_RANDOM_PROFILE_H
#define TEST_UNIT_RANDOM_PROFILE_H

#include "gmon/write/save.h"

/* The seed's low two bits choose the target. A `plain` one has only what standard records hold. */
struct gmon_profile *random_profile(unsigned seed, bool plain);

/* Stores some rows of each set of names, for all of the profile's modules. */
void add_random_names(struct gmon_profile *profile, unsigned seed);

/* Everything but the line about the file itself. */
char *profile_as_text(const struct gmon_profile *profile);

GBytes *profile_as_file(const struct gmon_profile *profile, enum gmon_layout layout);

#endif
