#include "runtime/linux/patch/counters.h"

#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/lock.h"
#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/patch/recorder.h"
#include "runtime/linux/store/paths.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    USUAL_AREA_SIZE = 64 << 20,
    AREA_ALIGNMENT = 64 << 10, /* a multiple of every page size, and room for the header */
    MOST_AREAS = 1 << 16,
    /* Under a limit on the address space or on the size of files, there is room for this many
     * areas. They then take at most the given fraction of the address space. */
    AREAS_UNDER_LIMIT = 32,
    SHARE_OF_ADDRESS_SPACE = 16,
};

_Static_assert(sizeof(struct arcprof_counters_header) <= AREA_ALIGNMENT, "the header's room");

/* Changed under counters_lock. An area is all reserved, but only its first `usable_size` bytes can
 * be touched, so that mlockall() takes no more than those. */
static ARCPROF_LARGE uint64_t *_Atomic areas[MOST_AREAS];
static uint32_t area_limit, area_end; /* no area from `area_end` on is mapped */
static size_t area_size, usable_size;
static bool is_paused;
static atomic_bool is_exhausted; /* an area could not be mapped, so no thread tries again */
static char *anchor; /* maps the file's first page, from which any area can be reached */

static struct arcprof_counters_header *header(void)
{
    return (struct arcprof_counters_header *)areas[ARCPROF_SHARED_AREA];
}

static bool make_usable(void *area, size_t size)
{
    return syscall(SYS_mprotect, area, size, (long)(PROT_READ | PROT_WRITE)) == 0;
}

/* Maps an area of the file over `place`. It needs no descriptor: it stretches the anchor over the
 * area, moves the area away, and cuts the anchor back. So it cannot map area 0. If areas stayed
 * where they appear, the gaps before a few thousand of them would use up the address space. */
static bool map_area_at(void *place, uint32_t number)
{
    size_t page = arcprof_page_size(), offset = number * area_size;
    long start = syscall(SYS_mremap, anchor, page, offset + area_size, (long)MREMAP_MAYMOVE);
    if (start == -1)
        return false;
    anchor = (char *)start;
    bool is_moved = syscall(SYS_mremap, anchor + offset, area_size, area_size,
                            (long)(MREMAP_MAYMOVE | MREMAP_FIXED), place) != -1;
    arcprof_unmap(anchor + page, offset - page + (is_moved ? 0 : area_size));
    return is_moved;
}

/* Returns NULL on failure. */
static void *map_area(uint32_t number, size_t size_to_use)
{
    long place = syscall(SYS_mmap, NULL, area_size, (long)PROT_NONE,
                         (long)(MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE), -1L, 0L);
    if (place == -1)
        return NULL;
    if (map_area_at((void *)place, number) && make_usable((void *)place, size_to_use))
        return (void *)place;
    arcprof_unmap((void *)place, area_size);
    return NULL;
}

static void cover_with_private_memory(void *area)
{
    syscall(SYS_mmap, area, area_size, (long)(PROT_READ | PROT_WRITE),
            (long)(MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE), -1L, 0L);
}

uint64_t *arcprof_counters_area(uint32_t number)
{
    if (number >= area_limit || areas[number] || is_exhausted || arcprof_is_sandboxed())
        return number < area_limit ? areas[number] : NULL;
    arcprof_lock(&arcprof_gate.counters_lock);
    uint64_t *area = areas[number] ? NULL : map_area(number, usable_size);
    if (area) {
        if (is_paused)
            cover_with_private_memory(area);
        areas[number] = area;
        area_end = number < area_end ? area_end : number + 1;
    }
    if (!areas[number])
        is_exhausted = true;
    arcprof_unlock(&arcprof_gate.counters_lock);
    return areas[number];
}

static void choose_sizes(void)
{
    uint64_t limit = arcprof_limit(RLIMIT_AS), file_limit = arcprof_limit(RLIMIT_FSIZE);
    uint64_t total = limit == UINT64_MAX ? limit : limit / SHARE_OF_ADDRESS_SPACE;
    total = file_limit < total ? file_limit : total;
    uint64_t size = total / AREAS_UNDER_LIMIT / AREA_ALIGNMENT * AREA_ALIGNMENT;
    area_size = size < USUAL_AREA_SIZE ? (size_t)size : USUAL_AREA_SIZE;
    if (area_size > AREA_ALIGNMENT)
        area_limit = total / area_size < MOST_AREAS ? (uint32_t)(total / area_size) : MOST_AREAS;
    usable_size = AREA_ALIGNMENT;
}

/* A core dump would fill every hole. */
static void *map_file(int file, size_t size)
{
    long start = syscall(SYS_mmap, NULL, size, (long)PROT_NONE, (long)MAP_SHARED, (long)file, 0L);
    if (start != -1)
        syscall(SYS_madvise, start, size, (long)MADV_DONTDUMP);
    return start == -1 ? NULL : (void *)start;
}

