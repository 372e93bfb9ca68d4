#include "runtime/linux/patch/code.h"

#include "runtime/linux/os/system.h"
#include "runtime/linux/os/system_call.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    GUARD_BRANCHES = 0x10, /* AArch64's PROT_BTI */
    PLACES_TO_TRY = 256,
};

static bool protect(uintptr_t start, size_t size, long protection)
{
    return arcprof_system_call(SYS_mprotect,
                               (const long[6]){(long)start, (long)size, protection}) == 0;
}

bool arcprof_code_may_change(int file)
{
    size_t size = arcprof_page_size();
    volatile char *page = arcprof_map(size, MAP_PRIVATE, file, 0);
    if (!page)
        return false;
    *page = 0;
    bool may_run = protect((uintptr_t)page, size, PROT_READ | PROT_EXEC);
    arcprof_unmap((void *)page, size);
    return may_run;
}

/* A processor without BTI refuses the flag. */
static bool seal(uintptr_t start, size_t size, bool guards_branches)
{
    __builtin___clear_cache((char *)start, (char *)start + size);
    return (guards_branches && protect(start, size, PROT_READ | PROT_EXEC | GUARD_BRANCHES)) ||
           protect(start, size, PROT_READ | PROT_EXEC);
}

bool arcprof_code_seal(void *start, size_t size)
{
    return seal((uintptr_t)start, size, false);
}

/* Nearly every page gets a patch, and copying them all at once is faster than a fault for each. */
bool arcprof_code_edit(uintptr_t start, uintptr_t end, bool guards_branches,
                       void (*edit)(const void *context), const void *context)
{
    start -= start % arcprof_page_size();
    if (!protect(start, end - start, PROT_READ | PROT_WRITE))
        return false;
    arcprof_system_call(SYS_madvise,
                        (const long[6]){(long)start, (long)(end - start), ARCPROF_POPULATE_WRITE});
    edit(context);
    return seal(start, end - start, guards_branches);
}

static void *try_place(uintptr_t hint, uintptr_t start, uintptr_t end, size_t size)
{
    long result = syscall(SYS_mmap, hint, size, (long)(PROT_READ | PROT_WRITE),
                          (long)(MAP_PRIVATE | MAP_ANONYMOUS), -1L, 0L);
    if (result == -1)
        return NULL;
    uintptr_t low = (uintptr_t)result, high = low + size;
    if ((high > end ? high : end) - (low < start ? low : start) < ARCPROF_BRANCH_REACH)
        return (void *)result;
    arcprof_unmap((void *)result, size);
    return NULL;
}

/* Below the range comes first. Above it, the farthest place comes first, which leaves an
 * executable's heap the most room to grow. The kernel's own choice serves if it is near enough. */
void *arcprof_code_map_near(uintptr_t start, uintptr_t end, size_t size)
{
    enum { ALIGNMENT = 64 << 10 };
    size_t span = size + -size % ALIGNMENT + ALIGNMENT;
    if (end - start + span >= ARCPROF_BRANCH_REACH)
        return NULL;
    uintptr_t room = ARCPROF_BRANCH_REACH - (end - start) - span;
    void *area = NULL;
    for (uintptr_t i = 0; i < 2 * (uintptr_t)PLACES_TO_TRY && !area; i++) {
        uintptr_t distance = room / PLACES_TO_TRY * (i % PLACES_TO_TRY);
        if (i >= PLACES_TO_TRY)
            area = try_place((end + room - distance) & -(uintptr_t)ALIGNMENT, start, end, size);
        else if (start >= span + distance)
            area = try_place((start - span - distance + ALIGNMENT) & -(uintptr_t)ALIGNMENT, start,
                             end, size);
    }
    return area;
}
