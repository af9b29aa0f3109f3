"""The kernels that NumPy has a routine for."""

import numpy as np


def argmax(x, places):
    return lambda: x.argmax(1, out=places)


def embedding(table, ids, out):
    # The default mode copies the result twice.
    return lambda: table.take(ids, 0, out, "clip")


VERSION = np.__version__
KERNELS = {it.__name__: it for it in (argmax, embedding)}
