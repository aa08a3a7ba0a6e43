"""Slices, ops and quantization, against NumPy."""

import json
import os
import re

import numpy as np
import pytest

OPS = {
    "abs": np.abs, "neg": np.negative, "exp": np.exp, "log": np.log, "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x), "sin": np.sin, "cos": np.cos, "ceil": np.ceil,
    "square": np.square, "identity": lambda x: x,
    "affine(2, -0.5)": lambda x: 2 * x - 0.5, "clamp(1,6)": lambda x: np.clip(x, 1, 6),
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
])
def test_fractions_are_not_lost_in_silence(tool, options, warned):
    np.save(tool.input, np.uint8([3, 200]))
    done = tool.start(tool.input, tool.output, *options.split())
    assert done.returncode == 0 and ("--out-type" in done.stderr) == warned


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("flags, bound", [([], 1), (["--fast"], 3)])
def test_ops_keep_their_bounds(tool, rng, op, flags, bound):
    x = rng.uniform(0.5, 20, 1000).astype(np.float32)
    assert ulp_error(tool(x, "--ops", op, *flags), OPS[op](x.astype(np.float64))) <= bound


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


def test_opencl_gives_the_same_bits(tool, rng):
    np.save(tool.input, rng.integers(-128, 128, (20, 33), dtype=np.int8))
    options = ["--slice", "::2,::-1", "--in-quant", "0.05,-3", "--ops", "abs,sqrt,neg",
               "--permute", "1,0"]
    done = tool.start(tool.input, tool.output, *options, "--backend", "opencl")
    absent = re.search("without OpenCL|no OpenCL (platform|device)", done.stderr)
    if absent and "LANEWISE_REQUIRE_OPENCL" not in os.environ:
        pytest.skip(done.stderr)
    assert done.returncode == 0, done.stderr
    assert np.load(tool.output).tobytes() == tool(None, *options).tobytes()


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
    ("f4", "--ops clamp(0,1", "must end with"),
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
