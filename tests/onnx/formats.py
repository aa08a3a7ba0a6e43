"""ONNX's element types, and its op types that convert between them."""

import math

import numpy as np

from workloads import (SUB_BYTE, Quantized, apply, constant, copy, empty, full, gather, opaque,
                       reduce, reshape, run, type_of)

# By their numbers in TensorProto.
TYPES = {1: "float32", 2: "uint8", 3: "int8", 4: "uint16", 5: "int16", 6: "int32", 7: "int64",
         9: "boolean", 10: "float16", 11: "float64", 12: "uint32", 13: "uint64", 16: "bfloat16",
         17: "float8_e4m3", 19: "float8_e5m2", 21: "uint4", 22: "int4", 24: "float8_e8m0",
         25: "uint2", 26: "int2"}
FLOAT4 = 23
FLOAT4_VALUES = [sign * x for sign in (1, -1.0) for x in (0, 0.5, 1, 1.5, 2, 3, 4, 6)]


class Absent(Exception):
    """The case needs what lanewise does not have."""


def type_named(number):
    if number not in TYPES:
        raise Absent("an element type")
    return TYPES[number]


def levels(name):
    """Of a type of 4 or 2 bits: how many values it has, and the lowest."""
    count = 2 ** int(name[-1])
    return count, 0 if name[0] == "u" else -count // 2


def place_values(name):
    return constant([2**bit for bit in range(0, 8, int(name[-1]))], "uint8")


def unpacked(data, shape, name):
    count, lowest = levels(name)
    codes = apply("floor_div, sub, mod, add", data[:, None], place_values(name), lowest, count,
                  lowest, to=name)
    return reshape(reshape(codes, [-1])[:math.prod(shape)], shape)


def packed(x):
    values = place_values(type_of(x))
    codes = full([math.ceil(x.size / values.size), values.size], 0, "uint8")
    apply("mod", reshape(x, [-1]), levels(type_of(x))[0], out=reshape(codes, [-1])[:x.size])
    return reduce("mul, reduce_sum", codes, values, axes=[1], keep=False)


def from_float4(data, shape):
    codes = reshape(unpacked(data, shape, "uint4"), [-1])
    return reshape(gather(constant(FLOAT4_VALUES, "float32"), codes, 0), shape)


def cast(x, to, saturate=1, round_mode="up"):
    if not saturate:
        raise Absent("a float8 that overflows to NaN or infinity")
    if to in SUB_BYTE:  # it wraps
        count, lowest = levels(to)
        return apply("sub, mod, add", copy(x, "int32"), lowest, count, lowest, to=to)
    return copy(x, to)


def in_blocks(x, axis, size):
    """That axis as two, of which the second has the size."""
    return reshape(x, [*x.shape[:axis], -1, size, *x.shape[axis + 1:]])


def dequantize(x, scale, zero=None, axis=1, block_size=0):
    zero = full(scale.shape, 0, type_of(x)) if zero is None else zero
    if block_size:
        return reshape(apply("sub, mul", in_blocks(x, axis, block_size), in_blocks(zero, axis, 1),
                             in_blocks(scale, axis, 1), to=type_of(scale)), x.shape)
    if "float" in type_of(x):
        return apply("sub, mul", x, zero, scale, to=type_of(scale))
    return run("", [Quantized(x, scale, zero, axis)], empty(x.shape, type_of(scale)))


def quantize(x, scale, zero=None, axis=1, block_size=0, output_dtype=2):
    zero = full(scale.shape, 0, type_named(output_dtype)) if zero is None else zero
    name = type_of(zero)
    if block_size:
        return reshape(apply("div, round, add", in_blocks(x, axis, block_size),
                             in_blocks(scale, axis, 1), in_blocks(zero, axis, 1), to=name), x.shape)
    if "float" in name:
        return apply("div, add", x, scale, zero, to=name)
    out = run("", [x], Quantized(empty(x.shape, name), scale, zero, axis)).x
    if name in SUB_BYTE:
        count, lowest = levels(name)
        return apply(f"clamp {lowest} {lowest + count - 1}", out)
    return out


def quantize_dynamically(x):
    low, high = (reduce(steps, x, axes=range(x.ndim), keep=False)
                 for steps in ("clamp -inf 0, reduce_minimum", "relu, reduce_maximum"))
    scale = apply("sub, div", high, low, 255)
    zero = apply("neg, div, round", low, scale, to="uint8")
    return quantize(x, scale, zero), scale, zero


OPERATORS = {
    "Cast": lambda x, to, **attributes: cast(x, type_named(to), **attributes),
    "CastLike": lambda x, like, **attributes: cast(x, type_of(like), **attributes),
    "BitCast": lambda x, to: copy(np.asarray(x).view(opaque(type_named(to)))),
    "DequantizeLinear": dequantize,
    "QuantizeLinear": quantize,
    "DynamicQuantizeLinear": quantize_dynamically,
}
