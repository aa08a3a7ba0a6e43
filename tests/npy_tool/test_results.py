"""Slices, ops and quantization, against NumPy."""

import json
import math
import re

import numpy as np
import pytest


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


OPS = {
    "abs": np.abs, "neg": np.negative, "exp": np.exp, "log": np.log, "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x), "sin": np.sin, "cos": np.cos, "ceil": np.ceil,
    "square": np.square, "identity": lambda x: x,
    "affine(2, -0.5)": lambda x: 2 * x - 0.5, "clamp(1,6)": lambda x: np.clip(x, 1, 6),
    "floor": np.floor, "round": np.round, "relu": lambda x: np.maximum(x, 0),
    "reciprocal": np.reciprocal, "leaky_relu(0.25)": lambda x: np.maximum(x, x / 4),
    "tanh": np.tanh, "sigmoid": sigmoid, "erf": np.vectorize(math.erf), "expm1": np.expm1,
    "log1p": np.log1p, "exp2": np.exp2, "log2": np.log2, "log10": np.log10,
}
FORMULAS = {
    "silu": lambda x: x * sigmoid(x), "softplus": lambda x: np.logaddexp(x, 0),
    "gelu": lambda x: x / 2 * np.vectorize(math.erfc)(-x / math.sqrt(2)),
    "gelu_tanh": lambda x: x * sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3)),
    "elu(2)": lambda x: np.where(x < 0, 2 * np.expm1(x), x),
    "hard_sigmoid": lambda x: np.clip(x + 3, 0, 6) / 6,
    "hard_swish": lambda x: x * np.clip(x + 3, 0, 6) / 6,
}
BINARY_OPS = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide,
    "minimum": np.minimum, "maximum": np.maximum, "pow": np.power,
    "squared_difference": lambda a, b: (a - b) ** 2, "equal": np.equal, "not_equal": np.not_equal,
    "less": np.less, "less_equal": np.less_equal, "greater": np.greater,
    "greater_equal": np.greater_equal, "floor_div": np.floor_divide, "mod": np.mod,
}
BIT_OPS = ["bitwise_and", "bitwise_or", "bitwise_xor"]
# test_indices.py has these.
PICKING_OPS = "where lookup gather scatter top_k arg_top_k cumsum iota".split()
REDUCTIONS = ["sum", "mean", "max", "min", "argmax", "argmin"]
ROW_OPS = {
    "softmax": lambda x: np.exp(x) / np.exp(x).sum(-1, keepdims=True),
    "log_softmax(1)": lambda x: x - np.log(np.exp(x).sum(1, keepdims=True)),
    "rms_norm([1,2,3,4])": lambda x: x / np.sqrt((x**2).mean(-1)[..., None] + 1e-5) * [1, 2, 3, 4],
    "layer_norm(2,[1,2,3,4],0.5)": lambda x: (
        (x - x.mean(-1)[..., None]) / np.sqrt(x.var(-1)[..., None] + 0.5) * 2 + [1, 2, 3, 4]),
}


def ulp_error(result, exact):
    return np.max(np.abs(result - exact) / np.spacing(np.abs(exact).astype(np.float32)))


@pytest.mark.parametrize("subscript", [
    "::2,1:-1,:", "::-1", "-2:", "...,1:3", "1,...,::-2", ":,-1", "0,0,0", "4:2", "[1:, ::3]",
    "-100:100,100:-100:-1", ":99999999999999999999999", "::-99999999999999999999999", "1:,", "...",
    "[1,::2] ", "None:2", ":,None", "+1", "None,...,np.newaxis,+2", "1:None:+2, Ellipsis", "(1, 2)",
])
@pytest.mark.parametrize("layout", "CF")
def test_slices_follow_numpy(tool, subscript, layout):
    array = np.arange(5 * 6 * 7, dtype=np.int32).reshape(5, 6, 7).copy(order=layout)
    expected = eval(f"array[{subscript.strip('[] ')}]")
    result = tool(array, "--slice", subscript)
    assert result.shape == expected.shape and np.array_equal(result, expected)


