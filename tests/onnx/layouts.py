"""ONNX's op types that only move elements: a view and then a copy, a gather or a scatter."""

import math

import numpy as np

from formats import Absent
from workloads import (along, apply, compare, constant, copy, count, empty, full, gather, read,
                       reduce, reshape, run, scatter, type_of, where)


def part(x, axis, start, stop, step=1):
    return x[(slice(None),) * (axis % x.ndim) + (slice(start, stop, step),)]


def viewed(view):
    """A workload reads the view, with whatever strides it has."""
    return lambda *inputs, **attributes: copy(view(*inputs, **attributes))


def sliced(x, starts, ends, axes=None, steps=None):
    axes = range(starts.size) if axes is None else read(axes)
    steps = [1] * starts.size if steps is None else read(steps)
    for bounds in zip(axes, read(starts), read(ends), steps):
        x = part(x, *bounds)
    return x


def reshaped(x, shape, allowzero=0):
    return reshape(x, [n if n or allowzero else x.shape[i] for i, n in enumerate(read(shape))])


def concat(*pieces, axis):
    shape = list(pieces[0].shape)
    shape[axis] = sum(piece.shape[axis] for piece in pieces)
    out, start = empty(shape, type_of(pieces[0])), 0
    for piece in pieces:
        copy(piece, out=part(out, axis, start, start := start + piece.shape[axis]))
    return out


def split(x, sizes=None, axis=0, num_outputs=None, *, outputs):
    sizes = [math.ceil(x.shape[axis] / outputs)] * outputs if sizes is None else read(sizes)
    return tuple(copy(part(x, axis, sum(sizes[:i]), sum(sizes[:i + 1]))) for i in range(outputs))


def tile(x, repeats):
    spread = np.broadcast_to(np.expand_dims(x, tuple(range(0, 2 * x.ndim, 2))),
                             [n for pair in zip(read(repeats), x.shape) for n in pair])
    return reshape(spread, [r * n for r, n in zip(read(repeats), x.shape)])


def depth_to_space(x, blocksize, mode="DCR"):
    (n, _, h, w), b = x.shape, blocksize
    blocks = (reshape(x, [n, b, b, -1, h, w]).transpose(0, 3, 4, 1, 5, 2) if mode == "DCR" else
              reshape(x, [n, -1, b, b, h, w]).transpose(0, 1, 4, 2, 5, 3))
    return reshape(blocks, [n, -1, h * b, w * b])


