"""What the vendoring tests share. They need an x86-64 host and the packages of .ci/run."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]
WASM = ("--target=wasm32-wasi --sysroot=/usr -fno-exceptions -nostdinc++ "
        "-isystem /usr/include/wasm32-wasi/c++/v1")


def attempt(*command, cwd=None, env=None, input=None):
    return subprocess.run([str(word) for word in command], cwd=cwd, text=True, capture_output=True,
                          env={**os.environ, **(env or {})}, input=input)


def run(*command, **settings):
    """The output of a command that must succeed."""
    done = attempt(*command, **settings)
    assert done.returncode == 0, f"{' '.join(done.args)}\n{done.stdout}\n{done.stderr[:8000]}"
    return done.stdout


@functools.cache
def library_path():
    return run(ROOT / "dev", "deps").strip()


@functools.cache
def include_dir(module):
    found = run("pkg-config", "--variable=includedir", module,
                env={"PKG_CONFIG_PATH": library_path()})
    return Path(found.strip())


def compile_cpp(compiler, *arguments):
    """Compiles as a user who added both include paths and turned the warnings on."""
    run(compiler, "-std=c++20", *WARNINGS, "-I", ROOT / "include",
        "-isystem", include_dir("xsimd"), *arguments)


def run_x86(program, flags):
    """Runs a program built with `flags`, under qemu if it needs AVX2 and this CPU has none."""
    emulate = "-march=x86-64-v3" in flags and not cpu_has("avx2")
    return run(*(["qemu-x86_64", "-cpu", "max"] if emulate else []), program)


def cpu_has(feature):
    return feature in Path("/proc/cpuinfo").read_text().split()


def copy_project(destination):
    """Copies the files that git tracks, as they are now."""
    for name in run("git", "ls-files", "-z", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, destination / name)
