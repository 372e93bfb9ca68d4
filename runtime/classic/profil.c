/* profil(), for Linux and firmware alike. Freestanding.
 * glibc's <unistd.h> must stay out: it declares the buffer nonnull, which deletes the test below.
 */
#include "arcprof/arcprof.h"
#include "runtime/classic/region.h"
#include "runtime/classic/ticks.h"

static struct arcprof_region profil_region;

static void count_profil_ticks(uintptr_t pc, unsigned ticks)
{
    arcprof_region_count(&profil_region, pc, ticks);
}

/* Weak, because ISO C leaves the name to the program. */
__attribute__((weak, visibility("default"))) int profil(unsigned short *buffer, size_t bytes,
                                                        size_t offset, unsigned scale)
{
    arcprof_ticks_listen(ARCPROF_TICKS_PROFIL, NULL);
    if (!buffer || scale == 0)
        return 0;
    profil_region.bins = buffer;
    profil_region.bin_count = bytes / sizeof *buffer;
    profil_region.offset = offset;
    profil_region.scale = scale;
    return arcprof_ticks_listen(ARCPROF_TICKS_PROFIL, count_profil_ticks);
}
