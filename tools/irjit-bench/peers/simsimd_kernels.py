"""The kernels that SimSIMD has a routine for."""

import numpy as np
import simsimd


def cosine_f16(rows, query, out):
    def call():
        simsimd.cosine(rows, query, out=out)
        return np.subtract(1, out, out)

    return call


def hamming(codes, query, out):
    distances = np.empty(out.shape, np.float32)

    def call():
        simsimd.hamming(codes, query, "bin8", out=distances)
        return distances

    return call


VERSION = simsimd.__version__
KERNELS = {it.__name__: it for it in (cosine_f16, hamming)}
