/* Walks a stack of the input's bytes, by an .eh_frame of the same bytes, over code that is the same
 * bytes again. They end at a page that cannot be read. */
#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/unwind/eh_frame.h"
#include "runtime/linux/unwind/table.h"
#include "runtime/linux/unwind/unwind.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define ROOM ((size_t)1 << 16)
#define MAX_RECORDS 16
#define CAPACITY 16

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The runtime defines this in a file that the unwinder has no other use for. */
atomic_bool arcprof_sandboxed;

static struct arcprof_unwind_table table;

static const struct arcprof_unwind_table *find_table(uintptr_t address)
{
    (void)address;
    return &table;
}

static uintptr_t copy_before_guard(const uint8_t *data, size_t size)
{
    static uint8_t *room;
    if (!room) {
        room = mmap(NULL, 2 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(room, ROOM, PROT_READ | PROT_WRITE);
    }
    memset(room, 0, ROOM - size);
    return (uintptr_t)memcpy(room + ROOM - size, data, size);
}

/* The PC is `pc`, and every other register is `stack`. */
static void walk(uintptr_t pc, uintptr_t stack)
{
    ucontext_t context;
    uintptr_t *registers = (uintptr_t *)&context.uc_mcontext;
    const size_t register_count = sizeof context.uc_mcontext / sizeof *registers;
    for (size_t i = 0; i < register_count; i++)
        registers[i] = i;
    size_t pc_slot = arcprof_context_pc(&context);
    for (size_t i = 0; i < register_count; i++)
        registers[i] = i == pc_slot ? pc : stack;

    uintptr_t frames[CAPACITY];
    bool cut;
    arcprof_unwind_forget();
    size_t count = arcprof_unwind(&context, find_table, frames, CAPACITY, &cut);
    if (count == 0 || count > CAPACITY || frames[0] != pc)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0 || size > ROOM)
        return 0;
    uintptr_t start = copy_before_guard(data, size);
    uintptr_t stack = start & ~(uintptr_t)15;

    const ElfW(Phdr) header = {.p_type = PT_GNU_EH_FRAME, .p_memsz = size};
    arcprof_unwind_table_init(&table, start, &header, 1, NULL);
    walk(start, stack);

    struct arcprof_memory memory = {0};
    struct arcprof_reader section = arcprof_reader_at(&memory, start);
    for (int i = 0; i < MAX_RECORDS && !section.failed; i++) {
        struct arcprof_index_entry entry = {.fde = (int32_t)(section.at - start)};
        struct arcprof_fde fde;
        if (!arcprof_fde_parse(arcprof_next_record(&section), &fde))
            continue;
        entry.function = (int32_t)(fde.start - start);
        table = (struct arcprof_unwind_table){(uintptr_t)&entry, 1, start};
        walk(fde.start + fde.size / 2, stack);
        walk(fde.start + fde.size - 1, stack);
    }
    return 0;
}
