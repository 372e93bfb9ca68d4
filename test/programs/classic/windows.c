/* For MinGW and never run: the tests make up its gmon.out. */
static volatile unsigned sink;

__attribute__((noinline)) static void a_static_function_with_a_long_name(void)
{
    sink = sink * 3 + 1;
}

__attribute__((noinline)) void eight_ch(void)
{
    sink = sink * 5 + 1;
}

int main(void)
{
    a_static_function_with_a_long_name();
    eight_ch();
    return 0;
}
