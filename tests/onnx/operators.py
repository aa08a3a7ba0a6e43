"""The table of ONNX's op types. An entry takes a node's inputs, and its attributes by name."""

import math
from functools import partial

import numpy as np

import formats
import layouts
import windows
from formats import Absent
from workloads import (along, apply, compare, copy, count, empty, full, gather, read, reduce,
                       reshape, run, type_of, where)


def chain(steps, to=None):
    return partial(apply, steps, to=to)


def variadic(op):
    return lambda *x: apply(",".join([op] * (len(x) - 1)), *x)


def reduction(steps, then=""):
    def entry(x, given=None, axes=None, keepdims=1, noop_with_empty_axes=0):
        axes = axes if given is None else read(given)
        axes = axes or ([] if noop_with_empty_axes else range(x.ndim))
        return apply(then, reduce(steps, x, axes=axes, keep=keepdims))
    return entry


def index_of(how):
    def entry(x, axis=0, keepdims=1, select_last_index=0):
        index = reduce(how, np.flip(x, axis) if select_last_index else x, axes=[axis],
                       keep=keepdims, to="int64")
        return apply(f"affine -1 {x.shape[axis] - 1}", index) if select_last_index else index
    return entry


def clip(x, low=None, high=None):
    bounds = -math.inf if low is None else read(low), math.inf if high is None else read(high)
    return apply("clamp {} {}".format(*bounds), x)


def sign(x):
    return apply("sub", compare("greater", x, 0), compare("less", x, 0), to=type_of(x))


def mod(a, b, fmod=0):
    if not fmod:
        return apply("mod", a, b)
    size = apply("abs, mod", a, apply("abs", b))
    return where(compare("less", a, 0), apply("neg", size), size)


def shift(x, bits, direction):
    return apply("mul" if direction == "LEFT" else "floor_div", x,
                 apply("pow", full([], 2, type_of(x)), bits))


def is_inf(x, detect_negative=1, detect_positive=1):
    side = "abs" if detect_negative and detect_positive else "neg" if detect_negative else ""
    return compare(f"{side}, equal", x, math.inf)


def dropout(x, ratio_input=None, training=None, seed=0, ratio=0.5):
    if training is not None and read(training) and read(ratio_input):
        raise Absent("random numbers")
    return copy(x), full(x.shape, 1, "boolean")


def top_k(x, k, axis=-1, largest=1, sorted=1):
    rows = np.moveaxis(x if largest else apply("neg", x), axis, -1)
    shape = *rows.shape[:-1], *read(k)
    values, indices = empty(shape, type_of(x)), empty(shape, "int64")
    run("top_k", [rows], values, indices)
    return np.moveaxis(values if largest else apply("neg", values), -1, axis), np.moveaxis(
        indices, -1, axis)


def cumsum(x, axis, exclusive=0, reverse=0):
    sums = full(x.shape, 0, type_of(x))
    rows, out = (np.moveaxis(t, read(axis), -1)[..., ::-1 if reverse else 1] for t in (x, sums))
    run("cumsum", [rows[..., :rows.shape[-1] - exclusive]], out[..., exclusive:])
    return sums


def arange(start, limit, delta, stash_type=1):
    length = max(math.ceil((read(limit) - read(start)) / read(delta)), 0)
    return apply("mul, add", count(length), delta, start, to=type_of(start))


def diagonals(x):
    """For each place of the last two axes, its column less its row."""
    return apply("sub", count(x.shape[-1]), count(x.shape[-2])[:, None])


def is_at(indices, length, axis):
    """A mask that holds where the place along the axis is the index."""
    return compare("equal", indices, along(count(length), axis, indices.ndim))


def one_hot(indices, depth, values, axis=-1):
    places = apply("mod", np.expand_dims(indices, axis), depth, to="int64")
    return where(is_at(places, int(read(depth)), axis), values[1:], values[:1])


