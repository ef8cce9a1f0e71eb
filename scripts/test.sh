# shellcheck shell=bash
# ./dev test: runs suites, each of which is a function suite_NAME in scripts/suites/.

default_suites=(unit example web e2e browser library)

run_tests() {
  local suite suites=("$@")
  (($# > 0)) || suites=("${default_suites[@]}")
  for suite in "${suites[@]}"; do
    declare -F "suite_$suite" >/dev/null ||
      die "there is no suite $suite; the suites are: $(compgen -A function suite_ | sed 's/suite_//' | xargs)"
  done
  unset INGLE_POSTGRES INGLE_S3 # They would lead every server of a test into the user's own cluster.
  for suite in "${suites[@]}"; do
    say "Testing: $suite"
    ("suite_$suite") # What a suite exports or puts on PATH stays its own.
  done
  say "Done: ${suites[*]}"
}
