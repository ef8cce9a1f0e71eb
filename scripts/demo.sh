# shellcheck shell=bash
# ./dev run: the server, and a small fleet of the example for it to scrape.

demo_dir=build/demo

# NODE VERSION [FLAG...]
demo_nodes=("n1 v1" "n2 v1" "n3 v1 -tags 56000" "n4 v2" "n5 v2" "n6 v2")
demo_leaking_node=1 # With --leak. Version 1 collects its garbage often, so its heap profile is always fresh.

stop_demo() {
  local running
  trap - EXIT
  mapfile -t running < <(jobs -p)
  ((${#running[@]} == 0)) || kill "${running[@]}" 2>/dev/null || true
  wait
}

# start_listener NAME COMMAND...: starts it in the background, and sets `address` to the URL that it prints.
start_listener() {
  local name=$1 output=$demo_dir/$1.out
  shift
  : >"$output"
  "$@" >"$output" &
  until address=$(grep -o 'http://.*' "$output"); do
    kill -0 $! 2>/dev/null || die "$name did not start"
    sleep 0.05
  done
}

# Starts the nodes, and writes the configuration that lists them.
start_fleet() {
  local config=$1 entry node version flags
  cat >"$config" <<'END'
source_code:
  - {path: ../../examples/refserver, services: refserver}
scrape_configs:
  - job_name: refserver
    metrics:
      requests: refserver_requests_total
      latency: refserver_request_duration_seconds
      latency_p99: {selector: refserver_request_duration_seconds, quantile: 0.99}
    static_configs:
END
  for entry in "${demo_nodes[@]}"; do
    read -r node version flags <<<"$entry"
    # shellcheck disable=SC2086 # The flags are several words.
    start_listener "$node" "build/examples/refserver-$version" -listen 127.0.0.1:0 $flags
    echo "      - {targets: ['${address#http://}'], labels: {node: $node, version: $version}}" >>"$config"
  done
}

run_demo() {
  local address argument data=(--data "$demo_dir/data") server_flags=() leaks=false
  for argument; do
    if [[ $argument == --leak ]]; then leaks=true; else server_flags+=("$argument"); fi
  done
  ! $leaks || demo_nodes[demo_leaking_node]+=" -leak"
  [[ " $*" != *" --data"* ]] || data=()
  need_go
  build_ingle
  build_example
  mkdir -p "$demo_dir"
  trap stop_demo EXIT
  trap 'exit 0' INT TERM HUP

  start_fleet "$demo_dir/ingle.yaml"
  start_listener ingle build/ingle serve --config "$demo_dir/ingle.yaml" "${data[@]}" "${server_flags[@]}"
  printf '\nIngle is profiling %d nodes of the example. The first flame graph takes about ten seconds.\n\n' "${#demo_nodes[@]}"
  printf '    %s\n\n' "$address"
  ! $leaks || printf 'Node %s leaks. In two minutes, try\n\n    build/ingle leaks refserver --server %s\n\n' \
    "${demo_nodes[demo_leaking_node]%% *}" "$address"
  printf 'Ctrl-C stops all of it.\n'
  wait $!
}
