#include "runtime/linux/os/settings.h"

#include <stdlib.h>
#include <sys/auxv.h>

const char *arcprof_setting(const char *name)
{
    const char *value = getauxval(AT_SECURE) ? NULL : getenv(name);
    return value && *value ? value : NULL;
}
