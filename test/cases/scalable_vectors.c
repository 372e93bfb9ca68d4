/* Frames whose size depends on the length of AArch64's scalable vectors.
 * Build: aarch64-linux-gnu-gcc -O2 -pg -march=armv8-a+sve scalable_vectors.c libarcprof.a
 * Right: outer has a total of about 100%. */
#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>

float data[4096];

__attribute__((noinline)) svfloat32_t step(svfloat32_t a, svfloat32_t b)
{
    for (int i = 0; i < 200; i++)
        a = svmla_x(svptrue_b32(), a, b, b);
    return a;
}

__attribute__((noinline)) svfloat32_t outer(svfloat32_t a)
{
    svfloat32_t b = svld1(svptrue_b32(), data);
    for (int i = 0; i < 3000; i++) {
        a = step(a, b);
        __asm__ volatile("" ::: "z8", "z9");
    }
    return svadd_x(svptrue_b32(), a, b);
}

int main(void)
{
    svst1(svptrue_b32(), data, outer(svdup_f32(1)));
}
#endif
