"""dlpack.hpp on NumPy's own DLPack exports, and the profiler's trace through Python's parser."""

import ctypes
import json
import os
from fractions import Fraction

import numpy as np
import pytest


class DLTensor(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.c_void_p),
        ("strides", ctypes.c_void_p),
        ("byte_offset", ctypes.c_uint64),
    ]


bridge = ctypes.CDLL(os.path.abspath(os.environ["LANEWISE_BRIDGE"]))
for function in bridge.run_op, bridge.run_binary, bridge.run_managed, bridge.trace_of:
    function.restype = ctypes.c_char_p
capsule_pointer = ctypes.pythonapi.PyCapsule_GetPointer
capsule_pointer.restype = ctypes.c_void_p
capsule_pointer.argtypes = [ctypes.py_object, ctypes.c_char_p]


def export(array, **changes):
    """NumPy's DLTensor for the array, with some of its fields changed."""
    capsule = array.__dlpack__()
    tensor = DLTensor.from_buffer_copy(DLTensor.from_address(capsule_pointer(capsule, b"dltensor")))
    tensor.owner = capsule
    for field, value in changes.items():
        setattr(tensor, field, value)
    return tensor


def run(op, source, target, step=1):
    tensors = [t if isinstance(t, DLTensor) else export(t) for t in (source, target)]
    return bridge.run_op(op.encode(), step, *map(ctypes.byref, tensors)).decode()


def numbers(shape, dtype=np.float32):
    return np.random.default_rng(1).integers(0, 120, shape).astype(dtype)


TYPES = ["float16", "float32", "float64", "int8", "uint8", "int16", "uint16", "int32", "uint32",
         "int64", "uint64"]
VIEWS = {
    "whole": lambda a: a,
    "transposed": lambda a: a.transpose(2, 0, 1),
    "reversed": lambda a: a[::-1, :, ::-1],
    "stepped": lambda a: a[1:, ::2, 3:40:3],
    "scalar": lambda a: a[1, 2, 3, ...],
    "empty": lambda a: a[:, :0],
}


@pytest.mark.parametrize("dtype", TYPES)
def test_each_type_in_and_out(dtype):
    x = numbers((5, 9), dtype)
    roots = np.empty(x.shape, np.float64)
    assert run("sqrt", x, roots) == "ok"
    np.testing.assert_array_equal(roots, np.sqrt(x.astype(np.float64)))
    assert run("ceil", roots, x) == "ok"
    np.testing.assert_array_equal(x, np.ceil(roots))


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_views_are_read_and_written_where_they_lie(view):
    x = numbers((3, 4, 50))
    y = np.full(x.shape, -1, np.float16)
    wanted = y.copy()
    view(wanted)[...] = np.sqrt(view(x))
    assert run("sqrt", view(x), view(y)) == "ok"
    np.testing.assert_array_equal(y, wanted)


def test_a_slice_of_a_broadcast_input():
    x = np.lib.stride_tricks.as_strided(numbers(7), (7, 3), (4, 0))
    y = np.empty((4, 3), np.float32)
    assert run("neg", x, y, step=-2) == "ok"
    np.testing.assert_array_equal(y, -x[::-2])


def run_binary(op, *arrays):
    tensors = [export(array) for array in arrays]
    return bridge.run_binary(op.encode(), *map(ctypes.byref, tensors)).decode()


def test_two_inputs_broadcast():
    a, b = numbers((4, 1, 6), np.float16)[::-1], numbers((5, 2), np.uint8)[:, 1:]
    y = np.ones((6, 5, 4), np.float32).T
    assert "second input has 5" in run_binary("sub", a, b[:, 0], y) and (y == 1).all()
    assert run_binary("sub", a, b, y) == "ok"
    np.testing.assert_array_equal(y, a - b)