def log_sum_exp(x, given=None, keepdims=1):
    axes = (given is not None and read(given)) or range(x.ndim)
    peak = reduce("reduce_maximum", x, axes=axes)
    out = apply("log, add", reduce("sub, exp, reduce_sum", x, peak, axes=axes), peak)
    return out if keepdims else out.squeeze(tuple(axes))


def moments(x, axes):
    mean = reduce("reduce_mean", x, axes=axes)
    return mean, reduce("squared_difference, reduce_mean", x, mean, axes=axes)


def norm(how, x, *weights, axis=-1, epsilon=1e-5):
    """ONNX normalises over all the axes from `axis` on, so those become one."""
    rows = reshape(x, [*x.shape[:axis], -1])
    weights = [reshape(np.broadcast_to(w, x.shape[axis:]), [-1]) for w in weights]
    return reshape(apply(f"{how} {epsilon}", rows, *weights), x.shape)


def layer_norm(x, weight, bias, axis=-1, epsilon=1e-5):
    mean, variance = moments(x, range(axis % x.ndim, x.ndim))
    return (norm("layer_norm", x, weight, bias, axis=axis, epsilon=epsilon), mean,
            apply("add, rsqrt", variance, epsilon))


def group_norm(x, scale, bias, num_groups=None, epsilon=1e-5):
    groups = x.shape[0], num_groups or x.shape[1], -1
    spread = [np.broadcast_to(along(w, 1, x.ndim), x.shape) for w in (scale, bias)]
    return reshape(apply(f"layer_norm {epsilon}", *(reshape(t, groups) for t in (x, *spread))),
                   x.shape)


def batch_norm(x, scale, bias, mean, variance, epsilon=1e-5, momentum=0.9, training_mode=0):
    scale, bias, *running = (along(t, 1, x.ndim) for t in (scale, bias, mean, variance))
    used = moments(x, [0, *range(2, x.ndim)]) if training_mode else running
    y = apply("sub, div, mul, add", x, used[0], apply("add, sqrt", used[1], epsilon), scale, bias)
    return y, *(reshape(apply("sub, mul, add", old, new, momentum, new), [-1])
                for old, new in zip(running, used))


def lp_norm(x, axis=-1, p=2):
    length = apply("pow", reduce("abs, pow, reduce_sum", x, p, axes=[axis]), 1 / p)
    return where(compare("equal", length, 0), 0, apply("div", x, length))


def standardise(x, axes=(0, 2, 3)):
    mean, variance = moments(x, axes)
    return apply("sub, div", x, mean, apply("sqrt, add", variance, 1e-9))


def rotary(x, cos, sin, places=None, interleaved=0, rotary_embedding_dim=0, num_heads=0):
    if places is not None:
        cos, sin = (layouts.take(t, places) for t in (cos, sin))
    out = copy(x)

    def halves(t):
        t = t if t.ndim == 4 else reshape(t, [*t.shape[:2], num_heads, -1]).swapaxes(1, 2)
        t = t[..., :rotary_embedding_dim or None]
        return (t[..., ::2], t[..., 1::2]) if interleaved else np.split(t, 2, -1)
    (a, b), (new_a, new_b), cos, sin = halves(x), halves(out), cos[:, None], sin[:, None]
    apply("mul, sub", a, cos, apply("mul", b, sin), out=new_a)
    apply("mul, add", a, sin, apply("mul", b, cos), out=new_b)
    return out


def likelihood_loss(x, target, weight=None, reduction="mean", ignore_index=-2**63):
    counts = compare("not_equal", target, ignore_index)
    target = where(counts, target, 0)
    weights = where(counts, 1 if weight is None else layouts.take(weight, target), 0, type_of(x))
    losses = apply("neg, mul", gather(x, target[:, None], 1)[:, 0], weights)
    if reduction == "none":
        return losses
    total = partial(reduce, "reduce_sum", axes=range(losses.ndim), keep=False)
    return apply("div", total(losses), total(weights) if reduction == "mean" else 1)


def cross_entropy(scores, *more, **attributes):
    logs = apply("log_softmax 1", scores)
    return likelihood_loss(logs, *more, **attributes), logs


