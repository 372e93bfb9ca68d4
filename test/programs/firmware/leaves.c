#include "leaves.h"

#define EIGHT(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7)
#define ALL(F)                                                                                     \
    EIGHT(F, 0) EIGHT(F, 1) EIGHT(F, 2) EIGHT(F, 3) EIGHT(F, 4) EIGHT(F, 5) EIGHT(F, 6) EIGHT(F, 7)

#define DEFINE(n)                                                                                  \
    static uint32_t leaf_##n(uint32_t value)                                                       \
    {                                                                                              \
        return value * 33 + 1##n;                                                                  \
    }
ALL(DEFINE)

#define NAME(n) leaf_##n,
uint32_t (*const leaves[LEAVES])(uint32_t) = {ALL(NAME)};
