#include "runtime/linux/patch/apply.h"

#include "runtime/linux/os/code_id.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/patch/code.h"
#include "runtime/linux/patch/hooks.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__
#define MACHINE EM_X86_64
#else
#define MACHINE EM_AARCH64
#endif

const struct arcprof_plan *arcprof_plan_map(int file)
{
    long size = syscall(SYS_lseek, (long)file, 0L, (long)SEEK_END);
    long start =
        size < (long)sizeof(struct arcprof_plan)
            ? -1
            : syscall(SYS_mmap, NULL, size, (long)PROT_READ, (long)MAP_PRIVATE, (long)file, 0L);
    if (start == -1)
        return NULL;
    const struct arcprof_plan *plan = (const void *)start;
    if (plan->version == ARCPROF_PLAN_VERSION && plan->size == size && plan->machine == MACHINE)
        return plan;
    arcprof_unmap((void *)start, (size_t)size);
    return NULL;
}

void arcprof_plan_unmap(const struct arcprof_plan *plan)
{
    arcprof_unmap((void *)plan, plan->size);
}

static bool fits(const struct arcprof_plan *plan, const struct arcprof_image *image, uintptr_t base)
{
    size_t size = plan->code_end - plan->code_start;
    if (image->bias + plan->base != base || base + plan->module_size != image->end)
        return false;
    for (size_t i = 0; i < image->header_count; i++) {
        const ElfW(Phdr) *header = &image->headers[i];
        if (header->p_type == PT_LOAD && header->p_vaddr == plan->base + plan->code_start)
            return header->p_filesz == size && header->p_flags == (PF_R | PF_X) &&
                   arcprof_plan_checksum((const uint8_t *)base + plan->code_start, size) ==
                       plan->code_checksum;
    }
    return false;
}

/* A stub that runs a moved call sets the return address itself, which a shadow stack forbids. */
static bool has_shadow_stack(void)
{
    uintptr_t pointer = 0;
#ifdef __x86_64__
    __asm__ volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8" : "+a"(pointer)); /* rdsspq, or a NOP */
#endif
    return pointer != 0;
}

static uint32_t word_at(uintptr_t address)
{
    uint32_t word;
    __builtin_memcpy(&word, (const void *)address, sizeof word);
    return word;
}

static void add_pages(uintptr_t at, uintptr_t added)
{
    enum { PAGE_BITS = 12, LOW_AT = 29, HIGH_AT = 5, HIGH_BITS = (1 << 19) - 1 };
    uint32_t word = word_at(at);
    uint32_t pages = ((word >> HIGH_AT & HIGH_BITS) << 2 | (word >> LOW_AT & 3)) +
                     (uint32_t)(added >> PAGE_BITS);
    word &= ~(3U << LOW_AT | HIGH_BITS << HIGH_AT);
    *(uint32_t *)at = word | (pages & 3) << LOW_AT | (pages >> 2 & HIGH_BITS) << HIGH_AT;
}

static void write_stubs(const struct arcprof_patched_module *module, uint32_t first_counter)
{
    const struct arcprof_plan *plan = module->plan;
    uintptr_t area = (uintptr_t)module->cells, to_module = module->base - area;
    *module->cells =
        (struct arcprof_cells){(uintptr_t)arcprof_entry_hook, (uintptr_t)arcprof_import_hook,
                               (uintptr_t)ARCPROF_SITE_HOOK, first_counter};
    memcpy((char *)area + plan->cells_size, arcprof_plan_table(plan, ARCPROF_PLAN_STUBS),
           plan->tables[ARCPROF_PLAN_STUBS].count);
    ARCPROF_PLAN_FOR_EACH(uint32_t, offset, plan, ARCPROF_PLAN_STUB_BRANCHES)
        arcprof_code_store_branch(area + *offset, word_at(area + *offset), to_module);
    ARCPROF_PLAN_FOR_EACH(uint32_t, offset, plan, ARCPROF_PLAN_STUB_PAGES)
        add_pages(area + *offset, to_module);
    ARCPROF_PLAN_FOR_EACH(uint32_t, offset, plan, ARCPROF_PLAN_STUB_COUNTERS) {
        uint32_t counter = word_at(area + *offset) + first_counter * (uint32_t)sizeof(uint64_t);
        __builtin_memcpy((void *)(area + *offset), &counter, sizeof counter);
    }
}

