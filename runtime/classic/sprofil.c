/* sprofil(): profil() over several regions. */
#include "gmon/format/mon_format.h"
#include "runtime/classic/region.h"
#include "runtime/classic/ticks.h"
#include "runtime/linux/os/system.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/time.h>

/* As in glibc's <sys/profil.h>, which musl lacks. */
struct prof {
    void *pr_base;
    size_t pr_size, pr_off;
    unsigned long pr_scale;
};
enum { PROF_UINT = 1 };
int sprofil(struct prof *entries, int count, struct timeval *period, unsigned flags);

enum { CATCH_ALL_SCALE = 2 };

/* A copy, so that the caller's array need not outlive the call. */
static struct region_set {
    struct arcprof_region *regions;
    size_t count, mapped_bytes;
    struct arcprof_region catch_all;
} sampled;

static void count_sprofil_ticks(uintptr_t pc, unsigned ticks)
{
    for (size_t i = 0; i < sampled.count; i++)
        if (arcprof_region_count(&sampled.regions[i], pc, ticks))
            return;
    arcprof_region_count(&sampled.catch_all, 0, ticks);
}

static void add_region(const struct prof *entry, bool wide)
{
    if (!entry->pr_base || entry->pr_scale < CATCH_ALL_SCALE)
        return;
    bool catches_all = entry->pr_off == 0 && entry->pr_scale == CATCH_ALL_SCALE;
    *(catches_all ? &sampled.catch_all : &sampled.regions[sampled.count++]) =
        (struct arcprof_region){
            .bins = entry->pr_base,
            .bin_count = entry->pr_size / (wide ? sizeof(uint32_t) : sizeof(uint16_t)),
            .offset = entry->pr_off,
            .scale = entry->pr_scale < UINT32_MAX ? (uint32_t)entry->pr_scale : UINT32_MAX,
            .wide = wide,
        };
}

__attribute__((weak)) ARCPROF_PUBLIC int sprofil(struct prof *entries, int count,
                                                 struct timeval *period, unsigned flags)
{
    if (period)
        *period = (struct timeval){.tv_usec = 1000000 / GMON_MON_RATE};
    arcprof_ticks_listen(ARCPROF_TICKS_SPROFIL, NULL);
    if (sampled.regions)
        arcprof_unmap(sampled.regions, sampled.mapped_bytes);
    sampled = (struct region_set){0};
    if (!entries || count <= 0)
        return 0;

    if (!__builtin_mul_overflow(count, sizeof *sampled.regions, &sampled.mapped_bytes))
        sampled.regions = arcprof_map(sampled.mapped_bytes, MAP_PRIVATE, -1, 0);
    if (!sampled.regions) {
        errno = ENOMEM;
        return -1;
    }
    for (int i = 0; i < count; i++)
        add_region(&entries[i], flags & PROF_UINT);
    return arcprof_ticks_listen(ARCPROF_TICKS_SPROFIL, count_sprofil_ticks);
}
