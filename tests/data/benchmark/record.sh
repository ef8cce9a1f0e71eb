#!/bin/bash
# Records the profiles of this folder. It needs g++, perf and ingle on PATH.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

record() {
  g++ -x c++ -O2 -g "${@:2}" blur.cc.txt -o "$work/blur"
  perf record -q -N -e cpu-clock:u,page-faults:u -o "$work/perf.data" "$work/blur"
  # The focus keeps the code of the C library out of the file.
  ingle convert "$work/perf.data" --focus "^picture::" -o "$1.lntprof"
}

record before
record after -DBY_ROWS
