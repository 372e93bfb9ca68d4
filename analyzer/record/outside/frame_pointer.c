#include "analyzer/record/outside/frame_pointer.h"

#include "runtime/linux/unwind/memory.h"

#ifdef __x86_64__
#include <Zydis/Zydis.h>

enum { LONGEST_PROLOGUE = 96, PROBED_STEP = 4096 };
enum { DIRECT_CALL_LENGTH = 5, GOT_CALL_LENGTH = 6 };

struct instruction {
    ZydisDecodedInstruction form;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* Decodes the instruction at `*address`, and moves past it. */
static bool decode_next(uintptr_t *address, struct instruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    size_t size = ZYDIS_MAX_INSTRUCTION_LENGTH;
    const void *bytes;
    while (!(bytes = arcprof_other_bytes(*address, size)) && size > 1)
        size--; /* The code ends within that many bytes. */
    if (!bytes || !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &instruction->form,
                                                       instruction->operands)))
        return false;
    *address += instruction->form.length;
    return true;
}

static bool has_register(const struct instruction *instruction, unsigned index, ZydisRegister name)
{
    return index < instruction->form.operand_count_visible &&
           instruction->operands[index].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           instruction->operands[index].reg.value == name;
}

/* Clang pushes RAX only to align the stack. */
static bool saves_register(const struct instruction *instruction)
{
    static const ZydisRegister saved[] = {ZYDIS_REGISTER_RBX, ZYDIS_REGISTER_R12,
                                          ZYDIS_REGISTER_R13, ZYDIS_REGISTER_R14,
                                          ZYDIS_REGISTER_R15, ZYDIS_REGISTER_RAX};
    for (size_t i = 0; i < sizeof saved / sizeof *saved; i++)
        if (instruction->form.mnemonic == ZYDIS_MNEMONIC_PUSH &&
            has_register(instruction, 0, saved[i]))
            return true;
    return false;
}

/* The bytes by which the instruction adds a constant to the frame, or 0. */
static uintptr_t allocation_of(const struct instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->form.mnemonic;
    if ((mnemonic != ZYDIS_MNEMONIC_SUB && mnemonic != ZYDIS_MNEMONIC_ADD) ||
        !has_register(instruction, 0, ZYDIS_REGISTER_RSP) ||
        instruction->operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return 0;
    int64_t size = instruction->operands[1].imm.value.s * (mnemonic == ZYDIS_MNEMONIC_SUB ? 1 : -1);
    return size > 0 ? (uintptr_t)size : 0;
}

static bool find_prologue_depth(uintptr_t start, uintptr_t *depth)
{
    bool has_set_fp = false;
    struct instruction next;
    *depth = 0;
    for (int count = 0; count < LONGEST_PROLOGUE && decode_next(&start, &next); count++) {
        if (!has_set_fp) {
            has_set_fp = next.form.mnemonic == ZYDIS_MNEMONIC_MOV &&
                         has_register(&next, 0, ZYDIS_REGISTER_RBP) &&
                         has_register(&next, 1, ZYDIS_REGISTER_RSP);
            continue;
        }
        /* Against stack clashes, a large frame is made one page at a time. */
        uintptr_t size = allocation_of(&next);
        *depth += size + (saves_register(&next) ? sizeof(uintptr_t) : 0);
        if ((size != 0 && size != PROBED_STEP) ||
            next.form.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE)
            break;
    }
    return has_set_fp;
}

/* A frame of variable size is made by subtracting a register from SP, or by aligning SP. Clang
 * does the subtraction in another register, and moves the result to SP. */
static bool has_variable_frame(uintptr_t start, uintptr_t size)
{
    struct instruction next;
    for (uintptr_t address = start; address - start < size && decode_next(&address, &next);) {
        ZydisMnemonic mnemonic = next.form.mnemonic;
        bool takes_register = next.form.operand_count_visible == 2 &&
                              next.operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                              !has_register(&next, 1, ZYDIS_REGISTER_RBP);
        if (has_register(&next, 0, ZYDIS_REGISTER_RSP) &&
            (mnemonic == ZYDIS_MNEMONIC_AND || takes_register))
            return true;
    }
    return false;
}

bool find_frame_size(uintptr_t start, uintptr_t size, uintptr_t *frame_size)
{
    return find_prologue_depth(start, frame_size) && !has_variable_frame(start, size);
}

/* The target of a call or jump that ends at `end`, or 0 if it depends on a register. */
static uintptr_t target_of(const struct instruction *branch, uintptr_t end)
{
    const ZydisDecodedOperand *operand = &branch->operands[0];
    uintptr_t target = 0;
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return end + (uintptr_t)operand->imm.value.s;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP)
        arcprof_memory_word(NULL, end + (uintptr_t)operand->mem.disp.value, &target);
    return target;
}

static uintptr_t past_plt_stub(uintptr_t function)
{
    uintptr_t address = function;
    struct instruction first;
    bool is_stub =
        decode_next(&address, &first) &&
        (first.form.mnemonic != ZYDIS_MNEMONIC_ENDBR64 || decode_next(&address, &first)) &&
        first.form.mnemonic == ZYDIS_MNEMONIC_JMP &&
        first.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY;
    return is_stub ? target_of(&first, address) : function;
}

uintptr_t find_callee(uintptr_t return_address)
{
    for (uintptr_t length = DIRECT_CALL_LENGTH; length <= GOT_CALL_LENGTH; length++) {
        uintptr_t address = return_address - length;
        struct instruction call;
        uintptr_t callee = decode_next(&address, &call) && address == return_address &&
                                   call.form.mnemonic == ZYDIS_MNEMONIC_CALL
                               ? target_of(&call, return_address)
                               : 0;
        if (callee != 0)
            return past_plt_stub(callee);
    }
    return 0;
}

#else

bool find_frame_size(uintptr_t start, uintptr_t size, uintptr_t *frame_size)
{
    (void)start, (void)size;
    *frame_size = 0;
    return false;
}

uintptr_t find_callee(uintptr_t return_address)
{
    (void)return_address;
    return 0;
}

#endif
