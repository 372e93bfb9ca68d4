// Throwing costs far more than it appears to. The time passes in the C++
// runtime's unwinder, on behalf of Parser<int>::parse.
#include "spin.h"

#include <cstdio>
#include <stdexcept>

template <typename T> struct Parser {
    KEEP T parse(T token)
    {
        if (token < 0)
            throw std::invalid_argument("negative token");
        return token;
    }
};

KEEP long reject_for_a_while()
{
    Parser<int> parser;
    long caught = 0;
    double start, now;
    READ_CPU_MS(start);
    do {
        for (int i = 0; i < 200; i++) {
            try {
                parser.parse(-1);
            } catch (const std::invalid_argument &) {
                caught++;
            }
        }
        READ_CPU_MS(now);
    } while (now - start < 800);
    return caught;
}

KEEP void compute()
{
    SPIN_MS(200);
}

int main()
{
    std::printf("%ld calls of parse\n", reject_for_a_while());
    compute();
    return 0;
}
