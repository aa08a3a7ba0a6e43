"""Reading and writing .npy files, against NumPy's own writer and reader."""

import io
import os
import resource
import signal
import stat
import struct

import numpy as np
import pytest

TYPES = ["f2", "f4", "f8", "i1", "u1", "i2", "u2", "i4", "i8", "b1"]


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version=version)
    return file.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text.encode() + data


def with_shape(shape, data=b""):
    return with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}", data)


@pytest.mark.parametrize("code", TYPES)
@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("layout", "CF")
def test_every_type_is_copied_bit_for_bit(tool, rng, code, byte_order, layout):
    raw = rng.integers(0, 2 if code == "b1" else 256, (3, 5, 7 * int(code[1])), dtype=np.uint8)
    array = raw.view(code)
    stored = array.astype(byte_order + code, order=layout)
    result = tool(stored)
    assert (result.dtype, result.shape) == (array.dtype, array.shape)
    assert result.tobytes() == array.tobytes()


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_format_versions(tool, version):
    tool.input.write_bytes(saved(np.float32([1, 4, 9]), version))
    assert tool(None, "--ops", "sqrt").tolist() == [1, 2, 3]


@pytest.mark.parametrize("shape", [(), (0,), (1,), (3, 0, 2), (2,) * 8])
def test_edge_shapes(tool, shape):
    result = tool(np.full(shape, 2.5, np.float32), "--ops", "neg")
    assert result.shape == shape and np.all(result == -2.5)
    assert (tool.output.stat().st_size - result.nbytes) % 64 == 0


def test_headers_of_other_writers(tool):
    header = '{"shape":(1L,2L),"fortran_order":False,"descr":"<i2"}'
    tool.input.write_bytes(with_header(header, struct.pack("<2h", 5, -6)))
    assert tool(None).tolist() == [[5, -6]]


def test_bfloat16_is_two_raw_bytes(tool):
    halves = tool(np.float32([1, -2.5]), "--out-type", "bfloat16")
    assert halves.view(np.uint16).tolist() == [0x3F80, 0xC020]
    assert tool(halves, "--out-type", "float32").tolist() == [1, -2.5]


def test_every_truncation_is_refused(tool):
    whole = saved(np.float32([1, 2]))
    for length in range(len(whole)):
        tool.input.write_bytes(whole[:length])
        assert "truncated" in tool.error()


BAD_FILES = [
    (b"1.0,2.0,3.0\n", "not a .npy file"),
    (saved(np.float32([1, 2])).replace(b"\n", b"\r\n"), "too much data"),  # sent as text
    (b"PK\x03\x04" + bytes(40), ".npz"),
    (b"\x93NUMPY\x04\x00" + bytes(40), "version 4"),
    (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{", "4294967295 bytes"),
    (with_shape((10**15,), bytes(8)), "but the file holds 8"),
    (with_shape((2**40, 2**40)), "too large"),
    (with_shape((0, 2**40, 2**40)), "too large"),
    (with_shape((2**70,)), "bad extent"),
    (with_shape((-1,), bytes(4)), "bad extent"),
    (with_shape((1.5,), bytes(4)), "bad extent"),
    (with_shape(3, bytes(12)), "not a tuple"),
    (with_shape((1,), bytes(8)), "too much data"),
    (with_shape("(1,), 'shape': (2,)", bytes(4)), "bad entry"),
    (with_shape("(1,), 'extra': 1", bytes(4)), "just descr"),
    (with_header("{'descr': '<f4', 'shape': ()}", bytes(4)), "just descr"),
    (with_header("{'descr': '<f4', 'fortran_order': 1, 'shape': ()}", bytes(4)), "fortran_order"),
    (with_header("\x1b[2J\n"), "not a dictionary: ?[2J?"),
    (saved(np.zeros(2, np.complex64)), "c8"),
    (saved(np.zeros(2, np.uint32)), "u4"),
    (saved(np.array([None])), "'|O'"),
    (saved(np.zeros(2, [("x", "f4"), ("y", "f4")])), "element type"),
    (saved(np.zeros((1,) * 9, np.float32)), "rank"),
]


@pytest.mark.parametrize("content, cause", BAD_FILES, ids=[cause for _, cause in BAD_FILES])
def test_bad_files_are_refused(tool, content, cause):
    tool.input.write_bytes(content)
    assert cause in tool.error()


def test_missing_input(tool):
    assert "in.npy: No such file" in tool.error()


def test_output_survives_a_failed_write(tool):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    np.save(tool.input, np.zeros(10000, np.float32))
    assert "File too large" in tool.error(preexec_fn=limit_file_size)


def test_output_keeps_its_link_and_permissions(tool):
    target = tool.folder / "target.npy"
    target.touch(mode=0o600)
    tool.output.symlink_to(target)
    tool(np.int8([1, 2]))
    assert tool.output.is_symlink() and stat.S_IMODE(target.stat().st_mode) == 0o600
    assert np.load(target).tolist() == [1, 2]


def test_a_broken_link_is_left_alone(tool):
    np.save(tool.input, np.int8([1]))
    tool.output.symlink_to(tool.folder / "missing.npy")
    assert "broken link" in tool.start(tool.input, tool.output).stderr
    assert tool.output.is_symlink()


def test_only_a_regular_file_is_replaced(tool):
    np.save(tool.input, np.int8([1]))
    os.mkfifo(tool.output)
    assert "not a regular file" in tool.start(tool.input, tool.output).stderr
    assert tool.output.is_fifo()


def test_output_may_be_the_input(tool):
    tool.output = tool.input
    assert tool(np.int16([1, -2, 3]), "--slice", "::-1", "--ops", "neg").tolist() == [-3, 2, -1]
