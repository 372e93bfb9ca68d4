/* A small program with many distinct arcs: 100 call sites, each of which
 * reaches the same 100 functions through a table. */
#include "spin.h"

/* clang-format off */
#define TEN(F, p) \
    F(p##0) F(p##1) F(p##2) F(p##3) F(p##4) \
    F(p##5) F(p##6) F(p##7) F(p##8) F(p##9)
#define HUNDRED(F) \
    TEN(F, 0) TEN(F, 1) TEN(F, 2) TEN(F, 3) TEN(F, 4) \
    TEN(F, 5) TEN(F, 6) TEN(F, 7) TEN(F, 8) TEN(F, 9)
/* clang-format on */

static volatile int sink;

#define TARGET(n)                                                                                  \
    KEEP void target_##n(void)                                                                     \
    {                                                                                              \
        sink = 1##n;                                                                               \
    }
#define ADDRESS(n) target_##n,
HUNDRED(TARGET)
static void (*volatile targets[])(void) = {HUNDRED(ADDRESS)};

#define CALLER(n)                                                                                  \
    KEEP void caller_##n(void)                                                                     \
    {                                                                                              \
        for (int i = 0; i < 100; i++)                                                              \
            targets[i]();                                                                          \
    }
#define CALL(n) caller_##n();
HUNDRED(CALLER)

int main(void)
{
    HUNDRED(CALL)
    return 0;
}
