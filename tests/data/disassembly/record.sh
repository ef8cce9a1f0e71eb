#!/bin/bash
# Makes the listings in this folder. Needs clang-14, llvm-14, and binutils for aarch64-linux-gnu and riscv64-linux-gnu.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# list NAME PROGRAM FLAG...
list() { "${@:2}" -d "$work/sample" | sed -n '/>:$/,$p' >"$1.txt"; }

for target in x86_64 aarch64 riscv64; do
  tools=$target-linux-gnu
  clang-14 --target="$tools" -O2 -fno-unroll-loops -ffreestanding -fPIE -c sample.c -o "$work/sample.o"
  "$tools-ld" "$work/sample.o" -o "$work/sample"
  list "$target-gnu" "$tools-objdump"
  list "$target-llvm" llvm-objdump-14
  case $target in
    x86_64)
      list "$target-gnu-intel" "$tools-objdump" -M intel --no-show-raw-insn
      list "$target-llvm-intel" llvm-objdump-14 -M intel --no-show-raw-insn
      ;;
    riscv64)
      list "$target-gnu-plain" "$tools-objdump" -M no-aliases,numeric --no-show-raw-insn
      list "$target-llvm-plain" llvm-objdump-14 -M no-aliases,numeric --no-show-raw-insn
      ;;
  esac
done
