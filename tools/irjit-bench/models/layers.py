"""Layers that write themselves twice: as StableHLO ops for irjit, and as one node for ONNX Runtime.

The layouts are PyTorch's: images are NCHW, and a linear layer has a row of weights for each output.
"""

import math
from typing import NamedTuple

import numpy as np
from onnx import TensorProto, helper, numpy_helper

EPSILON = 1e-5


class Tensor(NamedTuple):
    name: str
    shape: tuple

    @property
    def type(self):
        return f"tensor<{''.join(f'{size}x' for size in self.shape)}f32>"


class Model:
    """A model of one input, with seeded random weights. Each layer takes tensors and gives one."""

    def __init__(self, input_shape, architecture):
        self.random = np.random.default_rng(1)
        self.weights, self.ops, self.nodes, self.shapes = {}, [], [], []
        self.input = Tensor("input", input_shape)
        self.sample = self.random.standard_normal(input_shape, np.float32)
        self.output = architecture(self, self.input)

    def stablehlo(self):
        """The weights are arguments, named by their keys."""
        args = [self.input, *(Tensor(name, array.shape) for name, array in self.weights.items())]
        params = ", ".join(f"%{it.name}: {it.type}" for it in args)
        body = "\n  ".join([*self.ops, f"return %{self.output.name} : {self.output.type}"])
        return f"func.func @main({params}) -> {self.output.type} {{\n  {body}\n}}\n"

    def onnx(self):
        """The weights are constants."""
        ends = self.input, self.output
        ports = ([helper.make_tensor_value_info(it.name, TensorProto.FLOAT, it.shape)] for it in ends)
        constants = [numpy_helper.from_array(array, name) for name, array in self.weights.items()]
        graph = helper.make_graph(self.nodes, "model", *ports, constants + self.shapes)
        return helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 20)])

    def weight(self, *shape, mean=0.0):
        """Random values, small enough that the activations keep their size from layer to layer."""
        bound = math.sqrt(3 / math.prod(shape[1:])) if len(shape) > 1 else 0.1
        name = f"w{len(self.weights)}"
        self.weights[name] = self.random.uniform(mean - bound, mean + bound, shape).astype(np.float32)
        return Tensor(name, shape)

    # StableHLO alone.

    def define(self, shape, text):
        result = Tensor(f"v{len(self.ops)}", tuple(shape))
        self.ops.append(f"%{result.name} = {text} {result.type}")
        return result

    def op(self, shape, form, *operands):
        """In the form, `$0` is the first operand."""
        for at, operand in enumerate(operands):
            form = form.replace(f"${at}", f"%{operand.name}")
        return self.define(shape, f"stablehlo.{form} : ({', '.join(it.type for it in operands)}) ->")

    def splat(self, value, shape=()):
        return self.define(shape, f"stablehlo.constant dense<0x{np.float32(value).view(np.uint32):08X}> :")

    def map(self, name, x, y=None):
        """An elementwise op. Its second operand may be a number."""
        if y is None:
            return self.op(x.shape, f"{name} $0", x)
        return self.op(x.shape, f"{name} $0, $1", x, y if isinstance(y, Tensor) else self.splat(y, x.shape))

    def spread(self, x, like, axes):
        return self.op(like.shape, f"broadcast_in_dim $0, dims = {list(axes)}", x)

    def reduce(self, name, start, x):
        """Reduces the last axis."""
        form = f"reduce($0 init: $1) applies stablehlo.{name} across dimensions = [{len(x.shape) - 1}]"
        return self.op(x.shape[:-1], form, x, self.splat(start))

    def with_rows(self, name, x, per_row):
        return self.map(name, x, self.spread(per_row, x, range(len(per_row.shape))))

    def with_channels(self, name, x, per_channel):
        return self.map(name, x, self.spread(per_channel, x, [1]))

    def row_mean(self, x):
        return self.map("divide", self.reduce("add", 0, x), x.shape[-1])

    def inverse_deviation(self, variance):
        return self.map("rsqrt", self.map("add", variance, EPSILON))

    # Layers.

    def node(self, result, name, *inputs, **attributes):
        """Adds the ONNX node that computes the same as the ops up to `result`."""
        self.nodes.append(helper.make_node(name, [it.name for it in inputs], [result.name], **attributes))
        return result

    def add(self, x, y):
        return self.node(self.map("add", x, y), "Add", x, y)

    def scale(self, x, factor):
        constant = self.splat(factor)
        self.node(constant, "Constant", value_float=factor)
        return self.node(self.map("multiply", x, self.spread(constant, x, [])), "Mul", x, constant)

    def relu(self, x):
        return self.node(self.map("maximum", x, 0), "Relu", x)

    def gelu(self, x):
        erf = self.define(x.shape, f"chlo.erf %{self.map('multiply', x, math.sqrt(0.5)).name} : {x.type} ->")
        return self.node(self.map("multiply", self.map("multiply", x, 0.5), self.map("add", erf, 1)), "Gelu", x)

    def reshape(self, x, *shape):
        sizes = Tensor(f"shape{len(self.shapes)}", (len(shape),))
        self.shapes.append(numpy_helper.from_array(np.array(shape, np.int64), sizes.name))
        return self.node(self.op(shape, "reshape $0", x), "Reshape", x, sizes)

    def transpose(self, x, *axes):
        result = self.op([x.shape[axis] for axis in axes], f"transpose $0, dims = {list(axes)}", x)
        return self.node(result, "Transpose", x, perm=axes)

    def linear(self, x, outputs):
        weights, bias = self.weight(outputs, x.shape[1]), self.weight(outputs)
        product = self.op([x.shape[0], outputs], "dot_general $0, $1, contracting_dims = [1] x [1]", x, weights)
        return self.node(self.with_channels("add", product, bias), "Gemm", x, weights, bias, transB=1)

    def batch_matmul(self, a, b):
        form = "dot_general $0, $1, batching_dims = [0] x [0], contracting_dims = [2] x [1]"
        return self.node(self.op([*a.shape[:2], b.shape[2]], form, a, b), "MatMul", a, b)

    def softmax(self, x):
        exps = self.map("exponential", self.with_rows("subtract", x, self.reduce("maximum", -math.inf, x)))
        return self.node(self.with_rows("divide", exps, self.reduce("add", 0, exps)), "Softmax", x)

    def layer_norm(self, x):
        gamma, beta = self.weight(x.shape[1], mean=1), self.weight(x.shape[1])
        centred = self.with_rows("subtract", x, self.row_mean(x))
        variance = self.row_mean(self.map("multiply", centred, centred))
        normal = self.with_rows("multiply", centred, self.inverse_deviation(variance))
        result = self.with_channels("add", self.with_channels("multiply", normal, gamma), beta)
        return self.node(result, "LayerNormalization", x, gamma, beta, epsilon=EPSILON)

    def batch_norm(self, x):
        gamma, beta, mean, variance = (self.weight(x.shape[1], mean=it) for it in (1, 0, 0, 1))
        centred = self.with_channels("subtract", x, mean)
        normal = self.with_channels("multiply", centred, self.inverse_deviation(variance))
        result = self.with_channels("add", self.with_channels("multiply", normal, gamma), beta)
        return self.node(result, "BatchNormalization", x, gamma, beta, mean, variance, epsilon=EPSILON)

    def conv(self, x, filters, side, stride=1, groups=1):
        """It pads by half of its side."""
        weights, pad = self.weight(filters, x.shape[1] // groups, side, side), side // 2
        shape = [x.shape[0], filters, *(math.ceil(size / stride) for size in x.shape[2:])]
        form = (
            "convolution($0, $1) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1], "
            f"window = {{stride = {[stride] * 2}, pad = {[[pad, pad]] * 2}}} "
            f"{{batch_group_count = 1 : i64, feature_group_count = {groups} : i64}}"
        )
        result = self.op(shape, form, x, weights)
        return self.node(result, "Conv", x, weights, strides=[stride] * 2, pads=[pad] * 4, group=groups)

    def global_mean(self, x):
        """The mean of each channel of an image, in a matrix."""
        batch, channels, height, width = x.shape
        means = self.row_mean(self.op([batch, channels, height * width], "reshape $0", x))
        pooled = self.node(self.op([batch, channels, 1, 1], "reshape $0", means), "GlobalAveragePool", x)
        return self.reshape(pooled, batch, channels)
