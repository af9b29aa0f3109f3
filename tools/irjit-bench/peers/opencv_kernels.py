"""The kernels that OpenCV has a routine for."""

import cv2
import numpy as np

cv2.setNumThreads(1)


def rgb_to_grey(rgb, grey):
    return lambda: cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY, grey)


def gaussian(image, _out):
    padded = np.empty_like(image)
    return lambda: cv2.GaussianBlur(image, (5, 5), 0, padded)[2:-2, 2:-2]


def transpose_u8(image, out):
    return lambda: cv2.transpose(image, out)


VERSION = cv2.__version__
KERNELS = {it.__name__: it for it in (rgb_to_grey, gaussian, transpose_u8)}
