/* The executable's samples as a standard histogram, for gprof. */
#ifndef RUNTIME_LINUX_HISTOGRAM_H
#define RUNTIME_LINUX_HISTOGRAM_H

#include "gmon/format/writer.h"

/* False if there is no memory. */
bool arcprof_save_histogram(struct arcprof_writer *writer);

#endif
