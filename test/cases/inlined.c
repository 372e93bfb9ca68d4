/* The costly functions are inlined; only debug information still names them. */
#include "spin.h"

#define INLINE static inline __attribute__((always_inline))

INLINE void decode(void)
{
    SPIN_MS(300);
}

INLINE void filter(void)
{
    SPIN_MS(150);
}

KEEP void process(void)
{
    decode();
    filter();
    SPIN_MS(50);
}

int main(void)
{
    process();
    process();
    return 0;
}
