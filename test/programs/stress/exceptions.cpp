#include "stress.h"

#include <stdexcept>
#include <string>

__attribute__((noinline)) static unsigned descend(unsigned depth, const std::string &trail)
{
    if (depth == 0)
        throw std::runtime_error(trail);
    return descend(depth - 1, trail + "down") + 1;
}

unsigned throw_exceptions(unsigned seed)
{
    for (int i = 0; i < 50; i++) {
        try {
            descend(seed % 12, "");
        } catch (const std::runtime_error &error) {
            seed = seed * 31 + static_cast<unsigned>(std::string(error.what()).size());
        }
    }
    return seed;
}
