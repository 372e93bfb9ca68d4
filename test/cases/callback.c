/* The C library calls back into the program. lfind visits each element once,
 * so the number of comparisons is fixed. */
#include "spin.h"

#include <search.h>

KEEP int compare(const void *left, const void *right)
{
    SPIN_MS(10);
    return *(const int *)left != *(const int *)right;
}

KEEP int contains(int key)
{
    static const int zeros[100];
    size_t count = 100;
    return lfind(&key, zeros, &count, sizeof key, compare) != NULL;
}

int main(void)
{
    int found = contains(1);
    NO_TAIL_CALL();
    return found;
}
