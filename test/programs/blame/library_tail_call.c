/* measure() ends by jumping into the C library, so no stack shows it. */
#include <stdlib.h>
#include <string.h>

enum { SIZE = 1 << 24, ROUNDS = 200 };

__attribute__((noinline)) size_t measure(const char *text)
{
    return strlen(text);
}

int main(void)
{
    char *volatile text = calloc(SIZE + 1, 1);
    memset(text, 'x', SIZE);
    size_t total = 0;
    for (int i = 0; i < ROUNDS; i++)
        total += measure(text);
    free(text);
    return total != (size_t)SIZE * ROUNDS;
}
