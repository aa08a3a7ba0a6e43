"""Reading and writing .npy files, against NumPy's own writer and reader."""

import ctypes
import io
import os
import resource
import signal
import stat
import struct
import subprocess

import numpy as np
import pytest

TYPES = ["f2", "f4", "f8", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "b1"]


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


@pytest.mark.parametrize("shape", [(), (0,), (1,), (3, 0, 2), (2,) * 12])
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


@pytest.mark.parametrize("name, codes", [
    ("float8_e4m3", [0x38, 0xC4]), ("float8_e5m2", [0x3C, 0xC2])])
def test_float8_is_one_raw_byte(tool, name, codes):
    eighths = tool(np.float32([1, -3]), "--out-type", name)
    assert eighths.view(np.uint8).tolist() == codes
    assert tool(eighths, "--in-type", name, "--out-type", "float32").tolist() == [1, -3]
    assert "--in-type must be one of: float8_e4m3 float8_e5m2 float8_e8m0" in tool.error()


def test_float8_e8m0_holds_powers_of_two(tool):
    scales = tool(np.float32([1, 0.25, 2.0**100]), "--out-type", "float8_e8m0")
    assert scales.view(np.uint8).tolist() == [127, 125, 227]
    result = tool(scales, "--in-type", "float8_e8m0", "--out-type", "float32")
    assert result.tolist() == [1, 0.25, 2.0**100]


def test_e5m2_as_ml_dtypes_saves_it(tool):
    tool.input.write_bytes(
        with_header("{'descr': '<f1', 'fortran_order': False, 'shape': (2,), }", b"\x3c\xc2"))
    assert tool(None, "--out-type", "float32").tolist() == [1, -3]
    assert tool(None, "--ops", f"mul({tool.input})", "--out-type", "float32").tolist() == [1, 9]
    assert "must be one of: float8_e5m2" in tool.error("--in-type", "float8_e4m3")


@pytest.mark.parametrize("dtype, layout", [("<f4", "C"), (">f8", "F"), (">i2", "C"), ("?", "F")])
def test_an_operand_is_read_as_the_input_is(tool, dtype, layout):
    other = np.arange(6).reshape(2, 3).astype(dtype, order=layout)
    np.save(tool.folder / "my (other).npy", other)
    result = tool(np.float32([1, 2, 3]), "--ops", f"add('{tool.folder}/my (other).npy')")
    assert result.dtype == np.float32 and np.array_equal(result, other + [1, 2, 3])


def test_a_bad_operand_is_named(tool):
    np.save(tool.input, np.float32([1, 2]))
    other = tool.folder / "other.npy"
    assert "other.npy: No such file" in tool.error("--ops", f"add({other})")
    other.write_bytes(saved(np.float32([1, 2]))[:-1])
    assert "other.npy: truncated" in tool.error("--ops", f"add({other})")
    np.save(other, np.float32([1, 2]))
    assert "would overwrite" in tool.error("--ops", f"add({other})", "--profile", other)


def test_an_operand_may_be_the_input_the_output_or_a_pipe(tool):
    np.save(tool.output, np.int16([10, 20]))
    ops = f"mul({tool.input}),add({tool.output})"
    assert tool(np.int16([2, 3]), "--ops", ops).tolist() == [14, 29]
    tool.start(tool.input, tool.output, "--ops", "add(/dev/stdin),mul(/dev/stdin)",
               input=saved(np.int16([5])), text=False)
    assert np.load(tool.output).tolist() == [35, 40]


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
    (saved(np.array([None])), "'|O'"),
    (saved(np.zeros(2, [("x", "f4"), ("y", "f4")])), "element type"),
    (saved(np.zeros((1,) * 13, np.float32)), "rank"),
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


