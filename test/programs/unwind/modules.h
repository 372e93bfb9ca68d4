/* The stack walker's lookup, over the modules that are loaded at start. */
#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/unwind/table.h"
#include "runtime/linux/unwind/unwind.h"

#define MAX_MODULES 32

atomic_bool arcprof_sandboxed;

static struct module {
    uintptr_t start, end;
    struct arcprof_unwind_table table;
} modules[MAX_MODULES];
static size_t module_count;

static int add_module(struct dl_phdr_info *info, size_t size, void *program)
{
    (void)size;
    struct module *module = &modules[module_count];
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &info->dlpi_phdr[i];
        if (header->p_type == PT_LOAD && (header->p_flags & PF_X)) {
            module->start = info->dlpi_addr + header->p_vaddr;
            module->end = module->start + header->p_memsz;
        }
    }
    arcprof_unwind_table_init(&module->table, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum,
                              module_count == 0 ? program : info->dlpi_name);
    return ++module_count == MAX_MODULES;
}

static const struct arcprof_unwind_table *find_table(uintptr_t address)
{
    for (size_t i = 0; i < module_count; i++)
        if (address >= modules[i].start && address < modules[i].end)
            return &modules[i].table;
    return NULL;
}
