"""The kernels as ONNX Runtime graphs: one thread, every optimisation, and memory bound once.

Its products overwrite their output instead of adding to it. Its convolutions have the layout that
it prefers, and they and `matvec_q4` have constant weights, which it packs ahead. All of that favours it.
"""

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

VERSION = onnxruntime.__version__
CONTRIB = "com.microsoft"
node = helper.make_node


def describe(name, array):
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)


def bind(nodes, inputs, output, result, **constants):
    """A call of a graph from `a`, `b` and `c` to `out`. It returns `result`, which is a view of the output."""
    named = list(zip("abc", inputs))
    ports = [describe(*each) for each in named], [describe("out", output)]
    constants = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid(CONTRIB, 1)]
    model = helper.make_model(helper.make_graph(nodes, "kernel", *ports, constants), ir_version=9, opset_imports=opsets)

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    binding = session.io_binding()
    for port, array in named:
        binding.bind_cpu_input(port, array)
    binding.bind_output("out", "cpu", 0, output.dtype, output.shape, output.ctypes.data)

    def call(_bound=named):
        session.run_with_iobinding(binding)
        return result

    return call


def graph(*nodes):
    """A kernel that takes the arrays as they are."""
    return lambda *arrays: bind(nodes, arrays[:-1], arrays[-1], arrays[-1])


def op(name, inputs, **attributes):
    return graph(node(name, list(inputs), ["out"], **attributes))


def matvec(a, x, y):
    return bind([node("Gemm", ["b", "a"], ["out"], transB=1)], [a, x[None]], y[None], y)


def matvec_q4(packed, scales, x, y):
    nibbles = np.concatenate([packed & 15, packed >> 4], 2)
    weights = nibbles[..., 0::2] | nibbles[..., 1::2] << 4
    # Accuracy level 1 keeps x in f32, as the kernel does.
    attributes = dict(K=x.size, N=y.size, bits=4, block_size=32, accuracy_level=1)
    product = node("MatMulNBits", ["a", "weights", "scales"], ["out"], domain=CONTRIB, **attributes)
    return bind([product], [x.reshape(1, -1)], y[None], y, weights=weights, scales=scales.ravel())


def conv2d(image, weights, out):
    image, out = (it.transpose(0, 3, 1, 2).copy() for it in (image, out))
    convolution = node("Conv", ["a", "weights"], ["out"])
    return bind([convolution], [image], out, out.transpose(0, 2, 3, 1), weights=weights.transpose(3, 2, 0, 1).copy())


def conv_stem(image, weights, out):
    return bind([node("Conv", ["a", "weights"], ["out"], strides=[2, 2])], [image], out, out, weights=weights)


KERNELS = {
    **dict.fromkeys(["matmul", "matmul_f64", "matmul_loops", "matmul_static"], op("MatMul", "ab")),
    **dict.fromkeys(["matmul_i8", "matmul_u8i8"], op("MatMulInteger", "ab")),
    **dict.fromkeys(["transpose", "transpose_u8"], op("Transpose", "a")),
    **{it.__name__: it for it in (matvec, matvec_q4, conv2d, conv_stem)},
    "attention": op("MultiHeadAttention", "abc", domain=CONTRIB, num_heads=1, scale=0.125),
    "max_pool_nchw": op("MaxPool", "a", kernel_shape=[3, 3], strides=[2, 2]),
    "softmax": op("Softmax", "a"),
    "layernorm": op("LayerNormalization", "abc", epsilon=1e-5),
    "argmax": op("ArgMax", "a", axis=1, keepdims=0),
    "embedding": op("Gather", "ab"),
    "gelu": op("Gelu", "a", approximate="tanh"),
    "fused_chain": graph(
        node("Mul", ["a", "b"], ["product"]),
        node("Add", ["product", "c"], ["sum"]),
        node("Relu", ["sum"], ["out"]),
    ),
}
