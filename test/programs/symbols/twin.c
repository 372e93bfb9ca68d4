/* Compiled twice, as static and as global: two functions that share only the name `work`. */
static volatile int sink;

#ifdef GLOBAL
int twin(void);

__attribute__((noinline)) void work(int step, int count)
{
    sink += step * count;
}

int main(void)
{
    work(sink, sink);
    return twin();
}
#else
/* Always called with the same step, so only a clone of it is emitted. */
__attribute__((noinline)) static void work(int step, int count)
{
    for (int i = 0; i < count; i++)
        sink += step;
}

int twin(void)
{
    work(3, sink);
    work(3, sink + 1);
    return 0;
}
#endif
