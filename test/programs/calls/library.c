/* A library, or a plugin. Its constructor calls helper() once. */
#include "spin.h"

static volatile int sink;

static KEEP void helper(void)
{
    sink++;
}

__attribute__((constructor)) static KEEP void on_load(void)
{
    helper();
    NO_TAIL_CALL();
}

KEEP void library_work(void (*callback)(void))
{
    helper();
    callback();
    NO_TAIL_CALL();
}
