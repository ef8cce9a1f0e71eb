#!/bin/bash
# Records the files of this folder. Run it as root in a copy at /tmp/demo, under `unshare --uts`, since perf keeps paths
# and the host's name.
set -euo pipefail

hostname demo
cc -O1 -fno-omit-frame-pointer -pthread work.c -o work

record() { perf record -q -N --no-bpf-event "$@" ./work all 30; }

# keep NAME: compresses perf.data, and lists each of its samples as perf sees it.
keep() {
  perf script -i perf.data -G -F comm,period,event,ip,dso | zstd -19 >"$1.script.zst"
  zstd -19 <perf.data >"$1.data.zst"
}

record -F 499 -g -k mono -e 'cpu-clock,page-faults/period=20/'
keep chains
record -F 499 -g -e cpu-clock --buildid-mmap -o - >perf.data
keep pipe
record -F 499 -g -e cpu-clock -z -m 2
keep compressed
record -c 2000000 --per-thread -e '{cpu-clock,page-faults}:S'
keep group
record -F 199 -e cpu-clock --call-graph dwarf,64 -d -W -R --phys-data --data-page-size --code-page-size --sample-cpu \
  --sample-identifier --transaction --all-cgroups -Iax,bx --switch-events
keep fields
