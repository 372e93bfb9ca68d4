/* Built with -pg, unlike the rest of a board. */
void profiled_start_up(void);

void profiled_start_up(void)
{
    __asm__ volatile("");
}
