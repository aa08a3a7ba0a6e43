"""ONNX's node tests, as workloads: each case of one node whose op type is in operators.py."""

import inspect
import os
from collections import Counter
from pathlib import Path

import numpy as np
import onnx

import formats
from formats import Absent
from operators import OPERATORS
from workloads import SUB_BYTE, copy, opaque, type_of

VECTORS = Path(os.environ["LANEWISE_ONNX_VECTORS"])
CASES = 941
# The expected values of these are written out with four or six decimals.
ROUGH = {"test_averagepool_2d_ceil_last_window_starts_on_pad": lambda expected: 1e-4,
         "test_gridsample_bicubic": lambda expected: 1e-4,
         "test_gridsample_bicubic_align_corners_1_additional_1": lambda expected: 2e-6}
# The greatest bits, less the sign, that are not a NaN.
BELOW_NAN = {"float8_e4m3": 0x7E, "float8_e5m2": 0x7C, "float16": 0x7C00, "bfloat16": 0x7F80,
             "float32": 0x7F8 << 20, "float64": 0x7FF << 52}


def stored_bytes(proto, name):
    if proto.raw_data:
        return np.frombuffer(proto.raw_data, np.uint8).copy()
    size = opaque(name).itemsize
    if proto.float_data or proto.double_data:
        return np.array([*proto.float_data, *proto.double_data], name).view(np.uint8)
    numbers = [*proto.int32_data, *proto.int64_data, *proto.uint64_data]
    return np.array([n % 2**(8 * size) for n in numbers], f"u{size}").view(np.uint8)


def tensor_of(proto):
    if proto.data_type == formats.FLOAT4:
        return formats.from_float4(stored_bytes(proto, "uint8").view(opaque("uint8")), proto.dims)
    name = formats.type_named(proto.data_type)
    if name in SUB_BYTE:
        return formats.unpacked(stored_bytes(proto, name).view(opaque("uint8")), proto.dims, name)
    return stored_bytes(proto, name).view(opaque(name)).reshape(proto.dims)


def value_of(attribute):
    value = onnx.helper.get_attribute_value(attribute)
    if isinstance(value, onnx.TensorProto):
        return tensor_of(value)
    return value.decode() if isinstance(value, bytes) else value


def check_result(found, proto, tolerance):
    name = formats.type_named(proto.data_type)
    assert (type_of(found), found.shape) == (name, tuple(proto.dims))
    found = formats.packed(found) if name in SUB_BYTE else copy(found)
    bits = np.dtype(f"u{found.itemsize}")
    found, expected = found.reshape(-1).view(bits), stored_bytes(proto, name).view(bits)
    agree = found == expected
    if name in BELOW_NAN:
        magnitude = bits.type(np.iinfo(bits).max >> 1)
        agree |= np.minimum(found & magnitude, expected & magnitude) > bits.type(BELOW_NAN[name])
    if tolerance and name in ("float16", "float32", "float64"):
        found, expected = found.view(name), expected.view(name)
        with np.errstate(invalid="ignore"):
            agree |= np.isfinite(expected) & (np.abs(found - expected) <= tolerance(expected))
    assert agree.all(), f"{found[~agree]} where ONNX has {expected[~agree]}"


def check_case(folder, graph):
    node = graph.node[0]
    entry, tolerance = OPERATORS[node.op_type]
    if not all(value.type.HasField("tensor_type") for value in graph.input):
        raise Absent("a sequence or an optional")
    given, expected = ([onnx.load_tensor(folder / "test_data_set_0" / f"{side}_{i}.pb")
                        for i in range(len(values))]
                       for side, values in (("input", graph.input), ("output", graph.output)))
    for proto in expected:
        formats.type_named(proto.data_type)
    inputs = {value.name: tensor_of(proto) for value, proto in zip(graph.input, given)}
    attributes = {attribute.name: value_of(attribute) for attribute in node.attribute}
    if "outputs" in inspect.signature(entry).parameters:
        attributes["outputs"] = len(expected)
    results = entry(*map(inputs.get, node.input), **attributes)
    results = results if isinstance(results, tuple) else [results]
    assert len(results) >= len(expected)
    for found, proto in zip(results, expected):
        check_result(found, proto, ROUGH.get(folder.name, tolerance))


def test_node_vectors():
    passed, left_out, failed = Counter(), Counter(), {}
    for folder in sorted(VECTORS.iterdir()):
        graph = onnx.load(str(folder / "model.onnx")).graph
        # An expanded case repeats another, as a graph of simpler nodes.
        if "_expanded" in folder.name or len(graph.node) != 1:
            continue
        try:
            if graph.node[0].op_type not in OPERATORS:
                raise Absent("an op type")
            check_case(folder, graph)
            passed[graph.node[0].op_type] += 1
        except Absent as lack:
            left_out[str(lack)] += 1
        except Exception as error:
            failed[folder.name] = repr(error)
    print(f"{sum(passed.values())} cases of {len(passed)} op types pass. Absent: {dict(left_out)}")
    assert not failed, "\n".join(f"{name}: {error}" for name, error in failed.items())
    assert set(passed) == set(OPERATORS)
    assert sum(passed.values()) == CASES
