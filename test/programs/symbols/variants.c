/* A library whose one function has variants that the loader chooses from, as strlen has. */
static volatile int sink;

static int narrow(void)
{
    return sink + 1;
}

static int wide(void)
{
    return sink + 2;
}

static int (*resolve(void))(void)
{
    return sink ? narrow : wide;
}

int measure(void) __attribute__((ifunc("resolve")));
int elsewhere(void);

int relay(void)
{
    return elsewhere() + measure();
}
