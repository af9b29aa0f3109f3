#include "kernels.h"
#include <stdio.h>

int main(void) {
    ints_pair i = ints(-4, 3);
    floats_pair f = floats(2.5, 1.5);
    printf("%d %d %g %g", i.result0, i.result1, f.result0, f.result1);
}