@pytest.mark.parametrize("subscript, order", [
    ("...", "2,0,1"), ("1:,::-2,::-1", "(1, 2, 0)"), (":,3", "-1,0"), ("None,2,:,None", "3,2,0,1"),
    ("4:2", "[2,1,0]"), ("1,2,3", ""),
])
@pytest.mark.parametrize("dtype, layout", [("<i2", "C"), (">i2", "F")])
def test_permute_follows_the_slice_and_the_ops(tool, subscript, order, dtype, layout):
    array = np.arange(5 * 6 * 7).reshape(5, 6, 7).astype(dtype, order=layout)
    expected = eval(f"np.transpose(-array[{subscript}], ({order or '()'}))")
    result = tool(array, "--slice", subscript, "--ops", "neg", "--permute", order)
    assert result.shape == expected.shape and np.array_equal(result, expected)


def test_names_in_any_case(tool):
    result = tool(np.int8([-4]), "--ops", "ABS, Sqrt", "--out-type", "Float32", "--backend", "CPU")
    assert result.dtype == np.float32 and result.tolist() == [2]
    assert tool(np.array([True]), "--out-type", "bool").dtype == np.bool_


@pytest.mark.parametrize("options, warned", [
    ("--ops affine(0.0039,0)", True), ("--ops sqrt", True), ("--ops affine(2,1),abs", False),
    ("--ops sqrt,ceil", False), ("--ops sqrt --out-type uint8", False), ("", False),
    ("--ops sqrt --out-quant 0.1,0", False), ("--ops sqrt --in-quant 0.1,0", False),
    ("--ops div(255)", True), ("--ops mul(0.5)", True), ("--ops mul(2),sub([1,2])", False),
])
def test_fractions_are_not_lost_in_silence(tool, options, warned):
    np.save(tool.input, np.uint8([3, 200]))
    done = tool.start(tool.input, tool.output, *options.split())
    assert done.returncode == 0 and ("--out-type" in done.stderr) == warned


def test_every_op_of_the_help_is_tested(tool):
    listing = tool.start("--help").stdout.split("--ops")[1].split("--fast")[0]
    listed = [word for line in listing.splitlines() if ":" not in line for word in line.split()]
    tested = [*OPS, *FORMULAS, *BINARY_OPS, *REDUCTIONS, *ROW_OPS, *BIT_OPS, *PICKING_OPS,
              "logical_not"]
    assert sorted(op.split("(")[0] for op in listed) == sorted(op.split("(")[0] for op in tested)


@pytest.mark.parametrize("op", [*OPS, *FORMULAS])
@pytest.mark.parametrize("flags", [[], ["--fast"]])
def test_ops_keep_their_bounds(tool, rng, op, flags):
    x = rng.uniform(0.5 if re.match("log|r?sqrt", op) else -9, 20, 1000).astype(np.float32)
    exact = {**OPS, **FORMULAS}[op](x.astype(np.float64))
    assert ulp_error(tool(x, "--ops", op, *flags), exact) <= (3 if flags else 1 + (op in FORMULAS))


@pytest.mark.parametrize("op", BINARY_OPS)
def test_binary_ops_take_a_number_a_list_or_a_file(tool, rng, op):
    x = rng.integers(1, 9, (5, 1, 3)).astype(np.float32) / 2
    other = rng.integers(1, 5, (4, 1)).astype(np.float16)
    np.save(tool.folder / "other.npy", other)
    for text, y in [("2.5", 2.5), ("[1, 2.5, 3,]", [1, 2.5, 3]), ("[[2],[3.5]]", [[2], [3.5]]),
                    (tool.folder / "other.npy", other)]:
        result = tool(x, "--ops", f"{op}({text})")
        expected = BINARY_OPS[op](x, np.float32(y))
        assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
        if op == "pow":
            assert ulp_error(result, x.astype(np.float64) ** np.float32(y)) <= 1
        else:
            assert np.array_equal(result, expected)


