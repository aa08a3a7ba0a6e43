"""The NumPy in docs/reductions.md gives the library's bits."""

from pathlib import Path

import numpy as np
import pytest

PAGE = (Path(__file__).parents[2] / "docs/reductions.md").read_text(encoding="utf-8")
LENGTHS = [1, 7, 64, 197, 513, 2560, 70001]


@pytest.fixture
def model(tool):
    names = {"np": np, "exp": lambda x: tool(x, "--ops", "exp"),
             "log": lambda x: tool(np.array([x]), "--ops", "log")}
    exec(PAGE.split("```python\n")[1].split("```")[0], names)
    return names


def rows(rng, length, dtype):
    """The last has a large mean."""
    return (rng.normal(0, 3, (3, length)) + [[0], [1], [1000]]).astype(dtype)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("op, formula", [
    ("sum({})", "total(x)"),
    ("mean({})", "mean(x)"),
    ("softmax({})", "softmax(x)"),
    ("log_softmax({})", "log_softmax(x)"),
])
def test_along_rows_and_columns(tool, rng, model, dtype, op, formula):
    for length in LENGTHS:
        x = rows(rng, length, dtype)
        expected = np.array([eval(formula, model, {"x": row}) for row in x])
        assert tool(x, "--ops", op.format(1)).tobytes() == expected.tobytes()
        columns = np.tile(x, (11, 1)).T.copy()
        assert tool(columns, "--ops", op.format(0)).T[:3].tobytes() == expected.tobytes()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_norms(tool, rng, model, dtype):
    for length in LENGTHS:
        x = rows(rng, length, dtype)
        weight, bias, epsilon = dtype(1.25), dtype(-0.375), dtype(0.125)
        expected = np.array([model["rms_norm"](row, weight, epsilon) for row in x])
        assert tool(x, "--ops", "rms_norm(1.25,0.125)").tobytes() == expected.tobytes()
        expected = np.array([model["layer_norm"](row, weight, bias, epsilon) for row in x])
        assert tool(x, "--ops", "layer_norm(1.25,-0.375,0.125)").tobytes() == expected.tobytes()
