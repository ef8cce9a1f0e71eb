# shellcheck shell=bash disable=SC2154 # install.sh sets cache_dir.
# Real profiling agents against the server, on loopback. See tests/clients/README.md.

rbspy_version=0.55.0
java_agent=io.pyroscope:agent:2.9.2
java_formatter=com.google.googlejavaformat:google-java-format:1.24.0:jar:all-deps
python_linters=(ruff==0.17.8 mypy==2.5.0)

# keep_installed NAME VERSIONS COMMAND...: sets $installed to a folder of the cache, which `COMMAND... FOLDER` fills
# once for these versions.
keep_installed() {
  installed=$cache_dir/clients/$1-$(cksum <<<"$2" | cut -d' ' -f1)
  [[ ! -e $installed/.complete ]] || return 0
  say "Installing $1"
  shift 2
  rm -rf "$installed"
  "$@" "$installed" >&2
  touch "$installed/.complete"
}

# need_python_packages NAME REQUIREMENT...: leaves a virtual environment at build/clients/NAME.
need_python_packages() {
  python3 -c 'import ensurepip' 2>/dev/null || need python3-venv:package:
  keep_installed "$1" "$(python3 -VV) $*" install_python_packages "${*:2}"
  mkdir -p build/clients
  ln -sfn "$installed" "build/clients/$1"
}

install_python_packages() {
  python3 -m venv "$2"
  xargs "$2/bin/pip" install --quiet --disable-pip-version-check --only-binary :all: <<<"$1"
}

# need_jar COORDINATES FILE
need_jar() {
  need default-jdk-headless:program:javac
  keep_installed "$(basename "$2" .jar)" "$1" download_jar "$1"
  mkdir -p "$(dirname "$2")"
  cp "$installed"/*.jar "$2"
}

download_jar() {
  need maven:program:mvn
  mvn --batch-mode --quiet org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
    -Dartifact="$1" -DoutputDirectory="$2"
}

need_rust() {
  has cargo && is_at_least "$(cargo --version | cut -d' ' -f2)" 1.95 && return
  need_conda rust 'rust>=1.95'
}

# Cargo tells by a file's time whether it changed, so a copy outside the checkout spares each fresh clone a build.
cargo_for_shop() {
  local copy=$cache_dir/clients/shop file
  need_rust
  mkdir -p "$copy/src"
  for file in Cargo.toml Cargo.lock src/main.rs; do
    cmp --silent "tests/clients/rust/$file" "$copy/$file" || cp "tests/clients/rust/$file" "$copy/$file"
  done
  (cd "$copy" && CARGO_TARGET_DIR=$cache_dir/clients/rust cargo "$@")
}

# Without optimisation it builds in a fraction of the time, and still keeps up.
install_rbspy() {
  need_rust
  CARGO_PROFILE_DEV_DEBUG=false cargo install rbspy --version $rbspy_version --locked --debug --quiet --root "$1"
}

prepare_python_shop() {
  local requirements
  mapfile -t requirements <tests/clients/python/requirements.txt
  need_python_packages python "${requirements[@]}"
}

prepare_node_shop() {
  local folder=tests/clients/node
  is_at_least "$(node -p process.versions.node)" 20.20.2 || need_conda nodejs 'nodejs>=20.20.2'
  [[ $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ]] ||
    (cd $folder && npm ci --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error >&2)
}

prepare_java_shop() {
  local folder=build/clients/java
  need_jar $java_agent $folder/pyroscope.jar
  javac -Xlint:all -Werror -cp $folder/pyroscope.jar -d $folder/classes tests/clients/java/Shop.java
  jar --create --file $folder/shop.jar --main-class Shop -C $folder/classes .
}

# Leaves the workloads and their agents under build/clients/.
prepare_shops() {
  local bin=$PWD/build/clients/bin agent
  say "Building the workloads"
  mkdir -p "$bin"
  need ruby:program:ruby curl:program:curl
  need_go_version "$(awk '$1 == "go" { print $2 }' tests/clients/go.mod)"
  for agent in pyroscope datadog; do
    go build -C tests/clients -buildvcs=false -trimpath -o "$bin/shop-$agent" ./go/$agent
  done
  prepare_python_shop
  prepare_node_shop
  prepare_java_shop
  cargo_for_shop build --locked --quiet
  cp "$cache_dir/clients/rust/debug/shop" "$bin/shop-rust"
  keep_installed rbspy $rbspy_version install_rbspy
  ln -sf "$installed/bin/rbspy" "$bin"
}

suite_clients() {
  build_ingle
  prepare_shops
  # The agents mostly wait for their next upload, so all run at once.
  (cd tests/clients && go test -count=1 -parallel 16 .)
}

need_shop_linters() {
  need rubocop:program:rubocop
  need_python_packages python-linters "${python_linters[@]}"
  need_jar $java_formatter build/clients/java-format.jar
  need_rust
}

# The workloads in Go are linted with all other Go.
lint_shops() {
  local tools=$PWD/web/node_modules/.bin python=build/clients/python-linters/bin
  say "The workloads of tests/clients"
  need_shop_linters
  prepare_python_shop
  $python/ruff format --no-cache --quiet --check tests/clients/python
  $python/ruff check --no-cache --quiet tests/clients/python
  $python/mypy --config-file tests/clients/python/mypy.ini --cache-dir "$cache_dir/clients/mypy" \
    --python-executable build/clients/python/bin/python tests/clients/python
  prepare_node_shop
  "$tools/prettier" --config web/.prettierrc.json --log-level warn --check tests/clients/node
  "$tools/eslint" --config web/eslint.config.js tests/clients/node/shop.js
  "$tools/tsc" --project tests/clients/node
  prepare_java_shop
  java -jar build/clients/java-format.jar --dry-run --set-exit-if-changed tests/clients/java/Shop.java
  cargo fmt --manifest-path tests/clients/rust/Cargo.toml --check
  cargo_for_shop clippy --locked --quiet -- --deny warnings
  (cd tests/clients/ruby && rubocop --cache false --format quiet)
}

format_shops() {
  need_shop_linters
  build/clients/python-linters/bin/ruff format --no-cache --quiet tests/clients/python
  web/node_modules/.bin/prettier --config web/.prettierrc.json --log-level warn --write tests/clients/node
  java -jar build/clients/java-format.jar --replace tests/clients/java/Shop.java
  cargo fmt --manifest-path tests/clients/rust/Cargo.toml
  (cd tests/clients/ruby && rubocop --cache false --format quiet --fix-layout)
}
