/* Calls the library ten times directly, five times by a tail call, and three times through a
 * pointer. */
#include "spin.h"

void library_work(void (*callback)(void));

static volatile int sink;

KEEP void callback(void)
{
    sink++;
}

KEEP void tail(void)
{
    library_work(callback);
}

int main(void)
{
    for (volatile int i = 0; i < 10; i++)
        library_work(callback);
    for (volatile int i = 0; i < 5; i++)
        tail();
#ifndef WITHOUT_POINTER
    void (*volatile pointer)(void (*)(void)) = library_work;
    for (volatile int i = 0; i < 3; i++)
        pointer(callback);
#endif
    return 0;
}
