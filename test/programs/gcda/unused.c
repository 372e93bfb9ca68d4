/* An object whose counters stay zero. */
int unused_helper(int value);

int unused_helper(int value)
{
    return value ? 1 : 2;
}