def test_a_signal_leaves_no_draft(tool):
    np.save(tool.input, np.zeros(10000, np.float32))
    # Unlike Ctrl-C, this signal is sure to come in the middle of the write.
    done = tool.start(tool.input, tool.output,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert done.returncode == -signal.SIGXFSZ
    assert list(tool.folder.iterdir()) == [tool.input]


def keep_to_permissions():
    """Root may write any file, unless it gives up that capability."""
    pr_capbset_drop, cap_dac_override = 24, 1
    if os.geteuid() == 0 and ctypes.CDLL(None).prctl(pr_capbset_drop, cap_dac_override) != 0:
        raise OSError("cannot drop CAP_DAC_OVERRIDE")


def test_permissions_are_those_of_cp(tool):
    np.save(tool.input, np.int8([1]))
    tool.output.touch(mode=0o444)
    done = tool.start(tool.input, tool.output, preexec_fn=keep_to_permissions)
    assert "Permission denied" in done.stderr and tool.output.read_bytes() == b""
    tool.output.chmod(0o644)
    tool.folder.chmod(0o555)
    done = tool.start(tool.input, tool.output, preexec_fn=keep_to_permissions)
    tool.folder.chmod(0o755)
    assert np.load(tool.output).tolist() == [1], done.stderr


def test_a_folder_is_refused(tool):
    np.save(tool.input, np.int8([1]))
    assert "Is a directory" in tool.start(tool.input, tool.folder).stderr
    assert "Is a directory" in tool.start(tool.folder, tool.output).stderr


def test_pipes(tool):
    array = np.arange(100000, dtype=np.int32)
    done = tool.start("/dev/stdin", "/dev/stdout", "--ops", "neg", input=saved(array), text=False)
    assert done.stdout == saved(-array) and b"wrote" in done.stderr


@pytest.mark.parametrize("content, cause", [
    (with_shape((10**15,), bytes(8)), b"truncated"), (with_shape((1,), bytes(8)), b"too much")])
def test_a_pipe_of_the_wrong_length_is_refused(tool, content, cause):
    assert cause in tool.start("/dev/stdin", tool.output, input=content, text=False).stderr
    assert not tool.output.exists()


def test_standard_output_may_be_a_file_that_is_open(tool):
    np.save(tool.input, np.int8([1]))
    tool.output.write_bytes(b"first")
    with tool.output.open("ab") as file:
        subprocess.run([tool.program, tool.input, "/dev/stdout"], stdout=file, check=True)
    assert tool.output.read_bytes() == b"first" + saved(np.int8([1]))


def test_a_named_pipe_stays_one(tool):
    np.save(tool.input, np.int8([1]))
    os.mkfifo(tool.output)
    with open(os.open(tool.output, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert tool.start(tool.input, tool.output).returncode == 0
        assert reader.read() == saved(np.int8([1])) and tool.output.is_fifo()


@pytest.mark.parametrize("byte_order", "<>")
def test_only_the_slice_of_a_large_file_is_read(tool, byte_order):
    def limit_heap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 28, 1 << 28))

    sparse = np.lib.format.open_memmap(tool.input, "w+", byte_order + "f4", (1 << 28,))
    sparse[-3:] = [1, 4, 9]
    sparse.flush()
    done = tool.start(tool.input, tool.output, "--slice=-3:", "--ops=sqrt", preexec_fn=limit_heap)
    assert done.returncode == 0, done.stderr
    assert np.load(tool.output).tolist() == [1, 2, 3]


def test_options_are_checked_before_the_data_is_read(tool):
    only_header = with_shape((9,))
    done = tool.start("/dev/stdin", tool.output, "--ops=nonsense", input=only_header, text=False)
    assert b"no op 'nonsense'" in done.stderr


@pytest.mark.parametrize("descr", ["f4", "float32", "=f4", "<f", "single", "bool", "?", "B", ">h"])
def test_other_spellings_of_a_type(tool, descr):
    array = np.array([1, 0, 1], descr)
    header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': (3,)}}"
    tool.input.write_bytes(with_header(header, array.tobytes()))
    result = tool(None)
    assert result.dtype.name == array.dtype.name and result.tolist() == [1, 0, 1]


def test_in_type_must_agree_with_the_header(tool):
    assert tool(np.float32([2]), "--in-type", "float32").tolist() == [2]
    assert "--in-type must be one of: float32" in tool.error("--in-type", "int32")


def test_output_may_be_the_input(tool):
    tool.output = tool.input
    assert tool(np.int16([1, -2, 3]), "--slice", "::-1", "--ops", "neg").tolist() == [-3, 2, -1]
