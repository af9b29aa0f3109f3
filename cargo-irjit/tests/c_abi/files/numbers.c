#include "kernels.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

#define AS(type, bits) ((union { __typeof__(bits) from; type to; }){bits}.to)
#define SAME(ours, theirs) { \
    __typeof__(ours) a = ours, b = theirs; \
    if (memcmp(&a, &b, sizeof a) && (a == a || b == b)) return printf("%s at %d", #ours, i), 1; \
}

/* Not every C compiler has `__bf16`, which is passed as `_Float16` is. */
_Float16 same_bf16(_Float16);

static uint64_t next(void) {
    static uint64_t state = 88172645463325252u;
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state;
}

/* Any length, and often just at or beside a tie. */
static __int128 wide(void) {
    unsigned __int128 bits = (unsigned __int128)next() << 64 | next();
    int zeros = next() % 128;
    return (__int128)((bits >> zeros << zeros) + next() % 3 - 1) >> next() % 128;
}

int main(void) {
    for (int i = 0; i < 65536; i++) {
        _Float16 half = AS(_Float16, (uint16_t)i), other = AS(_Float16, (uint16_t)next());
        double tie = ((double)half + (double)AS(_Float16, (uint16_t)(i + 1))) / 2;
        double beside = AS(double, AS(uint64_t, tie) + next() % 3 - 1);
        float single = AS(float, (uint32_t)next());
        __int128 x = wide(), y = wide() | 2;
        SAME(widen(half), (float)half)
        if ((i & 0x7fff) <= 0x7f80) SAME(AS(uint16_t, same_bf16(half)), (uint16_t)i)
        SAME(narrow(tie), (_Float16)(float)tie)
        SAME(narrow(single), (_Float16)single)
        SAME(narrow_double(beside), (_Float16)beside)
        SAME(half_of_long(x), (_Float16)(double)(int64_t)x)
        SAME(half_product(half, other), (_Float16)((float)half * (float)other))
        SAME(float_of_wide(x), (float)x)
        SAME(double_of_wide(x), (double)(unsigned __int128)x)
        SAME(wide_of_double(x / 3.0), (__int128)(x / 3.0))
        SAME(wide_quotient(x / 2, y), x / 2 / y)
        SAME(wide_remainder(x, y), (__int128)((unsigned __int128)x % y))
    }
    printf("all equal");
}
