#include <arcprof/firmware.h>

ARCPROF_UNWIND_TABLE(1024);
