/* Sixteen small functions packed without padding, each calling leaf once. A
 * runtime that rounds the caller's address down can move it into the function
 * before. */
#include "spin.h"

#define FOUR(F, p) F(p##0) F(p##1) F(p##2) F(p##3)
#define SIXTEEN(F) FOUR(F, 0) FOUR(F, 1) FOUR(F, 2) FOUR(F, 3)

volatile int sink;

KEEP void leaf(void)
{
    sink++;
}

#define CALLER(n)                                                                                  \
    KEEP void caller_##n(void)                                                                     \
    {                                                                                              \
        leaf();                                                                                    \
        NO_TAIL_CALL();                                                                            \
    }
#define CALL(n) caller_##n();
SIXTEEN(CALLER)

int main(void)
{
    SIXTEEN(CALL)
    return 0;
}