static bool map_first_areas(int file)
{
    if (file < 0 || syscall(SYS_ftruncate, (long)file, (uint64_t)area_limit * area_size) != 0)
        return false;
    anchor = map_file(file, arcprof_page_size());
    areas[ARCPROF_SHARED_AREA] = map_file(file, area_size);
    if (!anchor || !header() || !make_usable(header(), usable_size))
        return false;
    header()->area_size = area_size;
    header()->next_counter = AREA_ALIGNMENT / sizeof(uint64_t);
    return arcprof_counters_area(ARCPROF_SCRATCH_AREA) != NULL;
}

bool arcprof_counters_create(void)
{
    choose_sizes();
    int file = area_limit == 0 ? -1
                               : (int)syscall(SYS_memfd_create, "arcprof-counters",
                                              (long)(MFD_CLOEXEC | MFD_ALLOW_SEALING));
    bool is_mapped = map_first_areas(file);
    struct arcprof_reply reply;
    int no_plan;
    bool is_known =
        arcprof_recorder_ask(is_mapped ? ARCPROF_REQUEST_COUNTERS : ARCPROF_REQUEST_NO_COUNTERS,
                             arcprof_paths_output(), is_mapped ? file : -1, &reply, &no_plan);
    if (file >= 0)
        arcprof_close(file);
    return is_mapped && is_known;
}

static bool make_counters_usable(uint64_t end)
{
    if (end > area_size / sizeof(uint64_t))
        return false;
    size_t size = (size_t)end * sizeof(uint64_t);
    size += -size % AREA_ALIGNMENT;
    bool is_done = true;
    arcprof_lock(&arcprof_gate.counters_lock);
    for (uint32_t i = 0; i < area_end && size > usable_size; i++)
        is_done &= !areas[i] || make_usable(areas[i], size);
    usable_size = is_done && size > usable_size ? size : usable_size;
    arcprof_unlock(&arcprof_gate.counters_lock);
    return is_done;
}

static struct arcprof_counted_module *find_module(uint32_t module)
{
    struct arcprof_counted_module *modules = header()->modules;
    for (uint32_t i = 0; i < header()->module_count && i < ARCPROF_MOST_MODULES; i++)
        if (__atomic_load_n(&modules[i].module, __ATOMIC_ACQUIRE) == module)
            return &modules[i];
    return NULL;
}

struct arcprof_counted_module *arcprof_counters_add_module(uint32_t module, uint32_t count)
{
    enum { COUNTERS_PER_LINE = 8 };
    struct arcprof_counted_module *entry = find_module(module);
    if (!entry) {
        uint32_t index = __atomic_fetch_add(&header()->module_count, 1, __ATOMIC_RELAXED);
        if (index >= ARCPROF_MOST_MODULES)
            return NULL;
        entry = &header()->modules[index];
        if (count > 0 && header()->next_counter + (uint64_t)count <= area_size / sizeof(uint64_t))
            entry->first_counter = __atomic_fetch_add(
                &header()->next_counter, count + -count % COUNTERS_PER_LINE, __ATOMIC_RELAXED);
        __atomic_store_n(&entry->module, module, __ATOMIC_RELEASE);
    }
    if (count == 0 ||
        (entry->first_counter && make_counters_usable(entry->first_counter + (uint64_t)count)))
        return entry;
    entry->obstacle = ARCPROF_OBSTACLE_NO_ROOM;
    return NULL;
}

void arcprof_counters_doubt(enum arcprof_obstacle obstacle)
{
    __atomic_fetch_or(&header()->obstacles, 1U << obstacle, __ATOMIC_RELAXED);
}

void arcprof_counters_clear(uint32_t thread_id)
{
    uint32_t number = arcprof_area_of_thread(thread_id);
    if (number >= area_limit || arcprof_is_sandboxed())
        return;
    arcprof_lock(&arcprof_gate.counters_lock);
    void *area = map_area(number, area_size);
    if (area) {
        syscall(SYS_madvise, area, area_size, (long)MADV_REMOVE);
        arcprof_unmap(area, area_size);
    }
    arcprof_unlock(&arcprof_gate.counters_lock);
}

/* A thread may be counting there, so the area must be usable before it takes the cover's place.
 * A mapping can move only if all of it has one protection. */
static void uncover(uint32_t number)
{
    void *area = map_area(number, area_size);
    if (!area || syscall(SYS_mremap, area, area_size, area_size,
                         (long)(MREMAP_MAYMOVE | MREMAP_FIXED), areas[number]) == -1)
        arcprof_counters_doubt(ARCPROF_OBSTACLE_THREAD_WITHOUT_COUNTERS);
}

void arcprof_counters_pause(bool pauses)
{
    if (pauses == is_paused)
        return;
    if (arcprof_is_sandboxed()) {
        arcprof_counters_doubt(ARCPROF_OBSTACLE_THREAD_WITHOUT_COUNTERS);
        return;
    }
    arcprof_lock(&arcprof_gate.counters_lock);
    is_paused = pauses;
    for (uint32_t number = arcprof_area_of_thread(1); number < area_end; number++) {
        if (areas[number] && pauses)
            cover_with_private_memory(areas[number]);
        else if (areas[number])
            uncover(number);
    }
    arcprof_unlock(&arcprof_gate.counters_lock);
}
