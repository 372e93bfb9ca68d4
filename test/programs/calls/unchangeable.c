/* A function in a section of its own is left alone. With "busy" it runs, through a pointer. */
#include "spin.h"

#include <string.h>

__attribute__((section("own_section"))) KEEP void unchangeable(void)
{
    SPIN_MS(100);
}

int main(int argc, char **argv)
{
    void (*volatile pointer)(void) = unchangeable;
    if (argc > 1 && strcmp(argv[1], "busy") == 0)
        pointer();
    return 0;
}
