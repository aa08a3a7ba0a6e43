"""lanewise's workloads as Python functions, through bridge.cpp.

A tensor is a NumPy array of opaque elements, whose one field has the name of their type. NumPy can
slice, permute and broadcast such an array, but cannot compute on it: workloads make every value.
"""

import ctypes
import math
import os

import numpy as np

# Those of 4 and 2 bits are unpacked, one to a byte of the type beside them.
SUB_BYTE = {"int4": "int8", "uint4": "uint8", "int2": "int8", "uint2": "uint8"}
SIZES = {"boolean": 1, "bfloat16": 2, "float8_e4m3": 1, "float8_e5m2": 1, "float8_e8m0": 1,
         **dict.fromkeys(SUB_BYTE, 1)}


class Tensor(ctypes.Structure):
    _fields_ = [
        ("type", ctypes.c_char_p),
        *((name, ctypes.c_void_p) for name in "bytes shape strides scales zero_points".split()),
        *((name, ctypes.c_size_t) for name in "size offset rank channels axis".split()),
    ]


bridge = ctypes.CDLL(os.path.abspath(os.environ["LANEWISE_BRIDGE"]))
bridge.run_workload.restype = ctypes.c_char_p


def opaque(name):
    return np.dtype([(name, f"V{SIZES.get(name) or np.dtype(name).itemsize}")])


def type_of(x):
    return x.dtype.names[0]


def empty(shape, name):
    """Filled with a pattern, so that an element that is never written cannot pass for a zero."""
    size = opaque(name).itemsize
    return np.full(math.prod(shape) * size, 0xA5, np.uint8).view(opaque(name)).reshape(shape)


def constant(numbers, name):
    return np.array(numbers, name).view(opaque(name))


def read(x):
    """The numbers of an input that gives a shape, axes or an op's parameter."""
    name = "int64" if "int" in type_of(x) else "float64"
    return copy(x, name).view(name).tolist()


class Quantized:
    """A tensor with ONNX's scales and zero points: one, or one for each index of an axis."""

    def __init__(self, x, scales, zero_points, axis):
        self.x, self.axis = x, axis % max(x.ndim, 1)
        self.scales, self.zero_points = copy(scales, "float32"), copy(zero_points, "int32")


def describe(given):
    x = given.x if isinstance(given, Quantized) else given
    shape, strides = np.int64(x.shape), np.int64(x.strides) // x.itemsize
    reach = (shape - 1) * strides * (x.size != 0)
    before, after = -int(reach[reach < 0].sum()), int(reach[reach > 0].sum())
    tensor = Tensor(
        type=SUB_BYTE.get(type_of(x), type_of(x)).encode(), rank=x.ndim, shape=shape.ctypes.data,
        strides=strides.ctypes.data, bytes=x.ctypes.data - before * x.itemsize, offset=before,
        size=(before + after + (x.size != 0)) * x.itemsize)
    if x is not given:
        tensor.scales, tensor.zero_points = given.scales.ctypes.data, given.zero_points.ctypes.data
        tensor.channels, tensor.axis = given.scales.size, given.axis
    return tensor, shape, strides  # the tensor points to the other two


def run(steps, inputs, *outputs):
    """One workload. Steps are names with their numbers, such as "sub, affine 2 0, softmax -1"."""
    described = [describe(x) for x in (*inputs, *outputs)]
    tensors = (Tensor * len(described))(*(tensor for tensor, *_ in described))
    message = bridge.run_workload(steps.encode(), tensors, len(inputs), len(outputs)).decode()
    if message != "ok":
        raise RuntimeError(f"{steps}: {message}")
    return outputs[0]


def operands(inputs, beside):
    """Python's numbers become tensors that leave the arithmetic on that type as it is."""
    def tensor(number):
        if isinstance(number, int) and "float" not in beside:
            return constant(number, "int64")
        return constant(number, "float64" if beside == "float64" else "float32")
    return [x if isinstance(x, np.ndarray) else tensor(x) for x in inputs]


def apply(steps, *inputs, to=None, out=None):
    """The result has the first input's type, unless it goes `to` another or into `out`."""
    inputs = operands(inputs, type_of(inputs[0]))
    if out is None:
        out = empty(np.broadcast_shapes(*(x.shape for x in inputs)), to or type_of(inputs[0]))
    return run(steps, [np.broadcast_to(inputs[0], out.shape), *inputs[1:]], out)


def copy(x, to=None, out=None):
    return apply("", x, to=to, out=out)


def full(shape, value, name):
    return copy(*operands([value], name), out=empty(shape, name))


def reshape(x, shape):
    """A view, or else one of a dense copy. NumPy's own reshape would do that copy itself."""
    view = x.view()
    try:
        view.shape = shape
    except AttributeError:
        return copy(x).reshape(shape)
    return view


def reduce(steps, *inputs, axes, keep=True, to=None):
    inputs = operands(inputs, type_of(inputs[0]))
    shape = np.broadcast_shapes(*(x.shape for x in inputs))
    axes = tuple(axis % len(shape) for axis in axes)
    out = empty([1 if i in axes else n for i, n in enumerate(shape)], to or type_of(inputs[0]))
    run(steps, inputs, out)
    return out if keep else out.squeeze(axes)


def where(mask, a, b, to=None):
    name = to or type_of(a if isinstance(a, np.ndarray) else b)
    inputs = [mask, *operands([a, b], name)]
    return run("where", inputs, empty(np.broadcast_shapes(*(x.shape for x in inputs)), name))


def compare(steps, *inputs):
    return apply(steps, *inputs, to="boolean")


def gather(x, indices, axis):
    shape = [i if a == axis % x.ndim or n == 1 else n
             for a, (n, i) in enumerate(zip(x.shape, indices.shape))]
    return run(f"gather {axis}", [x, indices], empty(shape, type_of(x)))


def scatter(x, indices, into, axis):
    return run(f"scatter {axis}", [x, indices], copy(into))


def along(x, axis, rank):
    """A tensor of one axis, as that axis of so many."""
    return reshape(x, [x.size if a == axis % rank else 1 for a in range(rank)])


def count(n, name="int64"):
    """0 to n - 1."""
    ones = np.broadcast_to(constant(1, "int8"), [n])
    return apply("sub", run("cumsum", [ones], empty([n], "int64")), 1, to=name)
