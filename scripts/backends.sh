#!/usr/bin/env bash
# A PostgreSQL and an S3 server for trying and testing a cluster. They live in one folder and listen on 127.0.0.1.
set -euo pipefail

scripts=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# shellcheck source=scripts/install.sh
source "$scripts/install.sh"
# shellcheck source=scripts/backends/postgres.sh
source "$scripts/backends/postgres.sh"
# shellcheck source=scripts/backends/s3.sh
source "$scripts/backends/s3.sh"

usage() {
  cat <<'END'
usage: scripts/backends.sh COMMAND FOLDER [postgres|s3]
       scripts/backends.sh install

  install   install what is missing, as start does
  start     start both servers or one, and wait until they answer; FOLDER/env then says how to reach them
  stop      stop them in good order; start brings them back with their ports and data
  kill      stop them as a crash would
  pause     freeze them, so that they take connections and never answer
  resume    let them go on
  remove    stop both, and delete the folder
END
}

# wait_for SECONDS COMMAND...
wait_for() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.05
  done
}

is_listened_on() { grep -Eqs "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$1") [0-9A-F:]+ 0A " /proc/net/tcp /proc/net/tcp6; }

# Prints the first of COUNT free ports in a row. They lie below the range of outgoing connections, one of which might
# otherwise take the port of a server that is stopped.
free_ports() {
  local first port
  while true; do
    first=$((12000 + RANDOM % 20000))
    for ((port = first; port < first + $1; port++)); do
      ! is_listened_on $port || continue 2
    done
    echo $first
    return
  done
}

new_secret() { od -An -N16 -tx1 /dev/urandom | tr -d ' \n'; }

# Ports and secrets are chosen once for a folder.
load_settings() {
  local first
  if [[ ! -e $folder/settings ]]; then
    [[ $command == start ]] || die "no servers were ever started in $folder"
    [[ -z $(ls -A "$folder" 2>/dev/null) ]] || die "$folder holds other files; give an empty or a new folder"
    mkdir -p "$folder"
    first=$(free_ports 9)
    (umask 077 && printf '%s\n' "postgres_port=$first" "s3_port=$((first + 1))" "postgres_password=$(new_secret)" \
      "s3_key=$(new_secret)" "s3_secret=$(new_secret)" >"$folder/settings")
  fi
  # shellcheck source=/dev/null
  source "$folder/settings"
}

# What is unset could lead a client to the user's own servers instead.
# shellcheck disable=SC2154 # load_settings sets them.
write_env() {
  (umask 077 && cat >"$folder/env") <<END
unset PGHOSTADDR PGSERVICE PGSSLMODE PGOPTIONS AWS_SESSION_TOKEN AWS_ENDPOINT_URL_S3 INGLE_POSTGRES INGLE_S3
export INGLE_TEST_POSTGRES=postgresql://ingle:$postgres_password@127.0.0.1:$postgres_port/ingle
export INGLE_TEST_POSTGRES_BIN=$(printf %q "$postgres_bin")
export INGLE_TEST_S3=s3://ingle
export AWS_ENDPOINT_URL=http://127.0.0.1:$s3_port
export AWS_REGION=us-east-1
export AWS_ACCESS_KEY_ID=$s3_key
export AWS_SECRET_ACCESS_KEY=$s3_secret
END
}

# Prints the id of the server's process, if it runs. Each server works in its own folder, which tells it from a
# stranger that has got the id of one that died. A process that has ended has no such folder.
server_pid() {
  local pid
  pid=$(head -n 1 "$("$1_pid_file")" 2>/dev/null) && [[ /proc/$pid/cwd -ef $("$1_home") ]] && echo "$pid"
}

is_running() { server_pid "$1" >/dev/null; }
has_ended() { ! is_running "$1"; }

# signal_family SERVER SIGNAL: the server first, so that it starts no more children.
signal_family() {
  local pid children
  pid=$(server_pid "$1") || return 0
  kill "-$2" "$pid"
  mapfile -t children < <(pgrep --parent "$pid")
  ((${#children[@]} == 0)) || kill "-$2" "${children[@]}" 2>/dev/null || true
}

# end_server SERVER SIGNAL
end_server() {
  local pid
  pid=$(server_pid "$1") || return 0
  signal_family "$1" CONT
  kill "-$2" "$pid"
  wait_for 60 has_ended "$1" || die "$1 did not stop; it is process $pid"
}

# await_server SERVER PID LOG: waits until the server that was just started answers.
await_server() {
  local deadline=$((SECONDS + 120))
  until "$1_answers"; do
    if ! kill -0 "$2" 2>/dev/null || ((SECONDS > deadline)); then
      tail -n 10 "$3" >&2
      die "$1 did not start; its log is $3"
    fi
    sleep 0.05
  done
}

install_servers() {
  need curl:program:curl procps:program:pgrep
  need_postgres
  need_seaweedfs
}

start_servers() {
  local server starting=()
  install_servers
  load_settings
  write_env
  for server in "${servers[@]}"; do
    "start_$server" &
    starting+=($!)
  done
  local pid failed=0
  for pid in "${starting[@]}"; do
    wait "$pid" || failed=1
  done
  return $failed
}

# for_each_server FUNCTION [ARGUMENT]: calls FUNCTION SERVER [ARGUMENT].
for_each_server() {
  local server
  load_settings
  for server in "${servers[@]}"; do
    "$1" "$server" "${@:2}"
  done
}

stop_server() { "stop_$1"; }
kill_server() { "kill_$1"; }

remove_servers() {
  servers=(postgres s3)
  for_each_server kill_server
  [[ ! -L $folder/postgres ]] || rm -rf "$(realpath -m "$folder/postgres")"
  rm -rf "$folder"
}

command=${1:-}
[[ $command != install ]] || { install_servers && exit; }
[[ $# -ge 2 && $# -le 3 && ${3:-s3} =~ ^(postgres|s3)$ ]] || { usage >&2 && exit 2; }
folder=$(realpath -m "$2")
read -ra servers <<<"${3:-postgres s3}"
case $command in
  start) start_servers ;;
  stop) for_each_server stop_server ;;
  kill) for_each_server kill_server ;;
  pause) for_each_server signal_family STOP ;;
  resume) for_each_server signal_family CONT ;;
  remove) remove_servers ;;
  *) usage >&2 && exit 2 ;;
esac
