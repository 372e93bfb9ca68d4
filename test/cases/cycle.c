/* eval and apply call each other, as in an interpreter. Only the descent that
 * starts in run_script is costly. */
#include "spin.h"

KEEP void apply(int depth, int ms);

KEEP void eval(int depth, int ms)
{
    if (depth > 0)
        apply(depth - 1, ms);
    else
        SPIN_MS(ms);
    NO_TAIL_CALL();
}

KEEP void apply(int depth, int ms)
{
    eval(depth, ms);
    NO_TAIL_CALL();
}

KEEP void load_config(void)
{
    eval(2, 100);
    NO_TAIL_CALL();
}

KEEP void run_script(void)
{
    eval(2000, 900);
    NO_TAIL_CALL();
}

int main(void)
{
    load_config();
    run_script();
    return 0;
}
