"""Each ordinary way of adopting lanewise, from a consumer project outside the checkout."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest

from harness import HERE, ROOT, attempt, copy_project, include_dir, library_path, run

VERSION = ".".join(re.findall(r"_VERSION_\w+ (\d+)",
                              (ROOT / "include/lanewise/version.hpp").read_text()))


def check(program, backend="sse2"):
    assert run(program) == f"{VERSION} {backend} 1 2 3\n"


@pytest.fixture
def consumer(tmp_path):
    return Path(shutil.copytree(HERE / "consumer", tmp_path / "consumer"))


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    path = tmp_path_factory.mktemp("repository")
    copy_project(path)
    run("git", "init", "-q", "-b", "main", cwd=path)
    run("git", "add", ".", cwd=path)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid",
        "commit", "-qm", "Snapshot", cwd=path)
    return path


def meson_setup(source, build, *options, libraries=None):
    path = library_path() if libraries is None else libraries
    return run("meson", "setup", build, source, *options, env={"PKG_CONFIG_PATH": path})


def meson_build(consumer, *options, **settings):
    build = consumer / "build"
    log = meson_setup(consumer, build, *options, **settings)
    targets = json.loads(run("meson", "introspect", "--targets", build))
    assert [target["name"] for target in targets] == ["consumer"]
    assert "catch2" not in log.lower() and "WARNING" not in log
    run("ninja", "-C", build)
    return build / "consumer"


def cmake_command(consumer, prefixes=(), **variables):
    variables["CMAKE_PREFIX_PATH"] = ";".join(map(str, [*prefixes, include_dir("xsimd").parent]))
    return ["cmake", "-GNinja", "-S", consumer, "-B", consumer / "build",
            *(f"-D{name}={value}" for name, value in variables.items())]


def cmake_build(consumer, **variables):
    run(*cmake_command(consumer, **variables))
    run("ninja", "-C", consumer / "build")
    return consumer / "build/consumer"


def test_copied_headers(consumer):
    shutil.copytree(ROOT / "include", consumer / "include")
    run("g++", "-std=c++20", "-Iinclude", "-I", include_dir("xsimd"), "main.cpp", cwd=consumer)
    check(consumer / "a.out")


def only_error(*flags):
    # MinGW cannot see an xsimd in /usr/include.
    done = attempt("x86_64-w64-mingw32-g++", "-std=c++20", "-fsyntax-only", "-I", ROOT / "include",
                   *flags, HERE / "consumer/main.cpp")
    errors = [line for line in done.stderr.splitlines() if "error:" in line]
    assert done.returncode != 0 and len(errors) == 1, done.stderr[:4000]
    return errors[0]


def test_missing_xsimd_is_one_error():
    assert re.search(r"xsimd 14\.2", only_error())


def test_old_xsimd_is_one_error(tmp_path):
    config = tmp_path / "xsimd/config/xsimd_config.hpp"
    config.parent.mkdir(parents=True)
    config.write_text("#define XSIMD_VERSION_MAJOR 14\n#define XSIMD_VERSION_MINOR 1\n")
    (tmp_path / "xsimd/xsimd.hpp").write_text('#include "config/xsimd_config.hpp"\n')
    assert re.search(r"xsimd 14\.2", only_error("-I", tmp_path))


def test_meson_wrap_with_a_git_url(consumer, repository):
    (consumer / "subprojects").mkdir()
    (consumer / "subprojects/lanewise.wrap").write_text(
        f"[wrap-git]\nurl = {repository.as_uri()}\nrevision = main\n"
        "[provide]\ndependency_names = lanewise\n")
    check(meson_build(consumer))


def test_meson_subproject_without_xsimd(consumer):
    copy_project(consumer / "subprojects/lanewise")
    check(meson_build(consumer, "-Dlanewise:scalar_only=true", libraries=""), "scalar")


def serve_xsimd_locally(project, folder):
    """Points the project's wrap at an archive of the installed xsimd, laid out as the real one."""
    wrap = project / "subprojects/xsimd.wrap"
    text = wrap.read_text()
    name = re.search(r"directory = (.*)", text)[1]
    shutil.copytree(include_dir("xsimd") / "xsimd", folder / name / "include/xsimd")
    archive = Path(shutil.make_archive(folder / name, "gztar", folder, name))
    text = re.sub(r"(?<=source_url = ).*", archive.as_uri(), text)
    text = re.sub(r"(?<=source_hash = ).*", hashlib.sha256(archive.read_bytes()).hexdigest(), text)
    wrap.write_text(text)


def test_meson_subproject_fetches_xsimd(consumer, tmp_path):
    copy_project(consumer / "subprojects/lanewise")
    serve_xsimd_locally(consumer / "subprojects/lanewise", tmp_path)
    check(meson_build(consumer, "--force-fallback-for=xsimd", libraries=""))


@pytest.mark.parametrize("order", ["never", "first", "last"])
def test_cmake_fetches_xsimd_whenever_the_user_fetches_it_too(consumer, tmp_path, order):
    copy_project(tmp_path / "lanewise")
    serve_xsimd_locally(tmp_path / "lanewise", tmp_path)
    (tmp_path / "own").mkdir()
    (tmp_path / "own/CMakeLists.txt").write_text(f"""
        add_library(xsimd INTERFACE)
        add_library(xsimd::xsimd ALIAS xsimd)
        target_include_directories(xsimd INTERFACE "{include_dir('xsimd')}")""")
    own = {} if order == "never" else {"OWN_XSIMD": tmp_path / "own", "OWN_XSIMD_COMES": order}
    check(cmake_build(consumer, WAY="add_subdirectory", FROM=tmp_path / "lanewise",
                      CMAKE_DISABLE_FIND_PACKAGE_xsimd="ON", **own))
    assert (consumer / "build/_deps/lanewise_xsimd-src").exists() == (order != "first")


