# shellcheck shell=bash
# ./dev run: the server, and a small fleet of the example for it to scrape.

demo_dir=build/demo

# NODE VERSION [FLAG...]
demo_nodes=("n1 v1" "n2 v1" "n3 v1 -tags 56000" "n4 v2" "n5 v2" "n6 v2")
demo_leaking_node=1 # With --leak. Version 1 collects its garbage often, so its heap profile is always fresh.
demo_leaks=false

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

# end_greeting ADDRESS
end_greeting() {
  ! $demo_leaks || printf 'Node %s leaks. In two minutes, try\n\n    build/ingle leaks refserver --server %s\n\n' \
    "${demo_nodes[demo_leaking_node]%% *}" "$1"
  printf 'Ctrl-C stops all of it.\n'
}

serve_demo() {
  local address data=(--data "$demo_dir/data")
  [[ " $*" != *" --data"* ]] || data=()
  start_fleet "$demo_dir/ingle.yaml"
  start_listener ingle build/ingle serve --config "$demo_dir/ingle.yaml" "${data[@]}" "$@"
  printf '\nIngle is profiling %d nodes of the example. The first flame graph takes about ten seconds.\n\n' "${#demo_nodes[@]}"
  printf '    %s\n\n' "$address"
  end_greeting "$address"
  wait $!
}

stop_cluster_demo() {
  stop_demo
  [[ ! -e $demo_dir/backends/settings ]] || scripts/backends.sh stop "$demo_dir/backends"
}

# Points this shell, and whoever reads cluster.env, at the demo's PostgreSQL and S3.
start_demo_backends() {
  local lock
  # A second demo would stop the first one's servers when it ends.
  exec {lock}>"$demo_dir/cluster.lock"
  flock --nonblock "$lock" || die "./dev run --cluster is running already"
  trap stop_cluster_demo EXIT
  say "Starting PostgreSQL and SeaweedFS in $demo_dir/backends"
  scripts/backends.sh start "$demo_dir/backends" {lock}>&-
  # shellcheck disable=SC2016 # They are expanded when the file is read.
  printf '%s\n' ". $(printf %q "$PWD/$demo_dir/backends/env")" \
    'export INGLE_POSTGRES=$INGLE_TEST_POSTGRES INGLE_S3=$INGLE_TEST_S3/demo' >"$demo_dir/cluster.env"
  # shellcheck source=/dev/null
  source "$demo_dir/cluster.env"
}

# Both nodes get the flags, but --listen is the first one's, and the second then takes a free port.
serve_cluster_demo() {
  local address name flags=() ids=() lines=() listen=(127.0.0.1:4040 127.0.0.1:4041)
  while (($# > 0)); do
    case $1 in
      --listen) listen=("${2:?--listen takes HOST:PORT}" 127.0.0.1:0) && shift ;;
      --listen=*) listen=("${1#*=}" 127.0.0.1:0) ;;
      --data | --data=* | --node-name* | --postgres* | --s3*) die "--cluster sets ${1%%=*} itself" ;;
      *) flags+=("$1") ;;
    esac
    shift
  done
  start_demo_backends
  start_fleet "$demo_dir/ingle.yaml"
  for name in first second; do
    start_listener "$name" build/ingle serve --config "$demo_dir/ingle.yaml" --node-name "$name" \
      --data "$demo_dir/cache-$name" --listen "${listen[${#ids[@]}]}" "${flags[@]}"
    ids+=($!)
    lines+=("$address  (process $!)")
  done
  printf '\nTwo nodes of Ingle share the profiling of %d processes of the example.\n' "${#demo_nodes[@]}"
  printf 'Both give the same answers, and one goes on if the other is killed. The first flame graph takes about twenty seconds.\n\n'
  printf '    %s\n' "${lines[@]}"
  printf '\nFor commands such as ingle data verify: . %s\n\n' "$demo_dir/cluster.env"
  end_greeting "$address"
  wait "${ids[@]}"
}

run_demo() {
  local flag flags=() serve=serve_demo
  for flag in "$@"; do
    case $flag in
      --cluster) serve=serve_cluster_demo ;;
      --leak) demo_leaks=true ;;
      *) flags+=("$flag") ;;
    esac
  done
  ! $demo_leaks || demo_nodes[demo_leaking_node]+=" -leak"
  [[ $serve == serve_demo ]] || scripts/backends.sh install # What cannot be had is said before a long build.
  need_go
  build_ingle
  build_example
  mkdir -p "$demo_dir"
  trap stop_demo EXIT
  trap 'exit 0' INT TERM HUP
  "$serve" "${flags[@]}"
}
