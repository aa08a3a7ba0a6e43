"""Runs the program named by LANEWISE_NPY in a scratch folder."""

import os
import re
import subprocess

import numpy as np
import pytest


class Tool:
    def __init__(self, folder):
        self.program = os.path.abspath(os.environ["LANEWISE_NPY"])
        self.folder = folder
        self.input = folder / "in.npy"
        self.output = folder / "out.npy"

    def start(self, *arguments, text=True, **settings):
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=text, timeout=300, **settings)

    def __call__(self, array, *options):
        """The tool's result for `array`, or for the input file as it is if that is None."""
        if array is not None:
            np.save(self.input, array)
        done = self.start(self.input, self.output, *options)
        assert done.returncode == 0, done.stderr
        return np.load(self.output)

    def error(self, *options, **settings):
        """The message of a run that must fail and leave the folder as it was."""
        self.output.write_bytes(b"an earlier result")
        before = sorted(self.folder.iterdir())
        done = self.start(self.input, self.output, *options, **settings)
        assert done.returncode == 1, done.stderr
        assert done.stderr.startswith("lanewise-npy: ") and done.stderr.count("\n") == 1
        assert self.output.read_bytes() == b"an earlier result"
        assert sorted(self.folder.iterdir()) == before
        return done.stderr


@pytest.fixture
def tool(tmp_path):
    return Tool(tmp_path)


@pytest.fixture(params=["cpu", "opencl"])
def backend(request, tool):
    """What to give as --backend. The test is skipped if there is no such device."""
    np.save(tool.input, np.zeros(0, np.float32))
    done = tool.start(tool.input, tool.output, "--backend", request.param)
    absent = re.search("without OpenCL|no OpenCL (platform|device)", done.stderr)
    if absent and "LANEWISE_REQUIRE_OPENCL" not in os.environ:
        pytest.skip(done.stderr)
    return request.param


@pytest.fixture
def rng():
    return np.random.default_rng(7)
