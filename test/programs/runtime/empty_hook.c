/* A runtime that does nothing: what -pg itself costs. x86-64 only. */
__asm__(".text; .globl mcount; .type mcount, @function; .p2align 4; mcount: ret");

void __monstartup(void)
{
}

void _mcleanup(void)
{
}
