#include "analyzer/unwind/cfi.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

/* Larger offsets are damage, and could overflow the arithmetic on states. */
#define MAX_OFFSET INT32_MAX

struct cfi {
    const struct machine *machine;
    struct elf_file *copy; /* of the firmware's file, since its .debug_frame is changed */
    Dwarf *dwarf;
    Dwarf_CFI *debug_frame, *eh_frame; /* either may be NULL */
    /* The last answer, which holds from `start` up to `end`. */
    uint64_t start, end;
    struct frame_state state;
};

/* A linker leaves the entries of the functions that it discarded, with 0 as their address, and much
 * firmware has real code from there on. This empties each entry that covers more or less than the
 * function at 0. */
static void empty_discarded_entries(const struct firmware *firmware, const struct elf_file *copy)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(copy, ".debug_frame", &header), NULL);
    const unsigned char *identification = (const unsigned char *)elf_getident(copy->elf, NULL);
    const struct routine *at_zero = firmware_routine_at(firmware, 0);
    size_t word = firmware->machine.word_size;
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off offset = 0;
         data && data->d_buf &&
         dwarf_next_cfi(identification, data, false, offset, &offset, &entry) == 0;) {
        if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < (ptrdiff_t)(2 * word) ||
            gmon_load_uint(entry.fde.start, word, false) > 1)
            continue;
        uint8_t *size = (uint8_t *)entry.fde.start + word;
        if (!at_zero || !at_zero->is_function || at_zero->end != gmon_load_uint(size, word, false))
            memset(size, 0, word);
    }
}

/* libdw reads call frame information only for machines whose defaults it knows, and Xtensa is not
 * among them. RISC-V's defaults do no harm there, so the copy claims to be for that. */
static struct elf_file *copy_file(const struct elf_file *file)
{
    uint8_t *bytes = g_memdup2(file->bytes.data, file->bytes.size);
    uint8_t *machine = bytes + offsetof(Elf32_Ehdr, e_machine);
    if (gmon_load_uint(machine, 2, false) == EM_XTENSA)
        *machine = EM_RISCV;
    return elf_file_adopt(file->path, bytes, file->bytes.size);
}

struct cfi *cfi_open(const struct firmware *firmware)
{
    struct cfi *cfi = g_new0(struct cfi, 1);
    cfi->machine = &firmware->machine;
    cfi->copy = copy_file(firmware->file);
    if (!cfi->copy)
        return cfi;
    /* This comes first, because it unpacks compressed sections. */
    cfi->dwarf = dwarf_begin_elf(cfi->copy->elf, DWARF_C_READ, NULL);
    if (cfi->dwarf) {
        empty_discarded_entries(firmware, cfi->copy);
        cfi->debug_frame = dwarf_getcfi(cfi->dwarf);
    }
    cfi->eh_frame = dwarf_getcfi_elf(cfi->copy->elf);
    return cfi;
}

void cfi_close(struct cfi *cfi)
{
    dwarf_cfi_end(cfi->eh_frame);
    dwarf_end(cfi->dwarf);
    g_clear_pointer(&cfi->copy, elf_file_close);
    g_free(cfi);
}

enum place { IN_REGISTER, ON_STACK, UNDEFINED, ELSEWHERE };

/* Finds where the caller's value of a register is, and sets `slot` if it is on the stack. */
static enum place find_register(Dwarf_Frame *frame, unsigned number, int64_t *slot)
{
    Dwarf_Op memory[3], *operations;
    size_t count;
    if (dwarf_frame_register(frame, (int)number, memory, &operations, &count) != 0)
        return ELSEWHERE;
    if (count == 0)
        return operations ? UNDEFINED : IN_REGISTER;
    if (count != 2 || operations[0].atom != DW_OP_call_frame_cfa ||
        operations[1].atom != DW_OP_plus_uconst || -operations[1].number > MAX_OFFSET)
        return ELSEWHERE;
    *slot = (int64_t)-operations[1].number;
    return ON_STACK;
}

static struct frame_state read_state(const struct machine *machine, Dwarf_Frame *frame)
{
    Dwarf_Op *base;
    size_t count;
    struct frame_state state = {0};
    /* An undefined return address marks the outermost frame. But by RISC-V's defaults, so is
     * Xtensa's a0 until it is saved. */
    enum place link = find_register(frame, machine->link, &state.link_slot);
    if (link == UNDEFINED && machine->link != 0)
        return (struct frame_state){.kind = FRAME_OUTERMOST};
    if (link == ELSEWHERE || find_register(frame, machine->frame, &state.frame_slot) == ELSEWHERE ||
        dwarf_frame_cfa(frame, &base, &count) != 0 || count != 1 || base->atom != DW_OP_bregx ||
        (base->number != machine->sp && base->number != machine->frame) ||
        base->number2 > MAX_OFFSET)
        return (struct frame_state){.kind = FRAME_UNKNOWN};
    state.kind = base->number == machine->sp ? FRAME_FROM_SP : FRAME_FROM_FRAME;
    state.size = (int64_t)base->number2;
    return state;
}

bool cfi_state_at(struct cfi *cfi, uint64_t address, struct frame_state *state)
{
    if (address < cfi->start || address >= cfi->end) {
        Dwarf_Frame *frame;
        if (dwarf_cfi_addrframe(cfi->debug_frame, address, &frame) != 0 &&
            dwarf_cfi_addrframe(cfi->eh_frame, address, &frame) != 0)
            return false;
        int return_column = dwarf_frame_info(frame, NULL, &cfi->end, NULL);
        cfi->start = address;
        cfi->state = return_column == (int)cfi->machine->link
                         ? read_state(cfi->machine, frame)
                         : (struct frame_state){.kind = FRAME_UNKNOWN};
        free(frame);
    }
    *state = cfi->state;
    return true;
}