def cosine_window(*terms):
    def entry(size, periodic=1):
        turns = apply("mul", count(read(size)), 2 * math.pi / (read(size) - 1 + periodic),
                      to="float32")
        out = full(turns.shape, terms[0], "float32")
        for k, term in enumerate(terms[1:], 1):
            apply("mul, cos, mul, add", turns, k, term, out, out=out)
        return out
    return entry


# The results of these are ONNX's to the bit.
EXACT = {
    **{name: chain(name.lower()) for name in
       "Abs Neg Ceil Floor Round Relu Sqrt Reciprocal Identity Add Sub Mul Div".split()},
    **{name: chain(op, "boolean") for name, op in {
        "Equal": "equal", "Less": "less", "LessOrEqual": "less_equal", "Greater": "greater",
        "GreaterOrEqual": "greater_equal", "Not": "logical_not", "And": "bitwise_and",
        "Or": "bitwise_or", "Xor": "bitwise_xor"}.items()},
    "BitwiseAnd": chain("bitwise_and"),
    "BitwiseOr": chain("bitwise_or"),
    "BitwiseXor": chain("bitwise_xor"),
    "BitwiseNot": lambda x: apply(
        "bitwise_xor", x, full([], math.inf if type_of(x)[0] == "u" else -1, type_of(x))),
    "BitShift": shift,
    "Mod": mod,
    "Max": variadic("maximum"),
    "Min": variadic("minimum"),
    "Sum": variadic("add"),
    "Mean": lambda *x: apply("add," * (len(x) - 1) + "div", *x, len(x)),
    "Clip": clip,
    "Sign": sign,
    "Where": where,
    "IsNaN": lambda x: compare("not_equal", x, x),
    "IsInf": is_inf,
    "LeakyRelu": lambda x, alpha=0.01: apply(f"leaky_relu {alpha}", x),
    "PRelu": lambda x, slope: where(compare("less", x, 0), apply("mul", x, slope), x),
    "ThresholdedRelu": lambda x, alpha=1.0: where(compare("greater", x, alpha), x, 0),
    "Shrink": lambda x, bias=0.0, lambd=0.5: where(
        compare("abs, greater", x, lambd), apply("mul, add", sign(x), -bias, x), 0),
    "Binarizer": lambda x, threshold=0.0: apply("greater", x, threshold),
    "Dropout": dropout,
    "ReduceMax": reduction("reduce_maximum"),
    "ReduceMin": reduction("reduce_minimum"),
    "GlobalMaxPool": lambda x: reduce("reduce_maximum", x, axes=range(2, x.ndim)),
    "MaxPool": windows.max_pool,
    "ArgMax": index_of("reduce_argmax"),
    "ArgMin": index_of("reduce_argmin"),
    "Hardmax": lambda x, axis=-1: copy(
        is_at(index_of("reduce_argmax")(x, axis), x.shape[axis], axis), type_of(x)),
    "TopK": top_k,
    "CumSum": cumsum,
    "Range": arange,
    "OneHot": one_hot,
    "EyeLike": lambda x, k=0, dtype=None: apply(
        "equal", diagonals(x), k, to=formats.type_named(dtype) if dtype else type_of(x)),
    "Trilu": lambda x, k=0, upper=1: where(
        compare("greater_equal" if upper else "less_equal", diagonals(x), k), x, 0),
    **formats.OPERATORS,
    **layouts.OPERATORS,
}

# ONNX's values for these are NumPy's in float32, which have an error of their own.
FUNCTIONS = {
    **{name: chain(name.lower()) for name in "Exp Log Sin Cos Tanh Sigmoid Softplus".split()},
    "Tan": lambda x: apply("sin, div", x, apply("cos", x)),
}

