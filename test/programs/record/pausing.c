/* Uses 600 ms of CPU time with profiling paused, and then 300 ms with it running. */
#include "test/cases/spin.h"

void moncontrol(int mode);

int main(void)
{
    moncontrol(0);
    SPIN_MS(600);
    moncontrol(1);
    SPIN_MS(300);
    return 0;
}
