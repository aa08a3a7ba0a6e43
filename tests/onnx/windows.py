"""ONNX's op types that fold a window of neighbours: pooling, resizing and sampling."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from layouts import padded, take
from workloads import (along, apply, compare, copy, count, full, gather, read, reduce, reshape,
                       type_of, where)


def windows_of(x, outside, kernel_shape, strides=None, dilations=None, pads=None,
               auto_pad="NOTSET", ceil_mode=0, padding=None):
    """[N, C, places..., window...]. The pads hold `padding`, and all beyond them `outside`."""
    extents, ones = np.array(x.shape[2:]), np.ones(x.ndim - 2, int)
    strides, dilations = ones * (strides or 1), ones * (dilations or 1)
    reach = (np.array(kernel_shape) - 1) * dilations + 1
    before, after = np.reshape(pads or [0] * 2 * len(ones), (2, -1))
    if auto_pad.startswith("SAME"):
        total = np.maximum((extents - 1) // strides * strides + reach - extents, 0)
        before = (total + (auto_pad == "SAME_LOWER")) // 2
        after = total - before
    last = (before + extents + after - reach + ceil_mode * (strides - 1)) // strides * strides
    if ceil_mode:  # no window may start beyond the input
        last -= strides * (last >= before + extents)
    x = padded(x, [0, 0, *before], [0, 0, *after], outside if padding is None else padding)
    x = padded(x, [0] * x.ndim, [0, 0, *np.maximum(last + reach - x.shape[2:], 0)], outside)
    every = sliding_window_view(x, reach, range(2, x.ndim))
    return every[(..., *(slice(0, end + 1, s) for end, s in zip(last, strides)),
                  *(slice(None, None, d) for d in dilations))]


def pool(steps, x, *more, **attributes):
    windows = windows_of(x, **attributes)
    return reduce(steps, windows, *more, axes=range(x.ndim, windows.ndim), keep=False)


def max_pool(x, storage_order=0, *, outputs, **attributes):
    greatest = pool("reduce_maximum", x, outside=-math.inf, **attributes)
    if outputs == 1:
        return greatest
    places = (reshape(count(x.size), x.shape[::-1]).T if storage_order else
              reshape(count(x.size), x.shape))
    values, places = (reshape(windows_of(t, -math.inf, **attributes), [*greatest.shape, -1])
                      for t in (x, places))
    best = reduce("reduce_argmax", values, axes=[-1], to="int64")
    return greatest, gather(places, best, -1)[..., 0]


def average_pool(x, count_include_pad=0, **attributes):
    counts = pool("reduce_sum", full(x.shape, 1, type_of(x)), outside=0, padding=count_include_pad,
                  **attributes)
    return apply("div", pool("reduce_sum", x, outside=0, **attributes), counts)


def lp_pool(x, p=2, **attributes):
    return apply("pow", pool("abs, pow, reduce_sum", x, p, outside=0, **attributes), 1 / p)


def local_response_norm(x, size, alpha=1e-4, beta=0.75, bias=1.0):
    means = pool("square, reduce_mean", np.moveaxis(x, 1, -1), outside=0, kernel_shape=[1, size],
                 pads=[0, (size - 1) // 2, 0, size // 2])
    return apply("div", x, apply(f"affine {alpha} {bias}, pow", np.moveaxis(means, -1, 1), beta))


def source_places(mode, n, m, scale, start, end):
    """Where each of m places of the output lies among the input's n."""
    width = scale * n  # m, before it was rounded
    centred = 1 / scale, 0.5 / scale - 0.5
    slope, first = {
        "half_pixel": centred,
        "pytorch_half_pixel": centred if m > 1 else (0, 0),
        "half_pixel_symmetric": (centred[0], centred[1] + n / 2 * (1 - m / width)),
        "asymmetric": (1 / scale, 0),
        "align_corners": ((n - 1) / (width - 1) if width != 1 else 0, 0),
        "tf_crop_and_resize": ((end - start) * (n - 1) / max(width - 1, 1), start * (n - 1)),
    }[mode]
    return apply(f"affine {slope} {first}", count(m, "float64"))


def filter_weights(distances, mode, a):
    if mode == "linear":
        return apply("affine -1 1, relu", distances)
    d = apply("minimum", distances, 2)
    return where(compare("less_equal", d, 1),
                 apply(f"affine {a + 2} {-a - 3}, mul, mul, add", d, d, d, 1),
                 apply(f"affine {a} {-5 * a}, mul, add, mul, sub", d, d, 8 * a, d, 4 * a))


NEAREST = {"floor": "floor", "ceil": "ceil", "round_prefer_floor": "affine 1 -0.5, ceil",
           "round_prefer_ceil": "affine 1 0.5, floor"}