@pytest.mark.parametrize("subscript, shape", [
    (":,1", (2, 4)), ("0,:,None", (5, 1)), ("...,2", (7, 1, 1, 3)), ("1,1,1", (2,)),
    (":0", (3, 4)), (":,:,:1", (0,)), ("None," * 10, (3, 1)),
])
@pytest.mark.parametrize("dtype", ["<i2", ">i2"])
def test_operands_broadcast_against_the_slice(tool, rng, subscript, shape, dtype):
    array = np.arange(24).reshape(2, 3, 4).astype(dtype)
    other = rng.integers(0, 99, shape, dtype=np.int16)
    np.save(tool.folder / "other.npy", other)
    expected = (eval(f"array[{subscript}]") - other).T
    order = str(list(range(expected.ndim))[::-1])
    result = tool(array, "--slice", subscript, "--ops", f"sub({tool.folder}/other.npy)",
                  "--permute", order)
    assert result.shape == expected.shape and np.array_equal(result, expected)


@pytest.mark.parametrize("x, ops, expected", [
    (np.int64([2**62 + 1]), "add(2)", 2**62 + 3),
    (np.uint64([2**64 - 1]), "sub(18446744073709551614)", 1),
    (np.int64([2**63 - 1]), "clamp(0,9007199254740993)", 2**53 + 1),
    (np.int32([2**30 + 1]), "mul(1.5)", 3 * 2**29 + 1),
    (np.uint8([200]), "mul(3),div(7)", 85),
    (np.float64([1]), "add(0.1)", 1.1),
    (np.array([True]), "mul(2.5)", 2.5),
])
def test_numbers_keep_the_precision_of_the_array(tool, x, ops, expected):
    assert tool(x, "--ops", ops).tolist() == [expected]


BIG = 2**53 + 1


