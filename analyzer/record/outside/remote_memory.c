#include "analyzer/record/outside/remote_memory.h"

#include "runtime/linux/unwind/index.h"

#include <ucontext.h>

/* Two things of the recorder's own get addresses at the very top, which no process can map: the
 * registers, and an index that the recorder has built. */
#define LARGEST_INDEX ((uintptr_t)16 << 20)
#define INDEX_ADDRESS (0 - 2 * LARGEST_INDEX)
#define REGISTERS_ADDRESS (0 - LARGEST_INDEX)

enum { PAGE = ARCPROF_SMALLEST_PAGE, CACHED_PAGES = 4 };

static struct {
    struct address_space *space;
    struct stack_copy stack, registers, index;
    bool is_blocked;
    const struct mapping *module; /* the last that was read; it is tried first */
    struct arcprof_unwind_table table;
    mcontext_t context;
    uintptr_t page_ends[CACHED_PAGES]; /* the last address of each, or 0 */
    _Alignas(uint64_t) uint8_t pages[CACHED_PAGES][PAGE];
} walk;

void remote_memory_use(struct address_space *space, struct stack_copy stack, bool is_blocked)
{
    walk.space = space;
    walk.stack = stack;
    walk.is_blocked = is_blocked;
    walk.module = NULL;
    walk.index.size = 0;
    memset(walk.page_ends, 0, sizeof walk.page_ends);
    arcprof_unwind_use_layout((uintptr_t)space->hash);
}

uintptr_t remote_memory_place_registers(const struct registers *registers)
{
    size_t offset;
    for (unsigned column = 0; column < REGISTER_COUNT; column++)
        if (arcprof_register_offset(column, &offset))
            memcpy((char *)&walk.context + offset,
                   &(uintptr_t){(uintptr_t)registers->by_column[column]}, sizeof(uintptr_t));
    walk.registers =
        (struct stack_copy){REGISTERS_ADDRESS, (const uint8_t *)&walk.context, sizeof walk.context};
    return REGISTERS_ADDRESS;
}

static const uint8_t *from_copy(const struct stack_copy *copy, uintptr_t address, size_t size)
{
    uint64_t offset = address - copy->start;
    return offset < copy->size && size <= copy->size - offset ? copy->bytes + offset : NULL;
}

static const uint8_t *from_module(const struct mapping *mapping, uintptr_t address, size_t size)
{
    const uint8_t *bytes =
        mapping && mapping->file
            ? mapped_file_bytes(walk.space->files, mapping->file, address - mapping->bias, size)
            : NULL;
    if (bytes)
        walk.module = mapping;
    return bytes;
}

/* A module's unwind data lies outside its executable mapping. */
static const uint8_t *from_any_module(uintptr_t address, size_t size)
{
    const GArray *mappings = walk.space->mappings;
    const uint8_t *bytes = NULL;
    for (guint i = 0; i < mappings->len && !bytes; i++)
        bytes = from_module(&g_array_index(mappings, struct mapping, i), address, size);
    return bytes;
}

static const uint8_t *from_cached_page(uintptr_t address, size_t size)
{
    size_t slot = address / PAGE % CACHED_PAGES;
    return walk.page_ends[slot] == (address | (PAGE - 1)) && address % PAGE + size <= PAGE
               ? walk.pages[slot] + address % PAGE
               : NULL;
}

static const uint8_t *from_process(uintptr_t address, size_t size)
{
    size_t slot = address / PAGE % CACHED_PAGES;
    bool was_read =
        address_space_read(walk.space, address - address % PAGE, walk.pages[slot], PAGE) == PAGE;
    walk.page_ends[slot] = was_read ? address | (PAGE - 1) : 0;
    return from_cached_page(address, size);
}

/* Code comes from its file if it can, since that outlasts the process and has not been changed to
 * count calls. The stack of a thread that runs on must come from the copy alone. */
const void *arcprof_other_bytes(uintptr_t address, size_t size)
{
    const uint8_t *bytes = from_copy(&walk.stack, address, size);
    if (bytes || (bytes = from_module(walk.module, address, size)) ||
        (bytes = from_cached_page(address, size)))
        return bytes;
    if (address >= INDEX_ADDRESS)
        return from_copy(address >= REGISTERS_ADDRESS ? &walk.registers : &walk.index, address,
                         size);
    const struct mapping *code = address_space_find(walk.space, address);
    bytes = code ? from_module(code, address, size) : from_any_module(address, size);
    return bytes || !(code || walk.is_blocked) ? bytes : from_process(address, size);
}

static void make_table(const struct mapping *mapping)
{
    struct mapped_file *file = mapping->file;
    file->has_table = true;
    if (file->eh_frame_header.size > 0) {
        arcprof_index_from_header(&file->table, mapping->bias + file->eh_frame_header.address,
                                  file->eh_frame_header.size);
        file->table.index -= mapping->bias;
    } else if ((file->own_index = g_try_malloc(file->eh_frame.size))) {
        arcprof_index_build(&file->table, mapping->bias + file->eh_frame.address,
                            file->eh_frame.size, file->own_index);
    }
    file->table.base -= mapping->bias;
}

const struct arcprof_unwind_table *remote_memory_table(uintptr_t address)
{
    const struct mapping *mapping = address_space_find(walk.space, address);
    if (!mapping || !mapping->file)
        return NULL;
    const struct mapped_file *file = mapping->file;
    if (!file->has_table)
        make_table(mapping);
    walk.module = mapping;
    walk.table = (struct arcprof_unwind_table){file->own_index ? INDEX_ADDRESS
                                                               : mapping->bias + file->table.index,
                                               file->table.count, mapping->bias + file->table.base};
    walk.index = (struct stack_copy){
        INDEX_ADDRESS, (const uint8_t *)file->own_index,
        file->own_index ? MIN(file->table.count * sizeof *file->own_index, LARGEST_INDEX) : 0};
    return &walk.table;
}

/* The layout of Go's frames is that of x86-64. Elsewhere its frame pointers are followed. */
bool arcprof_other_rule(uintptr_t address, struct arcprof_rule *rule)
{
#ifdef __x86_64__
    static const uint8_t kinds[] = {[GO_FRAME_ORDINARY] = ARCPROF_RULE_OFFSET,
                                    [GO_FRAME_OUTERMOST] = ARCPROF_RULE_OUTERMOST,
                                    [GO_FRAME_SWITCHES_STACKS] = ARCPROF_RULE_UNKNOWN};
    const struct mapping *mapping = address_space_find(walk.space, address);
    struct go_frame frame;
    if (!mapping || !mapping->file || !mapping->file->go.bytes ||
        !go_table_find(&mapping->file->go, address - mapping->bias, &frame))
        return false;
    *rule = (struct arcprof_rule){.kind = kinds[frame.kind],
                                  .cfa_register = ARCPROF_SP_COLUMN,
                                  .cfa_offset = (int32_t)(frame.size + sizeof(uintptr_t)),
                                  .return_location = ARCPROF_AT_CFA,
                                  .return_offset = -(int32_t)sizeof(uintptr_t)};
    return true;
#else
    (void)address, (void)rule;
    return false;
#endif
}
