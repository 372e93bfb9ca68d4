/* Reads the environment variables that configure the runtime. */
#ifndef RUNTIME_LINUX_SETTINGS_H
#define RUNTIME_LINUX_SETTINGS_H

/* Returns the value of the variable `name`, or NULL if it is unset or empty. A set-id program
 * always gets NULL, because its environment comes from a less privileged user. */
const char *arcprof_setting(const char *name);

#endif