def resize(x, roi=None, scales=None, sizes=None, axes=None, mode="nearest", antialias=0,
           coordinate_transformation_mode="half_pixel", nearest_mode="round_prefer_floor",
           keep_aspect_ratio_policy="stretch", cubic_coeff_a=-0.75, exclude_outside=0,
           extrapolation_value=0.0):
    """An axis at a time: the neighbours of each place are gathered, weighted and summed."""
    axes = axes or range(x.ndim)
    extents = np.array(x.shape)[axes]
    scales = np.array(read(scales)) if sizes is None else read(sizes) / extents
    if keep_aspect_ratio_policy != "stretch":
        scales[:] = min(scales) if keep_aspect_ratio_policy == "not_larger" else max(scales)
    sizes = (scales * extents + (0 if sizes is None else 0.5)).astype(int)
    bounds = [(0, 1)] * len(axes) if roi is None else np.reshape(read(roi), (2, -1)).T
    for axis, n, m, scale, ends in zip(axes, extents.tolist(), sizes, scales, bounds):
        places = source_places(coordinate_transformation_mode, n, m, scale, *ends)
        inside = f"clamp 0 {n - 1}"
        if mode == "nearest":
            x = take(x, apply(f"{NEAREST[nearest_mode]}, {inside}", places, to="int64"), axis)
            continue
        squeeze = min(scale, 1) if antialias else 1
        radius = math.ceil((1 if mode == "linear" else 2) / squeeze)
        taps = apply("floor, add, sub", places[:, None], count(2 * radius, "float64"), radius - 1)
        weights = filter_weights(apply("sub, abs, mul", taps, places[:, None], squeeze), mode,
                                 cubic_coeff_a)
        if exclude_outside:
            weights = where(compare(f"{inside}, equal", taps, taps), weights, 0)
        weights = apply("div", weights, reduce("reduce_sum", weights, axes=[1]))
        near = take(np.moveaxis(x, axis, -1), apply(inside, taps, to="int64"), -1)
        x = np.moveaxis(reduce("mul, reduce_sum", near, weights, axes=[-1], keep=False), -1, axis)
        if roi is not None:
            x = where(along(compare(f"{inside}, equal", places, places), axis, x.ndim), x,
                      extrapolation_value)
    return copy(x)


def grid_sample(x, grid, mode="linear", padding_mode="zeros", align_corners=0):
    """Each axis multiplies the neighbours of a point: [N, points, neighbours]."""
    points = reshape(grid, [len(grid), -1, 1, 1, x.ndim - 2])[..., ::-1]
    places, weights = full([1, 1, 1], 0, "int64"), full([1, 1, 1], 1, "float64")
    for axis, n in enumerate(x.shape[2:]):
        at = apply(f"affine {(n - align_corners) / 2} {(n - 1) / 2}", points[..., axis],
                   to="float64")
        if mode == "nearest":
            taps, shares = apply("round", at), full(at.shape, 1, "float64")
        else:
            radius = 1 if mode == "linear" else 2
            taps = apply("floor, add, sub", at, count(2 * radius, "float64"), radius - 1)
            shares = filter_weights(apply("sub, abs", taps, at), mode, -0.75)
        if padding_mode == "reflection":
            span, edge = n - align_corners, (align_corners - 1) / 2
            taps = apply("sub, add, mod, sub, abs, add", taps, edge, span, 2 * span, span, edge)
        inside = apply(f"clamp 0 {n - 1}", taps, to="int64")
        if padding_mode == "zeros":
            shares = where(compare("equal", taps, inside), shares, 0)
        places = reshape(apply("mul, add", places[..., None], n, inside), [*at.shape[:2], -1])
        weights = reshape(apply("mul", weights[..., None], shares), places.shape)
    near = gather(reshape(x, [*x.shape[:2], 1, -1]), places[:, None], -1)
    return reshape(reduce("mul, reduce_sum", near, weights[:, None], axes=[-1]),
                   [*x.shape[:2], *grid.shape[1:-1]])


def columns_to_image(x, image_shape, block_shape, pads=None, strides=None, dilations=None):
    """Each place of the window adds to its own strided view of the image."""
    extents, window = read(image_shape), read(block_shape)
    before, after = np.reshape(pads or [0] * 2 * len(extents), (2, -1))
    image = full([len(x), x.shape[1] // math.prod(window), *(before + extents + after)], 0,
                 type_of(x))
    strides, dilations = strides or [1] * len(window), dilations or [1] * len(window)
    columns = reshape(x, [*image.shape[:2], *window, -1])
    for place in np.ndindex(*window):
        reached = image[(..., *(slice(i * d, n - (k - 1 - i) * d, s) for i, d, n, k, s in
                                zip(place, dilations, image.shape[2:], window, strides)))]
        apply("add", reached, reshape(columns[(..., *place, slice(None))], reached.shape),
              out=reached)
    return image[(..., *map(slice, before, before + extents))]
