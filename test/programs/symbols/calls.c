/* Calls that never happen, for -c to find in the code of any machine. */
#define WHOLE __attribute__((noinline))

static volatile int sink;

WHOLE void earlier(void)
{
    sink = 1;
}

void later(void);

WHOLE void caller(void)
{
    earlier();
    later();
    sink = 2;
}

WHOLE void jumper(void)
{
    caller();
}

WHOLE void later(void)
{
    sink = 3;
}
