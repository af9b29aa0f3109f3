"""The kernels as Halide pipelines of dynamic shape, each with an explicit schedule."""

import importlib.metadata

import halide as hl
import numpy as np

TARGET = hl.get_host_target()
LANES = TARGET.natural_vector_size(hl.Float(32))
x, y, z, xi, yi, yo = map(hl.Var, "x y z xi yi yo".split())
f32 = hl.f32


def pipeline(define):
    """`define` takes a parameter for each input, and gives the Func that fills the output."""

    def kernel(*arrays):
        buffers = [hl.Buffer(array) for array in arrays]
        params = [hl.ImageParam(buffer.type(), buffer.dimensions()) for buffer in buffers[:-1]]
        compiled = define(*params).compile_to_callable(params, TARGET)

        def call():
            compiled(*buffers)
            return arrays[-1]

        return call

    return kernel


@pipeline
def max_pool_planes(image):
    pool = hl.Func()
    pool[x, y, z] = hl.max(*(image[2 * x + j, 2 * y + i, z] for i, j in np.ndindex(3, 3)))
    return pool.vectorize(x, LANES)


def max_pool_nchw(image, out):
    return max_pool_planes(image[0], out[0])


@pipeline
def column_squares(values):
    sums, out, r = hl.Func(), hl.Func(), hl.RDom([(0, values.dim(1).extent())])
    sums[x] = f32(0)
    sums[x] += values[x, r.x] * values[x, r.x]
    out[x] = sums[x]
    out.bound(x, 0, 64).split(x, x, xi, 64).vectorize(xi)
    sums.compute_at(out, x).vectorize(x).update().reorder(x, r.x).vectorize(x)
    return out


def sum_squares(values, _out):
    call = column_squares(values.reshape(-1, 64), np.empty(64, np.float32))
    return lambda: call().sum()


@pipeline
def pairwise_l2(a, b):
    panel, sums, out, r = hl.Func(), hl.Func(), hl.Func(), hl.RDom([(0, a.dim(0).extent())])
    panel[x, z] = b[z, x]
    d = a[r.x, y] - panel[x, r.x]
    sums[x, y] = f32(0)
    sums[x, y] += d * d
    out[x, y] = sums[x, y]
    # The sums take half of the registers, of which AVX2 has only 16.
    width = 2 * LANES if LANES == 8 else 4 * LANES
    out.tile(x, y, xi, yi, width, 4).reorder(xi, yi, y, x).vectorize(xi).unroll(yi)
    panel.compute_at(out, x).vectorize(x, LANES)
    sums.compute_at(out, y).vectorize(x).unroll(y).update().reorder(x, y, r.x).vectorize(x).unroll(y)
    return out


@pipeline
def nbody(bodies):
    """Lanes run over the bodies that are pulled. The root is the CPU's estimate and one step of Newton's."""
    sums, own, out, r = hl.Func(), hl.Func(), hl.Func(), hl.RDom([(0, bodies.dim(1).extent())])
    own[y, x] = bodies[x, y]
    d = [bodies[axis, r.x] - own[y, axis] for axis in range(3)]
    square = f32(0.01) + d[0] * d[0] + d[1] * d[1] + d[2] * d[2]
    guess = hl.fast_inverse_sqrt(square)
    inverse = guess * (f32(1.5) - f32(0.5) * square * guess * guess)
    pull = bodies[3, r.x] * inverse * inverse * inverse
    sums[y] = (f32(0), f32(0), f32(0))
    sums[y] = tuple(sums[y][axis] + pull * d[axis] for axis in range(3))
    out[x, y] = hl.mux(x, [sums[y][axis] for axis in range(3)])
    out.bound(x, 0, 3).unroll(x).split(y, y, yi, 2 * LANES)
    own.compute_at(out, y).unroll(x)
    sums.compute_at(out, y).vectorize(y).update().reorder(y, r.x).vectorize(y)
    return out


@pipeline
def black_scholes(spot, strike, years):
    def normal(d):
        return f32(0.5) + f32(0.5) * hl.erf(d * f32(0.70710678))

    price, spread = hl.Func(), f32(0.3) * hl.sqrt(years[x])
    d1 = (hl.log(spot[x] / strike[x]) + f32(0.065) * years[x]) / spread
    price[x] = spot[x] * normal(d1) - strike[x] * hl.exp(f32(-0.02) * years[x]) * normal(d1 - spread)
    return price.vectorize(x, 2 * LANES)


@pipeline
def rgb_to_grey(rgb):
    rgb.dim(0).set_bounds(0, 3).dim(1).set_stride(3)
    out, (r, g, b) = hl.Func(), (hl.u32(rgb[channel, x, y]) for channel in range(3))
    out[x, y] = hl.u8((r * 9798 + g * 19235 + b * 3735 + 16384) >> 15)
    return out.vectorize(x, 4 * LANES)


@pipeline
def gaussian(image):
    def blur(p):
        return p[0] + p[4] + (p[1] + p[3]) * 4 + p[2] * 6

    across, out = hl.Func(), hl.Func()
    across[x, y] = blur([hl.u16(image[x + k, y]) for k in range(5)])
    out[x, y] = hl.u8((blur([across[x, y + k] for k in range(5)]) + 128) >> 8)
    out.vectorize(x, 4 * LANES).split(y, yo, yi, 120)
    across.store_at(out, yo).compute_at(out, yi).vectorize(x, 4 * LANES)
    return out


@pipeline
def harris(image):
    """The gradients slide down in buffers of a few rows."""

    def box(a, b):
        return sum((a[x + j, y + i] * b[x + j, y + i] for i, j in np.ndindex(3, 3)), f32(0))

    def smooth(d):
        return d[0] + d[2] + 2 * d[1]

    gx, gy, out = hl.Func(), hl.Func(), hl.Func()
    gx[x, y] = smooth([image[x + 2, y + k] - image[x, y + k] for k in range(3)])
    gy[x, y] = smooth([image[x + k, y + 2] - image[x + k, y] for k in range(3)])
    xx, yy, xy = box(gx, gx), box(gy, gy), box(gx, gy)
    out[x, y] = xx * yy - xy * xy - f32(0.04) * (xx + yy) * (xx + yy)
    out.vectorize(x, LANES).split(y, yo, yi, 120)
    for gradient in (gx, gy):
        gradient.store_at(out, yo).compute_at(out, yi).vectorize(x, LANES)
    gx.compute_with(gy, x)
    return out


@pipeline
def fir(signal, taps):
    sums, out, r = hl.Func(), hl.Func(), hl.RDom([(0, taps.dim(0).extent())])
    sums[x] = f32(0)
    sums[x] += signal[x + r.x] * taps[r.x]
    out[x] = sums[x]
    out.split(x, x, xi, 8 * LANES).vectorize(xi)
    sums.compute_at(out, x).vectorize(x).update().reorder(x, r.x).vectorize(x)
    return out


VERSION = importlib.metadata.version("halide")
NAMES = "max_pool_nchw sum_squares pairwise_l2 nbody black_scholes rgb_to_grey gaussian harris fir"
KERNELS = {name: globals()[name] for name in NAMES.split()}
