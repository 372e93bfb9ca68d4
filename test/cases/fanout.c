/* One indirect call site visits 2000 functions in turn, as a dispatcher does.
 * -DUSED=1 makes the same number of calls to a single function. */
#include "spin.h"

#ifndef USED
#define USED 2000
#endif

/* clang-format off */
#define TEN(F, p) \
    F(p##0) F(p##1) F(p##2) F(p##3) F(p##4) \
    F(p##5) F(p##6) F(p##7) F(p##8) F(p##9)
#define HUNDRED(F, p) \
    TEN(F, p##0) TEN(F, p##1) TEN(F, p##2) TEN(F, p##3) TEN(F, p##4) \
    TEN(F, p##5) TEN(F, p##6) TEN(F, p##7) TEN(F, p##8) TEN(F, p##9)
#define FIVE_HUNDRED(F, p) \
    HUNDRED(F, p##0) HUNDRED(F, p##1) HUNDRED(F, p##2) \
    HUNDRED(F, p##3) HUNDRED(F, p##4)
#define ALL(F) \
    FIVE_HUNDRED(F, 1) FIVE_HUNDRED(F, 2) FIVE_HUNDRED(F, 3) FIVE_HUNDRED(F, 4)
/* clang-format on */

static volatile int sink;

#define HANDLER(n)                                                                                 \
    KEEP void handler_##n(void)                                                                    \
    {                                                                                              \
        sink = n;                                                                                  \
    }
#define ADDRESS(n) handler_##n,
ALL(HANDLER)
static void (*volatile handlers[])(void) = {ALL(ADDRESS)};

KEEP void dispatch(void)
{
    for (int i = 0; i < 200000; i++)
        handlers[i % USED]();
}

int main(void)
{
    dispatch();
    return 0;
}
