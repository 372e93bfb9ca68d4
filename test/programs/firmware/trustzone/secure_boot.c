/* The secure image of QEMU's mps2-an505. It gives one RAM and the UART to the non-secure firmware,
 * and starts that. */
#include "trustzone/trustzone.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define CALLABLE_CODE REGISTER(0x50080014)
#define NON_SECURE_UARTS REGISTER(0x50080084)
#define RAM_LAST_INDEX REGISTER(0x58008010)
#define RAM_NON_SECURE_BLOCKS REGISTER(0x5800801C) /* each write goes to the next index */
#define NON_SECURE_VTOR REGISTER(0xE002ED08)

__attribute__((naked, section(".gateway"), used)) static void secure_spin(void)
{
    __asm__ volatile("sg\n" SPIN "bxns lr");
}

void secure_reset(void);
void secure_reset(void)
{
    for (uint32_t index = 0; index <= RAM_LAST_INDEX; index++)
        RAM_NON_SECURE_BLOCKS = UINT32_MAX;
    NON_SECURE_UARTS = UINT32_MAX;
    CALLABLE_CODE = 1;
    attribute_memory(0, NON_SECURE_CODE, 2 << 20, NON_SECURE_MEMORY);
    attribute_memory(1, 0x40000000, 0x10000000, NON_SECURE_MEMORY);
    attribute_memory(2, SECURE_GATEWAY, 0x1000, NON_SECURE_CALLABLE);
    const uint32_t *vectors = (const uint32_t *)(NON_SECURE_VTOR = NON_SECURE_CODE);
    __asm__ volatile("msr msp_ns, %0\n bxns %1" ::"r"(vectors[0]), "r"(vectors[1] & ~1U));
}

__attribute__((section(".vectors"), used)) static void (*const reset_vector)(void) = secure_reset;
