"""The kernels in Numba, with fastmath, no bounds checks and the loop order that suits it."""

import numba
import numba.extending
import numpy as np

VERSION = numba.__version__
jit = numba.njit(fastmath=True, error_model="numpy", cache=True)
f32 = np.float32


@jit
def saxpy(a, x, y):
    scale = a[()]
    for i in range(x.size):
        y[i] += scale * x[i]


@jit
def inner(x, y):
    total = f32(0)
    for i in range(x.size):
        total += x[i] * y[i]
    return total


@jit
def dot(x, y, out):
    out[()] = inner(x, y)


@jit
def matmul_few_rows(a, b, c):
    for k in range(a.shape[1]):
        for i in range(a.shape[0]):
            x = a[i, k]
            for j in range(b.shape[1]):
                c[i, j] += x * b[k, j]


@jit
def matmul(a, b, c):
    if a.shape[0] <= 8:
        matmul_few_rows(a, b, c)
        return
    for i in range(a.shape[0]):
        for k in range(a.shape[1]):
            x = a[i, k]
            for j in range(b.shape[1]):
                c[i, j] += x * b[k, j]


matmul_f64 = matmul_loops = matmul_static = matmul_i8 = matmul


@jit
def matvec(a, x, y):
    for i in range(y.size):
        y[i] += inner(a[i], x)


@jit
def transpose(a, out):
    rows, columns = a.shape
    for top in range(0, rows, 16):
        for j in range(columns):
            for i in range(top, min(top + 16, rows)):
                out[j, i] = a[i, j]


@jit
def softmax(x, out):
    for i in range(x.shape[0]):
        largest, total = x[i, 0], f32(0)
        for j in range(x.shape[1]):
            largest = max(largest, x[i, j])
        for j in range(x.shape[1]):
            out[i, j] = np.exp(x[i, j] - largest)
            total += out[i, j]
        for j in range(x.shape[1]):
            out[i, j] /= total


@jit
def layernorm(x, gamma, beta, out):
    rows, columns = x.shape
    for i in range(rows):
        total, squares = f32(0), f32(0)
        for j in range(columns):
            total += x[i, j]
        mean = total / f32(columns)
        for j in range(columns):
            squares += (x[i, j] - mean) * (x[i, j] - mean)
        scale = f32(1) / np.sqrt(squares / f32(columns) + f32(1e-5))
        for j in range(columns):
            out[i, j] = (x[i, j] - mean) * scale * gamma[j] + beta[j]


@jit
def gelu(x, out):
    for i in range(x.size):
        v = x[i]
        out[i] = f32(0.5) * v * (f32(1) + np.tanh(f32(0.7978845608) * (v + f32(0.044715) * v * v * v)))


@jit
def fused_chain(a, b, c, out):
    for i in range(a.size):
        out[i] = max(a[i] * b[i] + c[i], f32(0))


@jit
def conv2d(image, weights, out):
    for n, y, x in np.ndindex(out.shape[:3]):
        for p, q, c in np.ndindex(weights.shape[:3]):
            value = image[n, y + p, x + q, c]
            for f in range(out.shape[3]):
                out[n, y, x, f] += value * weights[p, q, c, f]


@jit
def jacobi2d(a, out):
    for i in range(a.shape[0] - 2):
        up, row, down, target = a[i], a[i + 1], a[i + 2], out[i + 1]
        for j in range(a.shape[1] - 2):
            target[j + 1] = (row[j + 1] + row[j] + row[j + 2] + up[j + 1] + down[j + 1]) * f32(0.2)


@jit
def blur(signed, out):
    image = signed.view(np.uint8)
    for y in range(image.shape[0] - 2):
        for x in range(image.shape[1] - 2):
            total = np.uint16(0)
            for p in range(3):
                for q in range(3):
                    total = np.uint16(total + image[y + p, x + q])
            out[y + 1, x + 1] = total // np.uint16(9)


@jit
def histogram(data, bins):
    for i in range(data.size):
        bins[np.uint8(data[i])] += 1


@jit
def spmv(row_start, columns, values, x, y):
    for i in range(y.size):
        total = f32(0)
        for k in range(np.uint64(row_start[i]), np.uint64(row_start[i + 1])):
            total += values[k] * x[np.uint32(columns[k])]
        y[i] = total


@jit
def mandelbrot(max_iter, out):
    (height, width), limit = out.shape, max_iter[()]
    for y in range(height):
        ci = f32(-1.5) + f32(y) * (f32(3) / f32(height))
        for x in range(width):
            cr = f32(-2) + f32(x) * (f32(3) / f32(width))
            zr, zi, n = f32(0), f32(0), 0
            while zr * zr + zi * zi <= f32(4) and n < limit:
                zr, zi, n = zr * zr - zi * zi + cr, f32(2) * zr * zi + ci, n + 1
            out[y, x] = n


@jit
def sum_squares(x, out):
    out[()] = inner(x, x)


@jit
def pairwise_l2(x, y, out):
    for i in range(x.shape[0]):
        for j in range(y.shape[0]):
            total = f32(0)
            for k in range(x.shape[1]):
                total += (x[i, k] - y[j, k]) ** 2
            out[i, j] = total


@jit
def nbody(bodies, out):
    x, y, z, mass = bodies[:, 0].copy(), bodies[:, 1].copy(), bodies[:, 2].copy(), bodies[:, 3].copy()
    for i in range(x.size):
        ax = ay = az = f32(0)
        for j in range(x.size):
            dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
            inverse = f32(1) / np.sqrt(f32(0.01) + dx * dx + dy * dy + dz * dz)
            pull = mass[j] * inverse * inverse * inverse
            ax, ay, az = ax + pull * dx, ay + pull * dy, az + pull * dz
        out[i, 0], out[i, 1], out[i, 2] = ax, ay, az


@jit
def jacobi_steps(steps, start, a):
    b = start.copy()
    for i in range(a.shape[0]):
        for j in range(a.shape[1]):
            a[i, j] = start[i, j]
    for _ in range(steps[()]):
        jacobi2d(a, b)
        jacobi2d(b, a)


KERNELS = {name: it for name, it in globals().items() if numba.extending.is_jitted(it)}


def prepare(kernel, inputs, output):
    # The loop is compiled too, so that Python's own time does not count.
    @numba.njit
    def loop(calls, arrays):
        for _ in range(calls):
            kernel(*arrays)

    def repeat(calls):
        loop(calls, (*inputs, output))
        return output

    return repeat