def test_cmake_spares_gcc_for_arm_its_abi_notes(consumer, repository):
    run(*cmake_command(consumer, WAY="add_subdirectory", FROM=repository,
                       CMAKE_SYSTEM_NAME="Linux", CMAKE_SYSTEM_PROCESSOR="aarch64",
                       CMAKE_CXX_COMPILER="aarch64-linux-gnu-g++"))
    assert "note:" not in run("ninja", "-C", consumer / "build")


def test_cmake_add_subdirectory_without_xsimd(consumer, repository):
    check(cmake_build(consumer, WAY="add_subdirectory", FROM=repository, LANEWISE_SCALAR_ONLY="ON"),
          "scalar")


def test_cmake_fetch_content(consumer, repository):
    check(cmake_build(consumer, WAY="FetchContent", FROM=repository.as_uri(), PRECOMPILE="ON"))
    assert list((consumer / "build").rglob("*.gch"))
    # The consumer states no version, so CMake's cache holds that of its first subproject.
    assert f"CMAKE_PROJECT_VERSION:STATIC={VERSION}\n" in (
        consumer / "build/CMakeCache.txt").read_text()


@pytest.fixture(scope="module")
def prefix(repository, tmp_path_factory):
    """lanewise, installed from its `meson dist` archive."""
    work = tmp_path_factory.mktemp("install")
    headers_only = ["-Dtests=false", "-Dexamples=false", "-Dbench=false"]
    meson_setup(repository, work / "dist", *headers_only)
    run("meson", "dist", "-C", work / "dist", "--no-tests", "--formats=gztar")
    shutil.unpack_archive(work / f"dist/meson-dist/lanewise-{VERSION}.tar.gz", work)
    meson_setup(work / f"lanewise-{VERSION}", work / "build", *headers_only,
                "--prefix", work / "prefix")
    run("meson", "install", "-C", work / "build")
    shutil.rmtree(work / f"lanewise-{VERSION}")
    return work / "prefix"


def test_installed_for_pkg_config(consumer, prefix):
    env = {"PKG_CONFIG_PATH": f"{prefix}/share/pkgconfig:{library_path()}"}
    assert run("pkg-config", "--modversion", "lanewise", env=env).strip() == VERSION
    flags = run("pkg-config", "--cflags", "lanewise", env=env).split()
    run("g++", "-std=c++20", *flags, "main.cpp", cwd=consumer)
    check(consumer / "a.out")


def test_installed_for_cmake_and_moved(consumer, prefix, tmp_path):
    moved = shutil.copytree(prefix, tmp_path / "moved")
    check(cmake_build(consumer, prefixes=[moved], WAY="find_package", WANTED=VERSION))
    assert str(prefix) not in (consumer / "build/build.ninja").read_text()


def test_cmake_refuses_an_install_that_is_too_old(consumer, prefix):
    done = attempt(*cmake_command(consumer, [prefix], WAY="find_package", WANTED=f"{VERSION}.1"))
    assert done.returncode != 0 and f"version: {VERSION}" in done.stderr


def test_cmake_judges_versions_and_ranges_as_its_own_version_file_does(prefix, tmp_path):
    requests = ["0.1", VERSION, "0.99", "1", f"0.1...<{VERSION}", f"0.1...{VERSION}", "0.1...0.2",
                f"{VERSION}...0.99", f"{VERSION}.1...0.99", "0.1...<1", "0.1...1", "0.1...<2"]
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.19)
        project(ranges NONE)
        include(CMakePackageConfigHelpers)
        set(LANEWISE_SCALAR_ONLY ON)
        file(WRITE model/modelConfig.cmake "")
        write_basic_package_version_file("{tmp_path}/model/modelConfigVersion.cmake"
          VERSION {VERSION} COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
        foreach(request {" ".join(requests)})
          find_package(lanewise ${{request}} QUIET PATHS "{prefix}")
          find_package(model ${{request}} QUIET PATHS "{tmp_path}/model")
          message(STATUS "found ${{lanewise_FOUND}} ${{model_FOUND}}")
        endforeach()""")
    found = re.findall(r"found (\d) (\d)", run("cmake", "-S", tmp_path, "-B", tmp_path / "build"))
    ours, theirs = map("".join, zip(*found))
    assert ours == theirs == "110001010100"


@pytest.mark.parametrize("version, usable", [("15.0.0", True), ("13.2.0", False)])
def test_cmake_takes_a_newer_xsimd_and_no_older_one(consumer, prefix, tmp_path, version, usable):
    other = tmp_path / "xsimd"
    for folder in ["include/xsimd", "share/cmake/xsimd"]:
        shutil.copytree(include_dir("xsimd").parent / folder, other / folder)
    stated = other / "share/cmake/xsimd/xsimdConfigVersion.cmake"
    stated.write_text(re.sub(r'"\d+\.\d+\.\d+"', f'"{version}"', stated.read_text()))
    done = attempt(*cmake_command(consumer, WAY="find_package"),
                   f"-DCMAKE_PREFIX_PATH={prefix};{other}")
    assert (done.returncode == 0) == usable, done.stderr
    assert usable or "needs xsimd 14.2" in done.stderr
