/* Calls the library 10,000 times directly, 5,000 times by a tail call, and 6,000 times through a
 * pointer. Taking its address would keep the linker from binding it lazily. */
#include "spin.h"

#include <dlfcn.h>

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
    for (volatile int i = 0; i < 10000; i++)
        library_work(callback);
    for (volatile int i = 0; i < 5000; i++)
        tail();
    void (*pointer)(void (*)(void)) = (void (*)(void (*)(void)))dlsym(RTLD_DEFAULT, "library_work");
    for (volatile int i = 0; i < 6000; i++)
        pointer(callback);
    return 0;
}