def space_to_depth(x, blocksize):
    (n, c, h, w), b = x.shape, blocksize
    blocks = reshape(x, [n, c, h // b, b, w // b, b]).transpose(0, 3, 5, 1, 2, 4)
    return reshape(blocks, [n, -1, h // b, w // b])


def padded(x, before, after, value=0):
    out = full([b + n + a for b, n, a in zip(before, x.shape, after)], value, type_of(x))
    copy(x, out=out[tuple(slice(b, b + n) for b, n in zip(before, x.shape))])
    return out


def pad(x, pads, value=0, axes=None, mode="constant"):
    before, after = np.zeros((2, x.ndim), int)
    axes = list(range(x.ndim)) if axes is None else read(axes)
    before[axes], after[axes] = np.reshape(read(pads), (2, -1))
    if mode == "constant":
        return padded(x, before, after, value)
    for axis, n in enumerate(x.shape):
        steps, *numbers = {
            "edge": [f"clamp 0 {n - 1}"],
            "wrap": ["mod", n],
            "reflect": ["add, mod, sub, abs", n - 1, max(2 * n - 2, 1), n - 1]}[mode]
        places = apply(f"sub, {steps}", count(before[axis] + n + after[axis]), int(before[axis]),
                       *numbers)
        x = take(x, places, axis)
    return x


def centre_crop_pad(x, shape, axes=None):
    before, after = [0] * x.ndim, [0] * x.ndim
    for axis, n in zip(axes or range(x.ndim), read(shape)):
        start = max(x.shape[axis] - n, 0) // 2
        x = part(x, axis, start, start + n)
        before[axis] = (n - x.shape[axis]) // 2
        after[axis] = n - x.shape[axis] - before[axis]
    return padded(x, before, after)


def take(x, indices, axis=0):
    axis %= x.ndim
    taken = gather(x, along(indices, axis, x.ndim), axis)
    return reshape(taken, [*x.shape[:axis], *indices.shape, *x.shape[axis + 1:]])


def flat_places(indices, extents):
    """From tuples of indices on the last axis to places in row-major order."""
    strides = [math.prod(extents[i + 1:]) for i in range(len(extents))]
    return reduce("mod, mul, reduce_sum", indices, constant(extents, "int64"),
                  constant(strides, "int64"), axes=[-1])


def gather_nd(x, indices, batch_dims=0):
    end, batches = batch_dims + indices.shape[-1], math.prod(x.shape[:batch_dims])
    places = reshape(flat_places(indices, x.shape[batch_dims:end]), [batches, -1, 1])
    rows = gather(reshape(x, [batches, -1, math.prod(x.shape[end:])]), places, 1)
    return reshape(rows, [*indices.shape[:-1], *x.shape[end:]])


def scatter_elements(x, indices, updates, axis=0, reduction="none"):
    if reduction != "none":
        raise Absent("a scatter that combines")
    return scatter(updates, indices, x, axis)


def scatter_nd(x, indices, updates, reduction="none"):
    extents = x.shape[:indices.shape[-1]]
    places = reshape(flat_places(indices, extents), [-1, 1])
    rows = reshape(x, [math.prod(extents), -1])
    return reshape(scatter_elements(rows, places, reshape(updates, [places.size, -1]), 0,
                                    reduction), x.shape)


def tensor_scatter(cache, fresh, starts, axis=-2, mode="linear"):
    places = apply("add", along(starts, 0, cache.ndim),
                   along(count(fresh.shape[axis]), axis, cache.ndim))
    if mode == "circular":
        places = apply("mod", places, cache.shape[axis])
    return scatter(fresh, places, cache, axis)


def max_unpool(x, places, shape=None, *, kernel_shape, strides):
    extents = [*x.shape[:2], *((n - 1) * s + k for n, s, k in zip(x.shape[2:], strides,
                                                                  kernel_shape))]
    zeros = full([math.prod(extents)], 0, type_of(x))
    out = reshape(scatter(reshape(x, [-1]), reshape(places, [-1]), zeros, 0), extents)
    return out if shape is None else padded(out, [0] * x.ndim, np.subtract(read(shape), extents))


def reverse_sequence(x, lengths, batch_axis=1, time_axis=0):
    times = along(count(x.shape[time_axis]), time_axis, x.ndim)
    mirrored = apply("sub, sub", along(lengths, batch_axis, x.ndim), 1, times)
    return gather(x, where(compare("less", mirrored, 0), times, mirrored), time_axis)


def true_places(mask):
    """top_k is stable, so it gives them in order."""
    mask = reshape(mask, [-1])
    found = read(reduce("reduce_sum", mask, axes=[0], to="int64"))
    places = empty(found, "int64")
    run("top_k", [mask], empty(found, "boolean"), places)
    return places


def nonzero(x):
    extents = constant(x.shape, "int64")[:, None]
    strides = constant([math.prod(x.shape[i + 1:]) for i in range(x.ndim)], "int64")[:, None]
    return apply("floor_div, mod", true_places(copy(x, "boolean")), strides, extents)


OPERATORS = {
    "Slice": viewed(sliced),
    "Reshape": viewed(reshaped),
    "Flatten": viewed(lambda x, axis=1: reshape(x, [math.prod(x.shape[:axis]), -1])),
    "Squeeze": viewed(lambda x, axes: x.squeeze(tuple(read(axes)))),
    "Unsqueeze": viewed(lambda x, axes: np.expand_dims(x, read(axes))),
    "Transpose": viewed(lambda x, perm=None: x.transpose(perm)),
    "Expand": viewed(
        lambda x, shape: np.broadcast_to(x, np.broadcast_shapes(x.shape, read(shape)))),
    "ConstantOfShape": viewed(lambda shape, value: np.broadcast_to(value[0, ...], read(shape))),
    "Tile": viewed(tile),
    "DepthToSpace": viewed(depth_to_space),
    "SpaceToDepth": viewed(space_to_depth),
    "Concat": concat,
    "Split": split,
    "Pad": pad,
    "CenterCropPad": centre_crop_pad,
    "Gather": take,
    "ArrayFeatureExtractor": lambda x, indices: take(x, indices, -1),
    "Compress": lambda x, mask, axis=None: take(
        reshape(x, [-1]) if axis is None else x, true_places(mask), axis or 0),
    "NonZero": nonzero,
    "GatherElements": lambda x, indices, axis=0: gather(x, indices, axis),
    "GatherND": gather_nd,
    "Scatter": scatter_elements,
    "ScatterElements": scatter_elements,
    "ScatterND": scatter_nd,
    "TensorScatter": tensor_scatter,
    "MaxUnpool": max_unpool,
    "ReverseSequence": reverse_sequence,
}
