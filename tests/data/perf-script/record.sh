#!/bin/bash
# Records the files of this folder. Run it as root in a copy at /tmp/demo, since perf prints paths.
set -euo pipefail

g++ -x c++ -O2 -g -fno-omit-frame-pointer -fno-optimize-sibling-calls -pthread shop.cc.txt -o shop
mkdir -p 'my (old) app+0x1 :)'
cp shop 'my (old) app+0x1 :)/dd'

record() { perf record -q -N -o perf.data "$@"; }

# Prints the one recording in many ways, each under a line that gives the options.
print_all() {
  local details=(addr iregs uregs data_src weight phys_addr misc tod insn insnlen flags data_page_size code_page_size
    ins_lat cpu pid srccode)
  local all
  all=$(printf ',+%s' "${details[@]}")
  for options in -F+ip --ns --Latency --deltatime --show-{mmap,task,round,switch}-events "${details[@]/#/-F+}" \
    "-F${all:1}" -F{comm,}{,\,tid}{,\,time}{,\,period}{,\,event},ip,sym{,\,dso\,symoff}; do
    echo "== ${options/-F,/-F}"
    perf script "${options/-F,/-F}"
  done
}

detailed=(-F 299 -d -W --phys-data --data-page-size --code-page-size --sample-cpu -k mono -Iax '--user-regs=ax,bx'
  --switch-events -e 'cpu-clock,page-faults/period=300/')
record "${detailed[@]}" -g ./shop
print_all | zstd -19 >fields-chains.txt.zst
record "${detailed[@]}" ./shop
print_all | zstd -19 >fields-flat.txt.zst

record -F 299 -e cpu-clock:u --call-graph dwarf ./shop
perf script -F+srcline >srcline.txt
record -F 299 -e cpu-clock:u ./my*/dd
perf script >odd-path.txt
record -g -e syscalls:sys_enter_clock_nanosleep ./shop
perf script >tracepoint.txt
