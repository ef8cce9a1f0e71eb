# shellcheck shell=bash
# The fuzzers of tests/fuzz. See docs/fuzzing.md.

# build_test_project SOURCE FOLDER TARGET [CMAKE_OPTION...]: for the projects in tests/ that need another compiler.
build_test_project() {
  local source=$1 folder=$2 target=$3
  shift 3
  say "Building $folder"
  cmake -S "$source" -B "$folder" -G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=ccache --log-level=WARNING "$@" >/dev/null
  CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 \
    cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$target" >&2
}

# fuzz NAME SECONDS. What it learns is kept for the next campaign.
fuzz() {
  local corpus=build/fuzz/corpus/$1
  mkdir -p "$corpus"
  "build/fuzz/$1_fuzzer" -max_total_time="$2" -max_len=10000 -timeout=20 -print_final_stats=1 \
    -entropic_scale_per_exec_time=1 -artifact_prefix="build/fuzz/$1-" "$corpus" "tests/fuzz/seeds/$1"
}

suite_fuzz() {
  local name
  need_build_tools
  need clang-14:program:clang++-14 libclang-rt-14-dev:package:
  build_test_project tests/fuzz build/fuzz all -DCMAKE_CXX_COMPILER=clang++-14
  for name in ${INGLE_FUZZERS:-delta pprof}; do
    "build/fuzz/${name}_fuzzer" "tests/fuzz/seeds/$name"/*
    ((${INGLE_FUZZ_SECONDS:-0} == 0)) || fuzz "$name" "$INGLE_FUZZ_SECONDS"
  done
}