static void write_patches(const void *context)
{
    const struct arcprof_patched_module *module = context;
    uintptr_t base = module->base, to_stubs = (uintptr_t)module->cells - base;
    ARCPROF_PLAN_FOR_EACH(struct arcprof_patch, patch, module->plan, ARCPROF_PLAN_BRANCH_PATCHES)
        arcprof_code_store_branch(base + patch->offset, patch->value, to_stubs);
    ARCPROF_PLAN_FOR_EACH(struct arcprof_patch, patch, module->plan, ARCPROF_PLAN_BYTE_PATCHES)
        *(uint8_t *)(base + patch->offset) = (uint8_t)patch->value;
}

/* Maps the stub area, with its memory, and gives its size. The stubs of a large module take
 * whole huge pages, since their misses in the TLB would otherwise cost more than the counting. */
static char *map_stub_area(const struct arcprof_plan *plan, uintptr_t base, size_t *size)
{
    enum { HUGE_PAGE = 2 << 20 };
    size_t stubs_size = plan->tables[ARCPROF_PLAN_STUBS].count;
    size_t alignment = stubs_size > HUGE_PAGE / 2 ? HUGE_PAGE : arcprof_page_size();
    stubs_size += -stubs_size % alignment;
    *size = plan->cells_size + stubs_size;
    /* On AArch64 only branches have a short reach, and they lead to code. */
    uintptr_t end = base + (MACHINE == EM_X86_64 ? plan->module_size : plan->code_end);
    char *room = arcprof_code_map_near(base, end, *size + alignment);
    if (!room)
        return NULL;
    size_t before = -((uintptr_t)room + plan->cells_size) % alignment;
    char *area = room + before;
    if (before > 0)
        arcprof_unmap(room, before);
    arcprof_unmap(area + *size, alignment - before);
    if (alignment == HUGE_PAGE)
        syscall(SYS_madvise, area + plan->cells_size, stubs_size, (long)MADV_HUGEPAGE);
    syscall(SYS_madvise, area + plan->cells_size, stubs_size, ARCPROF_POPULATE_WRITE);
    return area;
}

enum arcprof_obstacle arcprof_plan_apply(const struct arcprof_plan *plan,
                                         struct arcprof_patched_module *module,
                                         const struct arcprof_image *image, int file,
                                         uint32_t first_counter)
{
    if (has_shadow_stack())
        return ARCPROF_OBSTACLE_SHADOW_STACK;
    if (!arcprof_code_may_change(file))
        return ARCPROF_OBSTACLE_POLICY;
    if (!fits(plan, image, module->base))
        return ARCPROF_OBSTACLE_CODE_DIFFERS;
    size_t size;
    char *area = map_stub_area(plan, module->base, &size);
    if (!area)
        return ARCPROF_OBSTACLE_NO_ROOM;
    if (!image->build_id)
        arcprof_code_id_of(image, module->code_id);
    module->plan = plan;
    module->cells = (struct arcprof_cells *)area;
    write_stubs(module, first_counter);
    module->stub_area_size = size;
    if (arcprof_code_seal(area + plan->cells_size, size - plan->cells_size) &&
        arcprof_code_edit(module->base + plan->code_start, module->base + plan->code_end,
                          plan->guards_branches, write_patches, module))
        return ARCPROF_NO_OBSTACLE;
    module->stub_area_size = 0;
    module->plan = NULL;
    arcprof_unmap(area, size);
    return ARCPROF_OBSTACLE_POLICY;
}

void arcprof_plan_release(struct arcprof_patched_module *module)
{
    arcprof_unmap(module->cells, module->stub_area_size);
    arcprof_plan_unmap(module->plan);
}

/* A changed copy takes the place of the stubs in one step. In it, each use of a counter is a NOP of
 * the same length, which ends in the same four bytes. */
bool arcprof_plan_stop_counting(const struct arcprof_patched_module *module)
{
    static const uint8_t nop[] = {0x66, 0x0f, 0x1f, 0x84, 0x00};
    const struct arcprof_plan *plan = module->plan;
    char *stubs = (char *)module->cells + plan->cells_size;
    size_t size = plan->tables[ARCPROF_PLAN_STUBS].count;
    char *copy = size > 0 ? arcprof_map(size, MAP_PRIVATE, -1, 0) : NULL;
    if (!copy)
        return size == 0;
    memcpy(copy, stubs, size);
    ARCPROF_PLAN_FOR_EACH(uint32_t, offset, plan, ARCPROF_PLAN_STUB_COUNTERS)
        memcpy(copy + (*offset - plan->cells_size) - sizeof nop, nop, sizeof nop);
    if (arcprof_code_seal(copy, size) &&
        syscall(SYS_mremap, copy, size, size, (long)(MREMAP_MAYMOVE | MREMAP_FIXED), stubs) != -1)
        return true;
    arcprof_unmap(copy, size);
    return false;
}