@pytest.mark.parametrize("op, theirs", [("floor_div", np.floor_divide), ("mod", np.remainder)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_floor_div_and_mod_are_those_of_numpy(op, theirs, dtype):
    limits, random = np.finfo(dtype), np.random.default_rng(2)
    edges = [0, 0.1, 1, 3, 2 ** (limits.nmant + 1) - 1, limits.max, limits.tiny, limits.tiny / 8]
    spread = random.random(150) * 2.0 ** random.integers(-30, 30, 150)
    sizes = np.array([*edges, np.inf, np.nan, *spread, *np.arange(1, 30) * 0.1], dtype)
    b = np.concatenate([sizes, -sizes])
    y = np.empty((b.size, b.size), dtype)
    assert run_binary(op, b[:, None], b, y) == "ok"
    with np.errstate(all="ignore"):
        wanted = theirs(b[:, None], b)
    np.testing.assert_array_equal(y, wanted)
    assert (np.signbit(y) == np.signbit(wanted))[~np.isnan(wanted)].all()


INTEGER_OPS = {
    "add": lambda a, b: a + b, "sub": lambda a, b: a - b, "mul": lambda a, b: a * b,
    "div": lambda a, b: int(Fraction(a, b)) if b else a << 64, "minimum": min, "maximum": max,
    "squared_difference": lambda a, b: (a - b) ** 2, "less": lambda a, b: a < b,
    "floor_div": lambda a, b: a // b if b else a << 64, "mod": lambda a, b: a % b if b else 0,
    "bitwise_and": lambda a, b: a & b, "bitwise_or": lambda a, b: a | b,
    "bitwise_xor": lambda a, b: a ^ b,
}


@pytest.mark.parametrize("op", INTEGER_OPS)
@pytest.mark.parametrize("types", ["i4 i4 i4", "i8 u8 i8", "u8 u8 u8", "u4 i1 u4", "i8 i8 i2"])
def test_integers_are_those_of_python(op, types):
    *inputs, out = map(np.iinfo, types.split())
    exponents = 1, 7, 15, 16, 24, 31, 32, 33, 47, 53, 62, 63, 64
    near_powers = {s * 2**e + d for s in (1, -1) for e in exponents for d in (-2, -1, 0, 1)}
    left, right = ([x for x in sorted(near_powers) if t.min <= x <= t.max] for t in inputs)
    y = np.empty((len(left), len(right)), out.dtype)
    a, b = np.array(left, inputs[0].dtype)[:, None], np.array(right, inputs[1].dtype)
    assert run_binary(op, a, b, y) == "ok"
    exact = INTEGER_OPS[op]
    assert y.tolist() == [[min(max(exact(p, q), out.min), out.max) for q in right] for p in left]


def test_null_strides_and_byte_offsets():
    x = numbers((4, 6))
    y = np.zeros_like(x)
    source = export(x[1:3], data=x.ctypes.data, byte_offset=24, strides=None)
    target = export(y[:1:-1], data=y.ctypes.data, byte_offset=72)
    assert run("square", source, target) == "ok"
    np.testing.assert_array_equal(y, np.vstack([np.zeros((2, 6)), x[2:0:-1] ** 2]))


def test_types_that_numpy_may_not_export():
    x = numbers(40)
    halves = np.empty(40, np.uint16)
    assert run("", x, export(halves, code=4)) == "ok"
    np.testing.assert_array_equal(halves, x.view(np.uint32) >> 16)
    for code, wanted in (10, [0x38, 0xC4]), (12, [0x3C, 0xC2]):  # E4M3 and E5M2
        eighths = np.empty(2, np.uint8)
        assert run("", np.float32([1, -3]), export(eighths, code=code)) == "ok"
        assert eighths.tolist() == wanted
    flags = x > 60
    tensor = export(flags.view(np.uint8), code=6)
    assert run("logical_not", tensor, tensor) == "ok"
    np.testing.assert_array_equal(flags, x <= 60)


@pytest.mark.parametrize("dtype, changes, words", [
    ("complex64", {}, "complex64"),
    ("uint8", {"code": 11}, "float8 (code 11)"),
    ("float32", {"code": 10}, "code 10"),
    ("float32", {"code": 200}, "code 200"),
    ("float32", {"lanes": 4}, "float32x4"),
    ("float32", {"device_type": 2}, "device CUDA"),
    ("float32", {"device_type": 8}, "device Metal"),
    ("float32", {"device_type": 99}, "type 99"),
    ("float32", {"ndim": 13}, "rank 13"),
    ("float32", {"shape": None}, "shape is null"),
    ("float32", {"data": None}, "data is null"),
])
def test_refusals_name_their_cause(dtype, changes, words):
    odd, plain = np.ones(9, dtype), np.full(8, 7, np.float32)
    assert words in run("neg", export(odd[:8], **changes), plain)
    assert words in run("neg", plain, export(odd[:8], **changes))
    assert (odd == 1).all() and (plain == 7).all()


def test_only_an_output_must_be_aligned():
    x, y = numbers(8), np.zeros(8, np.float32)
    file = np.frombuffer(bytearray(b"?" + x.tobytes() + b"???"), np.float32)
    assert run("neg", export(file[:8], byte_offset=1), y) == "ok"
    np.testing.assert_array_equal(y, -x)
    assert "misaligned" in run("neg", y, export(file[:8], byte_offset=1))


@pytest.mark.parametrize("device", [3, 11, 13], ids=["CUDAHost", "ROCMHost", "CUDAManaged"])
def test_pinned_and_managed_memory_is_the_cpus(device):
    x, y = numbers(9), np.empty(9, np.float32)
    assert run("neg", export(x, device_type=device), export(y, device_type=device)) == "ok"
    np.testing.assert_array_equal(y, -x)


@pytest.mark.parametrize("major, read_only, words", [
    (1, False, b"ok"), (1, True, b"output is read-only"), (2, False, b"major version 2")])
def test_managed_tensors(major, read_only, words):
    x, y = numbers(9), np.ones(9, np.float32)
    message = bridge.run_managed(ctypes.byref(export(x)), ctypes.byref(export(y)), major, read_only)
    if message is None:
        pytest.skip("dlpack.h is older than 1.0")
    assert words in message
    np.testing.assert_array_equal(y, -x if words == b"ok" else 1)


def test_overlapping_views_are_refused():
    x = numbers(9)
    assert "overlap" in run("neg", x[:-1], x[1:])
    np.testing.assert_array_equal(x, numbers(9))


def trace_of(name):
    tensor = export(numbers((2, 8)))
    return json.loads(bridge.trace_of(name, ctypes.c_size_t(len(name)), ctypes.byref(tensor)))


def test_the_trace_has_chromes_format():
    *events, began, ended = trace_of(b"")["traceEvents"]
    assert [(e["name"], e["cat"], e["ph"]) for e in events] == [
        ("neg", "configure", "X"), ("neg", "execute", "X"), ("neg", "execute", "X")]
    # Newer versions of NumPy export the strides of a dense array too.
    assert events[1]["args"] in [
        {"id": 42, "bytes": 128, "part": 0, "parts": 1, "op": "neg", "backend": "scalar",
         "input": info, "output": info}
        for info in ("float32[2, 8]", "float32[2, 8] strides [8, 1]")]
    assert 0 < events[1]["dur"] and events[1]["ts"] + events[1]["dur"] <= events[2]["ts"]
    assert (began["ph"], ended["ph"], began["id"]) == ("b", "e", ended["id"])


@pytest.mark.parametrize("name", [
    'a"b\\c', "".join(map(chr, range(256))), "{} %s\u2028", "層 🙂 \U0010ffff", "x" * 100000,
], ids=range(5))
def test_any_name_survives(name):
    assert trace_of(name.encode())["traceEvents"][0]["name"] == name


@pytest.mark.parametrize("name", [
    b"caf\xe9", b"\xc0\x80", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xe2\x82", b"\xe0\x80\x80"])
def test_bytes_that_are_not_utf8_are_read_as_latin1(name):
    assert trace_of(name)["traceEvents"][0]["name"] == name.decode("latin-1")
