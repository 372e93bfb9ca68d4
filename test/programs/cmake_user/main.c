#include <dlfcn.h>

int main(void)
{
#ifdef PLUGIN
    void (*work)(void) = (void (*)(void))dlsym(dlopen(PLUGIN, RTLD_NOW), "work");
#else
    void work(void);
#endif
    work();
    return 0;
}