# And for these, float32 formulas that cancel, so that only their absolute error is small.
FORMULAS = {
    "Pow": chain("pow"),
    "Erf": chain("erf"),
    "HardSwish": chain("hard_swish"),
    "HardSigmoid": lambda x, alpha=0.2, beta=0.5: apply(f"affine {alpha} {beta}, clamp 0 1", x),
    "Elu": lambda x, alpha=1.0: apply(f"elu {alpha}", x),
    "Celu": lambda x, alpha=1.0: apply("div, elu 1, mul", x, alpha, alpha),
    "Gelu": lambda x, approximate="none": apply(
        "gelu" if approximate == "none" else "gelu_tanh", x),
    "Swish": lambda x, alpha=1.0: apply("mul, sigmoid, mul", x, alpha, x),
    "Mish": lambda x: apply("softplus, tanh, mul", x, x),
    "Softsign": lambda x: apply("div", x, apply("abs, add", x, 1)),
    "Sinh": lambda x: apply("expm1, sub, div", x, apply("neg, expm1", x), 2),
    "Cosh": lambda x: apply("exp, add, div", x, apply("neg, exp", x), 2),
    "Asinh": lambda x: apply("square, add, sqrt, add, log, mul", x, 1, apply("abs", x), sign(x)),
    "Acosh": lambda x: apply("sub, mul, sqrt, add, log", x, 1, apply("add", x, 1), x),
    "Atanh": lambda x: apply("log1p, sub, div", x, apply("neg, log1p", x), 2),
    "Softmax": lambda x, axis=-1: apply(f"softmax {axis}", x),
    "RotaryEmbedding": rotary,
}

LONG_FORMULAS = {
    "LogSoftmax": lambda x, axis=-1: apply(f"log_softmax {axis}", x),
    "Selu": lambda x, alpha=1.67326319, gamma=1.05070102: apply(f"elu {alpha}, mul", x, gamma),
}

# And for these, sums in another order.
SUMS = {
    "ReduceSum": reduction("reduce_sum"),
    "ReduceMean": reduction("reduce_mean"),
    "ReduceL1": reduction("abs, reduce_sum"),
    "ReduceL2": reduction("square, reduce_sum", then="sqrt"),
    "ReduceSumSquare": reduction("square, reduce_sum"),
    "ReduceLogSum": reduction("reduce_sum", then="log"),
    "ReduceLogSumExp": log_sum_exp,
    "GlobalAveragePool": lambda x: reduce("reduce_mean", x, axes=range(2, x.ndim)),
    "AveragePool": windows.average_pool,
    "LpPool": windows.lp_pool,
    "LRN": windows.local_response_norm,
    "Resize": windows.resize,
    "Upsample": lambda x, scales, mode: windows.resize(
        x, None, scales, mode=mode, coordinate_transformation_mode="asymmetric",
        nearest_mode="floor"),
    "GridSample": windows.grid_sample,
    "Col2Im": windows.columns_to_image,
    "HannWindow": cosine_window(0.5, -0.5),
    "HammingWindow": cosine_window(25 / 46, -21 / 46),
    "BlackmanWindow": cosine_window(0.42, -0.5, 0.08),
    "NegativeLogLikelihoodLoss": likelihood_loss,
    "SoftmaxCrossEntropyLoss": cross_entropy,
}

NORMS = {
    "RMSNormalization": partial(norm, "rms_norm"),
    "LayerNormalization": layer_norm,
    "GroupNormalization": group_norm,
    "InstanceNormalization": group_norm,
    "BatchNormalization": batch_norm,
    "LpNormalization": lp_norm,
    "MeanVarianceNormalization": standardise,
}


def within(fraction):
    """Of the expected value, or of 1 if that is more."""
    return lambda expected: fraction * np.maximum(np.abs(expected), 1)


# Each entry, with a function that gives the error that it is allowed.
OPERATORS = {
    name: (entry, tolerance)
    for group, tolerance in [
        (EXACT, None), (FUNCTIONS, lambda expected: 5 * np.spacing(np.abs(expected))),
        (FORMULAS, within(2e-7)), (LONG_FORMULAS, within(5e-7)), (SUMS, within(1e-6)),
        (NORMS, within(2e-6))]
    for name, entry in group.items()
}
