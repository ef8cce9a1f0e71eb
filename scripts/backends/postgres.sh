# shellcheck shell=bash disable=SC2154 # backends.sh sets the folder, ports and secrets, and install.sh cache_dir.
# The PostgreSQL of backends.sh: a server of its own, which shares at most the programs with one of the system's.

# Sets postgres_bin to the newest folder under ROOT that has the server and its client.
find_postgres() {
  local bin
  while read -r bin; do
    [[ -x $bin/initdb && -x $bin/psql ]] && postgres_bin=$bin && return
  done < <(compgen -G "$1/usr/lib/postgresql/*/bin" | sort --version-sort --reverse)
  return 1
}

debian_postgres_version() {
  apt-cache depends postgresql 2>/dev/null | sed -n 's/.*Depends: postgresql-\([0-9]*\)$/\1/p' | grep .
}

download_postgres() {
  local version
  version=$(debian_postgres_version) && apt-get download -qq "postgresql-$version" "postgresql-client-$version" >&2
}

# Installing Debian's package would also set up a service, and start it now and at every boot. So the package is only
# unpacked, and the libraries that it needs are installed.
unpack_postgres() (
  local package libraries
  say "Unpacking Debian's PostgreSQL in $1"
  umask 022
  rm -rf "$1.new"
  mkdir -p "$1.new"
  cd "$1.new" || exit
  download_postgres 2>/dev/null || { update_packages && download_postgres; } ||
    die "Debian's package postgresql could not be downloaded"
  for package in ./*.deb; do
    mapfile -t libraries < <(dpkg-deb --field "$package" Depends | tr , '\n' |
      awk '$1 ~ /^(lib|zlib|tzdata)/ { print $1 ":package:" }')
    need "${libraries[@]}"
    dpkg-deb --extract "$package" .
    rm "$package"
  done
  mv -T "$1.new" "$1"
)

need_postgres() {
  local unpacked=$cache_dir/postgresql
  ((EUID != 0)) || unpacked=/var/cache/ingle/postgresql # The server's user cannot look into root's home.
  if find_postgres "" || find_postgres "$unpacked"; then
    return
  elif has apt-get; then
    unpack_postgres "$unpacked"
    find_postgres "$unpacked"
  else
    has initdb || need_conda postgresql postgresql
    postgres_bin=$(dirname "$(realpath "$(command -v initdb)")")
  fi
}

# PostgreSQL does not run as root.
as_postgres=(env -i "PATH=$PATH" LC_ALL=C)
((EUID != 0)) || as_postgres=(setpriv --reuid=nobody "--regid=$(id -g nobody)" --clear-groups "${as_postgres[@]}")

postgres_home() { echo "$folder/postgres/data"; }
postgres_pid_file() { echo "$folder/postgres/data/postmaster.pid"; }

# Where the server's user cannot reach the folder, as in root's home, FOLDER/postgres is a link to one that it can.
make_postgres_folder() {
  if "${as_postgres[@]}" test -x "$folder"; then
    mkdir -p "$folder/postgres"
  else
    ln -sfn "$(mktemp -d /var/tmp/ingle-postgres.XXXXXX)" "$folder/postgres"
  fi
  ((EUID != 0)) || chown nobody: "$folder/postgres/"
}

# Works in the current folder.
create_postgres() {
  rm -rf new
  "${as_postgres[@]}" sh -c 'umask 077 && cat >password' <<<"$postgres_password"
  "${as_postgres[@]}" "$postgres_bin/initdb" --pgdata=new --username=ingle --pwfile=password --auth=scram-sha-256 \
    --encoding=UTF8 --no-locale --no-sync >/dev/null
  rm password
  "${as_postgres[@]}" "$postgres_bin/postgres" --single -D new -c log_checkpoints=off postgres \
    <<<'CREATE DATABASE ingle' >/dev/null
  printf '%s\n' "listen_addresses = '127.0.0.1'" "port = $postgres_port" "unix_socket_directories = ''" \
    "max_connections = 300" >>new/postgresql.conf
  mv new data
}

postgres_answers() { is_running postgres && grep -qs '^ready' "$(postgres_pid_file)"; }

start_postgres() {
  ! is_running postgres || return 0
  ! is_listened_on "$postgres_port" || die "another program has taken PostgreSQL's port, $postgres_port"
  [[ -d $folder/postgres ]] || make_postgres_folder
  cd -P "$folder/postgres" || exit
  [[ -d data ]] || create_postgres
  setsid "${as_postgres[@]}" "$postgres_bin/postgres" -D data </dev/null >>"$folder/postgres.log" 2>&1 &
  await_server postgres $! "$folder/postgres.log"
}

stop_postgres() { end_server postgres INT; }

# The "immediate" shutdown: no checkpoint, and a recovery at the next start.
kill_postgres() { end_server postgres QUIT; }
