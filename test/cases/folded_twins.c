/* Two functions with the same body, which GCC folds into one at -O2, as does a linker's --icf.
 * `parse_total` has a second name, which is no other function. */
#ifndef LINKAGE
#define LINKAGE static
#endif

volatile unsigned sink;

__attribute__((noinline)) LINKAGE void parse_price(void)
{
    sink = sink * 3 + 1;
}

__attribute__((noinline)) LINKAGE void parse_count(void)
{
    sink = sink * 3 + 1;
}

__attribute__((noinline)) void parse_total(void)
{
    sink = sink * 5 + 2;
}

#ifndef __cplusplus
void parse_sum(void) __attribute__((weak, alias("parse_total")));
#endif

int main(void)
{
    for (int i = 0; i < 500; i++)
        parse_price();
    parse_count();
    parse_total();
    return 0;
}