@pytest.mark.parametrize("x, options, expected", [
    (np.int64([BIG, BIG - 1]), f"--ops equal({BIG})", [True, False]),
    (np.int64([BIG, BIG - 1]), f"--ops less([{BIG},{BIG}]) --out-type float32", None),
    (np.int64([1700000001]), "--ops sub(1700000000) --out-type float32", [1]),
    (np.int64([BIG]), "--ops add(1) --out-type float64", None),
    (np.int64([BIG]), "--ops affine(3,1),maximum(0),mod(1000)", [(3 * BIG + 1) % 1000]),
    (np.int64([-BIG]), "--ops floor_div(2)", [-BIG // 2]),
    (np.int32([16777217]), "--ops greater(16777216),sum", 1),
    (np.uint8([1]), "--ops add(16777216),sub(16777215) --out-type float32", [2]),
    (np.int64([BIG, 2]), "--ops add(1),sum,add(1) --out-type int64", BIG + 5),
    (np.int64([BIG, 2]), "--ops neg,min,neg --out-type int64", BIG),
    (np.int32([2000000001, 2000000003, 2000000005]), "--ops mean --out-type int32", 2000000003),
    (np.int64([BIG]), "--ops mul(0.5)", None),
])
def test_integers_are_exact_or_refused(tool, x, options, expected):
    if expected is None:
        np.save(tool.input, x)
        assert "double" in tool.error(*options.split())
    else:
        assert tool(x, *options.split()).tolist() == expected


def test_the_mean_of_a_flat_image_is_its_level(tool, backend):
    images = np.broadcast_to(np.arange(256, dtype=np.uint8)[:, None, None], (256, 299, 299))
    options = "--out-type", "uint8", "--backend", backend
    assert tool(images, "--ops", "mean(1,2)", *options).tolist() == list(range(256))
    assert tool(images[253], "--ops", "mean", *options) == 253


def test_integer_powers_are_exact(tool, backend):
    x = np.arange(-2000000, 2000001, 37, dtype=np.int64)
    np.testing.assert_array_equal(tool(x, "--ops", "pow(3)", "--backend", backend), x**3,
                                  strict=True)


@pytest.mark.parametrize("op", BIT_OPS)
def test_bit_ops(tool, rng, op):
    x, flags = rng.integers(-2**62, 2**62, 9), rng.integers(0, 2, 9).astype(bool)
    np.save(tool.folder / "flags.npy", flags)
    combine = getattr(np, op)
    for given, ops, expected in [
        (x, f"{op}(-{BIG})", combine(x, -BIG)),
        (x, f"greater(0),{op}({tool.folder}/flags.npy)", combine(x > 0, flags)),
        (flags[::-1], f"{op}({tool.folder}/flags.npy)", combine(flags[::-1], flags)),
        (np.uint8(x), f"{op}(15),mul(0.5),floor", combine(np.uint8(x), 15) // 2),
    ]:
        np.testing.assert_array_equal(tool(given, "--ops", ops), expected, strict=True)
    halves = tool(np.uint8(x), "--ops", f"{op}(15)", "--out-type", "float16")
    assert halves.tolist() == combine(np.uint8(x), 15).tolist()


@pytest.mark.parametrize("name", REDUCTIONS)
@pytest.mark.parametrize("axes", [(), (1,), (-1,), (2, 0)], ids=str)
@pytest.mark.parametrize("dtype", ["float32", "int16"])
def test_reductions_follow_numpy(tool, rng, name, axes, dtype):
    x = rng.integers(-9999, 9999, (3, 70, 4)).astype(dtype)
    rows = np.moveaxis(x, sorted(axes), range(len(axes))) if axes else x
    expected = getattr(np, name)(rows.reshape(-1, *rows.shape[len(axes) or 3:]), axis=0)
    result = tool(x, "--ops", f"{name}{axes}")
    assert result.dtype == (np.float32 if name == "mean" else expected.dtype)
    np.testing.assert_array_equal(result, expected.astype(result.dtype), strict=True)


@pytest.mark.parametrize("op", ROW_OPS)
@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_softmax_and_the_norms(tool, rng, op, dtype):
    x = rng.uniform(-6, 6, (3, 70, 4)).astype(dtype)
    result = tool(x, "--ops", op)
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, ROW_OPS[op](x.astype(np.float64)), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("options, formula", [
    ("--ops square,sum(1),sqrt --permute 1,0", "np.sqrt((x**2).sum(1)).T"),
    ("--ops sum(1) --permute 1,0", "x.sum(1).T"),
    ("--slice ::-1,2 --ops mul([1,-2,3,4]),softmax,argmax(1)", "(x[::-1,2]*[1,-2,3,4]).argmax(1)"),
    ("--ops greater(50),sum(0),max", "(x > 50).sum(0).max()"),
    ("--ops greater(98),max(1)", "(x > 98).max(1)"),
    ("--ops add((1.5,2,3,4)),sum(axis=(0,2))", "(x + (1.5,2,3,4)).sum(axis=(0,2))"),
    ("--ops sum,sub(1)", "x.sum() - 1"),
    ("--slice :0 --ops sum(0)", "x[:0].sum(0)"),
    (f"--slice {'None,' * 10} --ops min(-2)", "x[(None,) * 10].min(-2)"),
])
def test_ops_may_come_before_and_after_a_reduction(tool, rng, options, formula):
    x = rng.integers(0, 100, (3, 70, 4))
    expected = np.asarray(eval(formula))
    np.testing.assert_array_equal(tool(x, *options.split()), expected, strict=True)


NORMALISE = ["--slice", "16:240,16:240,::-1", "--permute", "2,0,1", "--out-type", "float32",
             "--ops", "sub([123.7,116.3,103.5]),div([58.4,57.1,57.4])"]


def test_an_image_is_normalised_as_by_numpy(tool, rng):
    image = rng.integers(0, 256, (256, 256, 3), dtype=np.uint8)
    mean, deviation = np.float32([123.7, 116.3, 103.5]), np.float32([58.4, 57.1, 57.4])
    expected = ((image[16:240, 16:240, ::-1] - mean) / deviation).transpose(2, 0, 1)
    assert tool(image, *NORMALISE).tobytes() == expected.tobytes()


def test_ops_run_in_order(tool):
    result = tool(np.float32([-16, 1, 100]), "--ops=abs,sqrt,affine(2,1),clamp(-inf,10)")
    assert result.tolist() == [9, 3, 10]


def test_an_op_with_one_parameter(tool):
    assert tool(np.float32([-8, 3]), "--ops", "leaky_relu(0.25)").tolist() == [-2, 3]
    assert "takes 1 number" in tool.error("--ops", "leaky_relu")


def test_logical_not(tool):
    assert tool(np.array([True, False]), "--ops", "logical_not").tolist() == [False, True]


def test_plain_integers_keep_their_type_and_saturate(tool):
    result = tool(np.int8([-128, -5]), "--ops", "abs")
    assert result.dtype == np.int8 and result.tolist() == [127, 5]


def test_quantized_image(tool, rng):
    image = rng.integers(0, 256, (48, 64, 3), dtype=np.uint8)
    scale = np.float32(0.003921569)
    result = tool(image, "--slice", "::2,::-1,0:2", "--in-quant", "0.003921569,0", "--ops", "sqrt",
                  "--out-type", "uint8", "--out-quant", "0.003921569,0")
    steps = np.sqrt(image[::2, ::-1, 0:2].astype(np.float32) * scale) / scale
    assert result.dtype == np.uint8
    assert np.array_equal(result, np.floor(steps.astype(np.float64) + 0.5))


def test_quantized_input_gives_float32(tool, rng):
    signal = rng.integers(0, 1024, 500, dtype=np.uint16)
    signal[100] = 1024
    result = tool(signal, "--slice", "100:400", "--in-quant", "0.005,1024", "--ops", "abs,log")
    volts = (signal[101:400].astype(np.float32) - 1024) * np.float32(0.005)
    assert result.dtype == np.float32 and result[0] == -np.inf
    assert ulp_error(result[1:], np.log(np.abs(volts).astype(np.float64))) <= 1


def test_profile_is_a_chrome_trace(tool):
    trace = tool.folder / "trace.json"
    tool(np.ones(100, np.float32), "--ops", "exp", "--profile", trace)
    events = json.loads(trace.read_text())["traceEvents"]
    assert any("execute" in json.dumps(event) and event["ph"] == "X" for event in events)


def test_profile_cannot_cost_a_file(tool):
    np.save(tool.input, np.ones(3, np.float32))
    assert "--profile" in tool.error("--profile", tool.input)
    assert "--profile" in tool.error("--profile", tool.output)
    assert "No such file" in tool.error("--profile", tool.folder / "missing" / "trace.json")


@pytest.mark.parametrize("options", [
    NORMALISE, "--slice ::2,::-1,0 --in-quant 0.05,3 --ops abs,sqrt,neg --permute 1,0".split(),
    "--ops mul(0.01),softmax(1),add([1,2,3]),sum(0)".split(),
    "--ops greater(99),where(0.5,[1,2,3]),cumsum(0),mod(7)".split(),
], ids=["normalise", "quantized", "folds", "indices"])
@pytest.mark.parametrize("backend", ["opencl"], indirect=True)
def test_opencl_gives_the_same_bits(tool, rng, options, backend):
    image = rng.integers(0, 256, (256, 256, 3), dtype=np.uint8)
    assert tool(image, *options, "--backend", backend).tobytes() == tool(None, *options).tobytes()


@pytest.mark.parametrize("dtype, options, cause", [
    ("f4", "--slice ::0", "step"),
    ("f4", "--slice 1:2:3:4", "START:STOP:STEP"),
    ("f4", "--slice 0.5:", "'0.5' is not an integer"),
    ("f4", "--slice :,:,:", "too many"),
    ("f4", "--slice :,-4", "index -4 is outside axis 1"),
    ("f4", "--slice ...,...", "only one"),
    ("f4", "--ops tahn", "tahn"),
    ("f4", "--ops affine(1)", "affine takes 2"),
    ("f4", "--ops exp(1)", "exp takes 0"),
    ("f4", "--ops clamp(0,x)", "'x' is not a number"),
    ("f4", "--ops clamp(0,[1])", "'[1]' is not a number"),
    ("f4", "--ops mul(1/255)", "'1/255' is not a number, a [list] or"),
    ("f4", "--ops add", "add takes one argument"),
    ("f4", "--ops add(1,2,3)", "a [list]"),
    ("f4", "--ops add([1,2])", "add: the shapes [2, 3] and [2] do not broadcast on axis -1"),
    ("f4", "--ops add([[1],[2,3]])", "differ in length"),
    ("f4", "--ops add([[1],2])", "'2' is not a list"),
    ("f4", "--ops add([1,,2])", "'' is not a number"),
    ("f4", "--ops " + "add(1)," * 6, "7 inputs"),
    ("f4", "--ops sum(2)", "2 is not an axis of [2, 3]"),
    ("f4", "--ops softmax(0.5)", "0.5 is not an axis"),
    ("f4", "--ops sum(1,-1)", "an axis twice"),
    ("f4", "--ops layer_norm(1)", "2 or 3 arguments"),
    ("f4", "--ops rms_norm(1,-1)", "epsilon"),
    ("f4", "--ops argmax --slice :0", "empty"),
    ("u4", "--in-quant 0.5,0", "not uint32"),
    ("f4", "--ops clamp(0,1", "must end with"),
    ("f4", "--ops bitwise_and(1)", "integer"),
    ("i8", "--ops add([-1,0,18446744073709551615])", "no integer type holds"),
    ("f4", "--ops where(1)", "where takes 2 arguments, not 1"),
    ("f4", "--ops where([1,2],0)", "where: the shapes"),
    ("f4", "--ops gather([0])", "gather takes 2 arguments"),
    ("f4", "--ops gather([0,3],1)", "3"),
    ("f4", "--ops gather([0.5],1)", "integer"),
    ("f4", "--ops gather([[[0]]],1)", "one axis or as many as [2, 3]"),
    ("f4", "--ops gather([[0],[0],[0]],1)", "do not broadcast"),
    ("f4", "--ops scatter([0,-3],1,0)", "-3"),
    ("f4", "--ops scatter([0,1],[1,2,3],1)", "axis 1"),
    ("f4", "--ops top_k(4)", "from 0 to 3, not 4"),
    ("f4", "--ops arg_top_k(1) --out-type float32", "integer"),
    ("f4", "--ops sum,cumsum", "-1 is not an axis of []"),
    ("f4", "--ops lookup([])", "flat list"),
    ("f4", "--ops iota(1,2,3)", "0 to 2 arguments"),
    ("f4", "--ops iota(9223372036854775808)", "does not fit"),
    ("f4", "--ops logical_not", "logical_not"),
    ("f4", "--ops abs --ops neg", "twice"),
    ("f4", "--ops", "needs a value"),
    ("f4", "--opz abs", "unknown option --opz"),
    ("f4", "extra.npy", "3 file names"),
    ("f4", "--backend tpu", "tpu"),
    ("f4", "--out-type complex64", "complex64"),
    ("f4", "--slice +-1", "not an integer"),
    ("f4", "--permute 0", "each of the result's 2 axes"),
    ("f4", "--permute 1,-1", "each of the result's 2 axes"),
    ("f4", "--permute 1,2", "counting from 0"),
    ("f4", "--permute 1,0 --slice 0", "each of the result's 1 axes"),
    ("f4", "--in-quant 0.5,0", "--in-quant needs an integer"),
    ("u1", "--in-quant 0.5,0 --out-quant 0.5,0", "--out-quant needs an integer"),
    ("f4", "--out-type int64 --out-quant 0,0", "not int64"),
    ("f4", "--profile=", "--profile: the file name is empty"),
    ("u1", "--in-quant 0.5", "SCALE,ZERO"),
    ("u1", "--in-quant 0,0", "scale"),
    ("u1", "--in-quant nan,0", "scale"),
    ("u1", "--in-quant 0,0 --out-type uint8 --out-quant 0,0 --ops abs", "scale"),
    ("u1", "--in-quant 0.5,256", "zero point"),
    ("u1", "--in-quant 0.5,4294967296", "zero point"),
])
def test_bad_options_are_refused(tool, dtype, options, cause):
    np.save(tool.input, np.ones((2, 3), dtype))
    assert cause in tool.error(*options.split())


def test_help(tool):
    done = tool.start("--help")
    assert done.returncode == 0 and "--out-quant SCALE,ZERO" in done.stdout
    assert {"bfloat16", "logical_not", "clamp(A,B)", "rsqrt"} <= set(done.stdout.split())
    assert max(map(len, done.stdout.splitlines())) <= 100


def test_built_in_example_stays_within_one_ulp(tool):
    done = tool.start()
    assert done.returncode == 0, done.stderr
    errors = re.findall(r"^ *(\w+) +(\d\.\d+) ULP", done.stdout, re.MULTILINE)
    assert {"exp", "log", "sin"} <= {name for name, _ in errors}
    assert all(0 < float(error) <= 1 for _, error in errors)
