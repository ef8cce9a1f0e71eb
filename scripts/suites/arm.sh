# shellcheck shell=bash
# The delta on AArch64: natively on such a machine, and otherwise cross-compiled and emulated.

# build_arm_project FOLDER TARGET [CMAKE_OPTION...]
build_arm_project() {
  build_test_project tests/arm "$@" -DCMAKE_BUILD_TYPE=Release -DINGLE_WERROR="${CI:+ON}"
}

emulate_arm() { qemu-aarch64 -L /usr/aarch64-linux-gnu "$@"; }

compare_arm_with_host() {
  local inputs=(build/arm/generated.scrapes tests/fuzz/seeds/delta/*)
  build_arm_project build/arm-host print_deltas
  emulate_arm build/arm/make_scrapes >build/arm/generated.scrapes
  emulate_arm build/arm/print_deltas "${inputs[@]}" >build/arm/deltas
  build/arm-host/print_deltas "${inputs[@]}" >build/arm-host/deltas
  cmp build/arm/deltas build/arm-host/deltas || die "the deltas on Arm differ from those on $(uname -m)"
  echo "Arm and $(uname -m) wrote the same $(wc -c <build/arm/deltas) bytes"
}

suite_arm() {
  need_build_tools
  need googletest:package:
  if [[ $(uname -m) == aarch64 ]]; then
    build_arm_project build/arm delta_test
    build/arm/delta_test --gtest_brief=1
    return
  fi
  need g++-aarch64-linux-gnu:program:aarch64-linux-gnu-g++ qemu-user:program:qemu-aarch64
  build_arm_project build/arm all \
    -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
  emulate_arm build/arm/delta_test --gtest_brief=1
  compare_arm_with_host
}
