#include "kernels.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns its argument, with a descriptor that the caller frees. */
void _mlir_ciface_pass_through(irjit_unranked_memref *result, irjit_unranked_memref *arg) {
    size_t size = 8 * (3 + 2 * arg->rank);
    *result = (irjit_unranked_memref){arg->rank, memcpy(malloc(size), arg->descriptor, size)};
}

static void show_and_free(irjit_memref_1d_i32 memref) {
    for (int64_t i = 0; i < memref.sizes[0]; i++)
        printf("%d ", memref.aligned[memref.offset + i * memref.strides[0]]);
    printf("| ");
    free(memref.allocated);
}

int main(int argc, char **argv) {
    int32_t data[] = {1, 2, 3, 4};
    irjit_memref_1d_i32 all = {data, data, 0, {4}, {1}}, odd;
    three_ways_results results = three_ways(data, data, 0, 3, 1);
    show_and_free(results.result0);
    show_and_free(results.result1);
    show_and_free(results.result2);
    show_and_free(results.result3);
    _mlir_ciface_odd_ones(&odd, &all);
    show_and_free(odd);
#ifdef _WIN32
    irjit_unranked_memref same, unranked = {1, &all};
    _mlir_ciface_round_trip(&same, &unranked);
#else
    irjit_unranked_memref same = round_trip(1, &all);
#endif
    show_and_free(*(irjit_memref_1d_i32 *)same.descriptor);
    free(same.descriptor);
    printf("%d", pick(data, data, 0, 4, 1, argc > 1 ? atoi(argv[1]) : 0));
}
