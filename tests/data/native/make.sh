#!/bin/sh
# Makes the files of this folder. Needs Debian 12's g++, clang-14, lld-14 and llvm-14.
set -eu
cd "$(dirname "$0")"

# build NAME COMPILER FLAG...
build() {
  name=$1
  shift
  "$@" -x c++ -O2 -g -fdebug-prefix-map="$PWD=/src" -nostartfiles -Wl,--build-id=sha1,-e,checkout -o "$name" shop.cc.txt
}

# What LLVM's tools say of each instruction of NAME. They would take RISC-V's local labels for functions.
describe() {
  llvm-objcopy-14 --discard-locals "$1" plain
  llvm-objdump-14 -d -j .text --no-show-raw-insn --print-imm-hex plain | grep '^ *[0-9a-f]*:' |
    sed 's/[[:space:]][[:space:]]*/ /g; s/^ //' >"$1.code"
  sed 's/^/0x/; s/:.*//' "$1.code" | llvm-symbolizer-14 --obj=plain --pretty-print --print-address --no-demangle >"$1.frames"
  rm plain
}

foreign="-DRATE=7 -shared -fPIC -nostdlib -fuse-ld=lld-14 -fno-unroll-loops -Wl,-Bsymbolic-functions"
build gcc g++ -DRATE=7 -fPIE -pie
build gcc-fixed g++ -DRATE=7 -fno-PIE -no-pie -gdwarf-4
build gcc-other g++ -DRATE=9 -fPIE -pie
build clang clang++-14 -DRATE=7 -fPIE -pie -fuse-ld=lld-14 -fno-unroll-loops -Wl,--as-needed
# shellcheck disable=SC2086
build aarch64 clang++-14 --target=aarch64-linux-gnu $foreign
# shellcheck disable=SC2086
build riscv64 clang++-14 --target=riscv64-linux-gnu -mno-relax $foreign
for name in gcc gcc-fixed clang aarch64 riscv64; do describe "$name"; done

for name in gcc clang; do
  objcopy --only-keep-debug --compress-debug-sections=zlib "$name" "$name.debug"
  objcopy --strip-all "$name" "$name.stripped"
done
objcopy --compress-debug-sections=zstd gcc.debug gcc.zstd
objcopy --compress-debug-sections=zlib-gnu gcc.debug gcc.zdebug
objcopy --remove-section=.note.gnu.build-id gcc gcc.anonymous
chmod -x gcc* clang* aarch64 riscv64
