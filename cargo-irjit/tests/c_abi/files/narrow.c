#include <stdio.h>

/* Each narrow integer is declared as an `int`, to see its whole register. */
int signed_byte(int), unsigned_short(int), _mlir_ciface_signed_byte(int);
int passed(int), passed_to_interface(int), passed_to_value(void *, int);
int taken_signed(int), taken_unsigned(int);
void *address(void);

int seen(int x) { return x; }
int _mlir_ciface_wrapped(void *memref, int x) { return x; }

int main(void) {
    int x = 0x1234fffe;
    printf("%d %d %d | ", signed_byte(x), unsigned_short(x), _mlir_ciface_signed_byte(x));
    printf("%d %d %d | ", passed(x), passed_to_interface(x), passed_to_value(address(), x));
    printf("%d %d", taken_signed(x), taken_unsigned(x));
}
