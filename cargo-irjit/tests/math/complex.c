// Prints the worst error of each `complex` op, and where it is. The type of the parts has DIGITS
// bits of precision, and its numbers are below 2^LIMIT.

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef long double real;
typedef long double complex wide;
typedef void Ours(double, double, double, double, double *);

enum { SAMPLES = 20000, LEAST = 3 - LIMIT - DIGITS };

// The unit in the last place of a number of this size.
static real ulp(real size) {
    return ldexpl(1, fmaxl(logbl(size) + 1 - DIGITS, LEAST));
}

// A number of the type: at either end of the range, where `exp` overflows, near one, or anywhere.
static double part(void) {
    real size = 1 + drand48() + drand48() * 0x1p-48L;
    switch (lrand48() % 8) {
    case 0: size = ldexpl(size, LIMIT - 1 - lrand48() % 3); break;
    case 1: size = ldexpl(size, LEAST + lrand48() % (DIGITS + 2)); break;
    case 2: size = LIMIT * logl(2) * (lrand48() % 2 ? 1 + (size - 1.5) / 64 : 3 * (size - 1)); break;
    case 3: size = 1 + ldexpl(size - 1.5, -(lrand48() % DIGITS)); break;
    case 4: case 5: size = ldexpl(size, lrand48() % 8 - 5); break;
    default: size = ldexpl(size, LEAST + lrand48() % (LIMIT - LEAST));
    }
    size = lrand48() % 32 ? truncl(size / ulp(size)) * ulp(size) : 0;
    return lrand48() % 2 ? size : -size;
}

// An overflow becomes the first power of two that is out of range.
static real capped(real x) {
    return fabsl(x) > ldexpl(1, LIMIT) ? copysignl(ldexpl(1, LIMIT), x) : x;
}

// The error of the worse part, in units in the last place of the larger one. If `each`, a part is
// held to its own last place instead.
static real error(const double *got, wide exact, int each) {
    real parts[] = {creall(exact), cimagl(exact)}, worst = 0;
    real larger = fmaxl(fabsl(parts[0]), fabsl(parts[1]));
    for (int at = 0; at < 2; at++) {
        real unit = ulp(each ? capped(parts[at]) : larger);
        real off = fabsl(capped(got[at]) - capped(parts[at])) / unit;
        worst = isnan(got[at]) ? INFINITY : fmaxl(worst, off);
    }
    return worst;
}

static wide times_i(wide z) { return CMPLXL(-cimagl(z), creall(z)); }

static wide exact_expm1(wide z) {
    real x = creall(z), y = cimagl(z), half = sinl(y / 2);
    if (fabsl(x) > 1) return cexpl(z) - 1;
    return CMPLXL(expm1l(x) * cosl(y) - 2 * half * half, expl(x) * sinl(y));
}

static wide exact_log1p(wide z) {
    real x = creall(z), y = cimagl(z);
    if (cabsl(z) > 0.5) return clogl(CMPLXL(1 + x, y));
    return CMPLXL(log1pl(2 * x + x * x + y * y) / 2, atan2l(y, 1 + x));
}

static wide exact_atan2(wide y, wide x) {
    wide sum = x + times_i(y), angle = -times_i(clogl(sum / csqrtl(sum * (x - times_i(y)))));
    if (cabsl(y) > cabsl(x) / 2) return angle;
    wide near = catanl(y / x);
    return near + acosl(-1) * roundl(creall(angle - near) / acosl(-1));
}

// The error that `pow` may have, in multiples of its bound: it is an exponential of a rounded number.
static real slack_of_power(wide z, wide w) {
    real slack = 1 + ldexpl(cabsl(w) * (1 + cabsl(clogl(z))), DIGITS - 53);
    return slack < 0x1p20 && z != 0 && cabsl(w) < 0x1p30 ? slack : INFINITY;
}

// On a branch cut, the signs of the zeros that arise on the way choose the side.
static real slack_of_atan2(wide y, wide x) {
    wide square = x * x + y * y, angle = exact_atan2(y, x);
    int on_cut = fabsl(cimagl(square)) <= -0x1p-40 * creall(square);
    return on_cut || fabsl(creall(angle)) > acosl(-1) - 0x1p-40 ? INFINITY : 1;
}

// As in C, a product is only right if those of the parts are in range.
static real slack_of_product(wide z, wide w) {
    return LIMIT > 16 && cabsl(z) * cabsl(w) >= ldexpl(1, LIMIT - 1) ? INFINITY : 1;
}

// What an op should give for `z` and `w`, and by what factor its error may exceed its bound there.
typedef struct { wide exact; real slack; } Wanted;

static void sweep(const char *name, Ours *ours, int each, Wanted wanted(wide, wide)) {
    double worst = 0, got[2];
    char where[128] = "";
    for (int sample = 0; sample < SAMPLES; sample++) {
        double a = part(), b = part(), c = part(), d = part();
        if (!strcmp(name, "powi")) c = (lrand48() % 8193 - 4096) >> lrand48() % 12, d = 0;
        Wanted want = wanted(CMPLXL(a, b), CMPLXL(c, d));
        int is_number = !isnan(creall(want.exact)) && !isnan(cimagl(want.exact));
        if (isinf(want.slack) || !is_number || (!each && isinf(cabsl(want.exact)))) continue;
        ours(a, b, c, d, got);
        real off = error(got, want.exact, each) / want.slack;
        if (off > worst) {
            worst = off;
            snprintf(where, sizeof where, "at %.17g %.17g, %.17g %.17g", a, b, c, d);
        }
    }
    printf("%s %.2f %s\n", name, worst, where);
}

#define OPS(OP) \
    OP(abs, 1, cabsl(z), 1) \
    OP(angle, 1, cargl(z), 1) \
    OP(mul, 0, z * w, slack_of_product(z, w)) \
    OP(div, 0, z / w, 1) \
    OP(sign, 1, z / cabsl(z), 1) \
    OP(sqrt, 1, csqrtl(z), 1) \
    OP(rsqrt, 0, 1 / csqrtl(z), 1) \
    OP(exp, 1, cexpl(z), 1) \
    OP(expm1, 0, exact_expm1(z), 1) \
    OP(log, 0, clogl(z), 1) \
    OP(log1p, 0, exact_log1p(z), 1) \
    OP(sin, 1, csinl(z), 1) \
    OP(cos, 1, ccosl(z), 1) \
    OP(tan, 0, ctanl(z), 1) \
    OP(tanh, 0, ctanhl(z), 1) \
    OP(atan2, 0, exact_atan2(z, w), slack_of_atan2(z, w)) \
    OP(pow, 0, cpowl(z, w), slack_of_power(z, w)) \
    OP(powi, 0, cpowl(z, w), slack_of_power(z, w))

#define DECLARE(name, each, exact, slack) \
    Ours ours_##name; \
    static Wanted wanted_##name(wide z, wide w) { return (Wanted){exact, slack}; }
#define SWEEP(name, each, exact, slack) sweep(#name, ours_##name, each, wanted_##name);

OPS(DECLARE)

int main(void) { OPS(SWEEP) }
