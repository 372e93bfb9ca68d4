#include "runtime/linux/unwind/machine.h"

#include <signal.h>
#include <sys/auxv.h>
#include <ucontext.h>

#define MCONTEXT offsetof(ucontext_t, uc_mcontext)

struct signal_return {
    uint64_t code; /* its first eight bytes */
    uint64_t mask;
    size_t context_offset;
};

/* The `size` bytes that end at `address`, or 0. */
static uint64_t bytes_before(struct arcprof_memory *memory, uintptr_t address, unsigned size)
{
    struct arcprof_reader reader = arcprof_reader_at(memory, address - size);
    return arcprof_read_uint(&reader, size);
}

#if defined __x86_64__ || defined __i386__

#ifdef __x86_64__
static const uint8_t context_slots[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                        REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                        REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
static const struct signal_return signal_returns[] = {
    {0x0f0000000fc0c748, UINT64_MAX, MCONTEXT},    /* mov $15, %rax; syscall */
    {0x050f0000000fb8, UINT64_MAX >> 8, MCONTEXT}, /* mov $15, %eax; syscall */
};
#else
static const uint8_t context_slots[] = {REG_EAX, REG_ECX, REG_EDX, REG_EBX, REG_ESP,
                                        REG_EBP, REG_ESI, REG_EDI, REG_EIP};
/* The handler's arguments are still on the stack. */
static const struct signal_return signal_returns[] = {
    /* mov $173, %eax; int $0x80 */
    {0x80cd000000adb8, UINT64_MAX >> 8, 3 * sizeof(int) + sizeof(siginfo_t) + MCONTEXT},
    {0x80cd00000077b858, UINT64_MAX, sizeof(int)}, /* pop %eax; mov $119, %eax; int $0x80 */
};
#endif

bool arcprof_register_offset(unsigned column, size_t *offset)
{
    if (column >= sizeof context_slots)
        return false;
    *offset = context_slots[column] * sizeof(greg_t);
    return true;
}

/* The length of `call *operand`, from its ModRM byte and the SIB byte that may follow. */
static unsigned indirect_call_length(unsigned modrm, unsigned sib)
{
    unsigned mode = modrm >> 6;
    bool has_sib = mode != 3 && (modrm & 7) == 4;
    bool is_absolute = mode == 0 && ((has_sib ? sib : modrm) & 7) == 5;
    return 2U + has_sib + (mode == 1 ? 1U : mode == 2 || is_absolute ? 4U : 0U);
}

bool arcprof_follows_call(struct arcprof_memory *memory, uintptr_t address)
{
    if ((uint8_t)bytes_before(memory, address, 5) == 0xe8)
        return true;
    for (unsigned length = 2; length <= 7; length++) {
        uint64_t code = bytes_before(memory, address, length);
        if ((code & 0x38ff) == 0x10ff &&
            indirect_call_length((uint8_t)(code >> 8), (uint8_t)(code >> 16)) == length)
            return true;
    }
    return false;
}

uintptr_t arcprof_framed_callee(struct arcprof_memory *memory, uintptr_t address)
{
    uint64_t call = bytes_before(memory, address, 5);
    if ((uint8_t)call != 0xe8)
        return 0;
    uintptr_t callee = address + (uintptr_t)(int32_t)(call >> 8);
    uint64_t code = bytes_before(memory, callee + 5, 5);
    bool has_endbr = (code & 0xfeffffff) == 0xfa1e0ff3;
    return (uint8_t)(has_endbr ? code >> 32 : code) == 0x55 ? callee : 0;
}

#else

/* Prologues here are too various to recognise. */
uintptr_t arcprof_framed_callee(struct arcprof_memory *memory, uintptr_t address)
{
    (void)memory;
    (void)address;
    return 0;
}

#if defined __aarch64__
#define FIRST_REGISTER offsetof(mcontext_t, regs)
/* mov x8, #139; svc #0 */
static const struct signal_return signal_returns[] = {
    {0xd4000001d2801168, UINT64_MAX, sizeof(siginfo_t) + MCONTEXT}};

bool arcprof_follows_call(struct arcprof_memory *memory, uintptr_t address)
{
    uint64_t code = address % 4 == 0 ? bytes_before(memory, address, 4) : 0;
    /* bl, or blr and its authenticating forms */
    return (code & 0xfc000000) == 0x94000000 || (code & 0xfefff000) == 0xd63f0000;
}
#elif defined __riscv
#define FIRST_REGISTER 0
/* li a7, 139; ecall */
static const struct signal_return signal_returns[] = {
    {0x0000007308b00893, UINT64_MAX, sizeof(siginfo_t) + MCONTEXT}};

bool arcprof_follows_call(struct arcprof_memory *memory, uintptr_t address)
{
    uint64_t code = address % 2 == 0 ? bytes_before(memory, address, 4) : 0;
    /* jal or jalr that links through ra or t0, or c.jalr */
    return (code & 0xdf7) == 0x0e7 || (code & 0xf07f0000) == 0x90020000;
}
#else
#ifdef __arm__
#define FIRST_REGISTER offsetof(mcontext_t, arm_r0)
#else
#define FIRST_REGISTER 0 /* see ARCPROF_UNKNOWN_MACHINE */
#endif
/* mov r7, #173; svc #0 */
static const struct signal_return signal_returns[] = {
    {0xef000000e3a070ad, UINT64_MAX, sizeof(siginfo_t) + MCONTEXT}};

/* 32-bit ARM code has no .eh_frame, its frame records have no fixed layout, and the link register
 * may hold anything. A guess would blame the wrong caller, so no return address is believed. */
bool arcprof_follows_call(struct arcprof_memory *memory, uintptr_t address)
{
    (void)memory;
    (void)address;
    return false;
}
#endif

/* These contexts hold the registers in DWARF's order. */
bool arcprof_register_offset(unsigned column, size_t *offset)
{
    *offset = FIRST_REGISTER + column * sizeof(uintptr_t);
    return column < 32 || column == ARCPROF_PC_COLUMN;
}

#endif

bool arcprof_read_constant_register(unsigned column, uintptr_t *value)
{
    *value = 0;
#ifdef __aarch64__
    enum { VECTOR_GRANULES_COLUMN = 46, HAS_SVE = 1 << 22 };
    if (column == VECTOR_GRANULES_COLUMN && getauxval(AT_HWCAP) & HAS_SVE) {
        register uintptr_t granules __asm__("x0");
        __asm__ volatile(".inst 0x04e0e3e0" : "=r"(granules)); /* cntd x0 */
        *value = granules;
    }
#else
    (void)column;
#endif
    return *value != 0;
}

bool arcprof_is_signal_return(struct arcprof_memory *memory, uintptr_t address,
                              int32_t *context_offset)
{
    uint64_t code = bytes_before(memory, address + sizeof code, sizeof code);
    for (size_t i = 0; i < sizeof signal_returns / sizeof *signal_returns; i++) {
        if ((code & signal_returns[i].mask) == signal_returns[i].code) {
            *context_offset = (int32_t)signal_returns[i].context_offset;
            return true;
        }
    }
    return false;
}
