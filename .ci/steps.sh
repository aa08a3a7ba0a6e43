# shellcheck shell=bash
# The steps of .ci/run. They start in this order, so the longest come first.
# shellcheck disable=SC2034
steps=(gcc tidy vendoring sanitizers aarch64 armv7 targets clang bench threads fuzz lint)

step_packages() {
  local packages=(
    g++ cmake git ninja-build pkg-config
    clang-16 clang-19 libclang-rt-19-dev clang-format-19 clang-tidy-22
    libc++-19-dev libc++abi-19-dev
    shellcheck flake8 mypy python3-numpy python3-pytest
    catch2 libmpfr-dev python3-onnx libarmnn-dev libarmnn-cpuref-backend22
    ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd mesa-opencl-icd oclgrind
    qemu-user g++-aarch64-linux-gnu g++-arm-linux-gnueabihf g++-riscv64-linux-gnu
    g++-mingw-w64-x86-64-posix wine wine64
    gcc-arm-none-eabi libnewlib-arm-none-eabi libstdc++-arm-none-eabi-newlib qemu-system-arm
    nodejs lld-19 wasi-libc libc++-19-dev-wasm32 libc++abi-19-dev-wasm32 libclang-rt-19-dev-wasm32
    libxnnpack-dev libpthreadpool-dev libcpuinfo-dev
  )
  export DEBIAN_FRONTEND=noninteractive
  apt-get update -q
  apt-get install -y -q --no-install-recommends "${packages[@]}"
}

# run_tests NAME ARG...: ./dev test in a build folder of its own.
run_tests() {
  local name=$1 cross=()
  shift
  if [[ ${1:-} == --cross ]]; then
    cross=("$1" "$2")
    shift 2
  fi
  BUILD_DIR=$PWD/build/ci/$name ./dev test "${cross[@]}" -Dwerror=true "$@"
}

# Every test, on every back end that this CPU has.
step_gcc() {
  LANEWISE_REQUIRE_OPENCL=1 run_tests gcc -Dthorough=true -Dopencl=enabled
  # A test must not go missing because its package did.
  if meson_tool test -C build/ci/gcc --no-rebuild --list --suite skipped |
    grep ' (' | grep -v 'this build does not target it\|this CPU lacks'; then
    return 1
  fi
}

# The step below runs the other suites with Clang, and `targets` its optimized workloads.
step_clang() {
  CXX=clang++-19 run_tests clang -Dbackends=avx2 -Dexamples=false -Dopencl=disabled \
    --suite backends --suite map
}

# The suite `map` only runs the compiler, just as it does in the step above.
step_sanitizers() {
  CXX=clang++-19 CXXFLAGS=-fno-sanitize-recover=all run_tests sanitizers \
    -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=0 -Dbackends=avx2 \
    -Dexamples=false -Dopencl=disabled --no-suite map
}

# The tests that start threads, under ThreadSanitizer.
step_threads() {
  CXX=clang++-19 run_tests threads -Db_sanitize=thread -Db_lundef=false -Doptimization=0 \
    -Dbackends=sse2 -Dexamples=false -Dopencl=disabled --suite threads
}

step_fuzz() {
  BUILD_DIR=build/ci/fuzz tests/fuzz/run
}

# Armv8.0, and the tests of narrow data again on Armv8.2. Armv7 runs the suites that need no SIMD.
step_aarch64() {
  run_tests aarch64 --cross aarch64 -Dbackends=neon64 -Dexamples=false -Dopencl=disabled \
    --no-suite common --no-suite map
}

step_armv7() {
  run_tests armv7 --cross armv7 -Dbackends=neon -Dexamples=false -Dopencl=disabled
}

run_pytest() {
  PATH=$PWD/.deps/meson/only:$PATH /usr/bin/python3 -B -m pytest -q -p no:cacheprovider \
    --durations=10 "$@"
}

step_vendoring() { run_pytest tests/vendoring; }

# WebAssembly, Cortex-M, RISC-V, Armv7 without VFPv4, Wine, the newest compilers, and -ffast-math.
step_targets() { run_pytest tests/targets; }

meson_tool() { PATH=$PWD/.deps/meson/only:$PATH meson "$@"; }

# configure NAME OPTION...: a fresh build folder that has all the libraries.
configure() {
  local folder=build/ci/$1 libraries
  shift
  libraries=$(./dev deps)
  rm -rf "$folder"
  PKG_CONFIG_PATH=$libraries meson_tool setup "$folder" "$@"
}

# The benchmarks build, with every peer. They are not run: a shared machine gives no timings.
# The tidy step reads their code for the host's own instruction set, so this one takes the baseline.
step_bench() {
  CXXFLAGS='-O0 -march=x86-64' configure bench -Dwerror=true -Dtests=false -Dexamples=false
  ninja -C build/ci/bench ${JOBS:+-j "$JOBS"} bench/lanewise-{bench,accuracy,layouts,neon-counts}
}

# Version 22 is five times as fast as 19 here, because it does not search system headers.
step_tidy() {
  local tidy=(clang-tidy-22 --quiet --config-file .clang-tidy) failed=0 file target xsimd
  CXX=clang++-19 configure tidy -Dbackends=avx2 -Dunity=on -Dunity_size=1000
  while read -r file; do
    "${tidy[@]}" -p build/ci/tidy "$file" || failed=1
  done < <(find build/ci/tidy -name '*-unity0.cpp' ! -name 'layer-avx*')

  # What is in no Meson target. The large peers' headers are small.
  local peers=$PWD/build/ci/peer-headers
  micromamba create -y -q -p "$peers" --override-channels -c conda-forge --no-deps mkl-include onednn
  local flags=(-std=c++20 -Iinclude -Itests -Ibench -isystem "$peers/include" -DRUN=run_sse2)
  read -ra xsimd < <(PKG_CONFIG_PATH=$(./dev deps) pkg-config --cflags xsimd | sed 's/-I/-isystem /')
  while read -r file; do
    grep -rqF --include='*-unity0.cpp' "/$file" build/ci/tidy ||
      "${tidy[@]}" "$file" -- "${flags[@]}" -DLANEWISE_SCALAR_ONLY || failed=1
  done < <(git ls-files '*.cpp')
  for target in '--target=aarch64-linux-gnu -march=armv8.2-a+fp16+dotprod+bf16' \
    '--target=arm-linux-gnueabihf -mfpu=neon-vfpv4' \
    '--target=wasm32-wasi --sysroot=/usr -msimd128 -nostdinc++ -isystem /usr/include/wasm32-wasi/c++/v1' \
    '-march=x86-64-v4 -mavx512ifma -mavx512vbmi'; do
    # shellcheck disable=SC2086
    "${tidy[@]}" include/lanewise/lanewise.hpp -- "${flags[@]}" "${xsimd[@]}" $target || failed=1
  done
  return $failed
}

step_lint() {
  git ls-files -z '*.hpp' '*.cpp' | xargs -0 clang-format-19 --dry-run --Werror
  shellcheck dev .ci/run .ci/steps.sh tests/fuzz/run
  git ls-files -z '*.py' | xargs -0 /usr/bin/python3 -m flake8
  git ls-files -z '*.py' ':!tests' |
    xargs -0 /usr/bin/python3 -m mypy --disallow-untyped-defs --ignore-missing-imports \
      --cache-dir build/ci/mypy
}
