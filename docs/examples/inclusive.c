/* cheap() makes nearly all the calls of work(), and costly() causes nearly all of its time. */
#define NOT_INLINED __attribute__((noinline))

static volatile unsigned state;

NOT_INLINED static void work(long rounds)
{
    unsigned value = state;
    for (long i = 0; i < rounds; i++)
        value = value * value + 1;
    state = value;
}

NOT_INLINED static void cheap(void)
{
    for (int i = 0; i < 1000; i++)
        work(state % 2);
    state = 0;
}

NOT_INLINED static void costly(void)
{
    work(1000000000);
    state = 0;
}

int main(void)
{
    cheap();
    costly();
    return 0;
}
