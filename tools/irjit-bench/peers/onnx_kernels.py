"""The kernels as ONNX Runtime graphs: one thread, every optimisation, and memory bound once.

Its products overwrite their output instead of adding to it, and its convolution has constant
weights and the layout that it prefers. All of that favours it.
"""

import onnxruntime
from onnx import helper, numpy_helper

VERSION = onnxruntime.__version__
node = helper.make_node

MATMUL = [node("MatMul", ["a", "b"], ["out"])]
KERNELS = {
    "matmul": MATMUL,
    "matmul_f64": MATMUL,
    "matmul_loops": MATMUL,
    "matmul_static": MATMUL,
    "matvec": [node("Gemm", ["b", "a"], ["out"], transB=1)],
    "matmul_i8": [node("MatMulInteger", ["a", "b"], ["out"])],
    "transpose": [node("Transpose", ["a"], ["out"])],
    "softmax": [node("Softmax", ["a"], ["out"])],
    "layernorm": [node("LayerNormalization", ["a", "b", "c"], ["out"], epsilon=1e-5)],
    "gelu": [node("Gelu", ["a"], ["out"], approximate="tanh")],
    "fused_chain": [
        node("Mul", ["a", "b"], ["product"]),
        node("Add", ["product", "c"], ["sum"]),
        node("Relu", ["sum"], ["out"]),
    ],
    "conv2d": [node("Conv", ["a", "weights"], ["out"])],
}


def describe(name, array):
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)


def prepare(name, inputs, output):
    """A function that makes some calls, and the array that they leave the result in."""
    constants, result = [], output
    if name == "conv2d":
        image, weights = inputs
        constants = [numpy_helper.from_array(weights.transpose(3, 2, 0, 1).copy(), "weights")]
        inputs = [image.transpose(0, 3, 1, 2).copy()]
        output = output.transpose(0, 3, 1, 2).copy()
        result = output.transpose(0, 2, 3, 1)
    if name == "matvec":
        inputs, output = [inputs[0], inputs[1][None]], output[None]
    named = list(zip("abc", inputs))
    ports = [describe(*each) for each in named], [describe("out", output)]
    graph = helper.make_graph(KERNELS[name], name, *ports, constants)
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 20)])

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    binding = session.io_binding()
    for port, array in named:
        binding.bind_cpu_input(port, array)
    binding.bind_output("out", "cpu", 0, output.dtype, output.shape, output.ctypes.data)

    def repeat(calls, _bound=named):
        for _ in range(calls):
            session.run_with_iobinding(binding)

    return repeat, result
