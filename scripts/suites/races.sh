# shellcheck shell=bash
# What has threads, under ThreadSanitizer: the unit tests of those folders, and the server and agent from outside.

threaded_folders=(base symbols lnt sql store access runs query collect sources jobs cluster server)

# Files of tests/e2e, without _test.go.
server_tests=(
  access agent datadog discovery lnt_faults lnt_profiles metrics native_store scraper server shutdown soak store_faults
  tenants tls
)

# These bound the server's memory, which the sanitizer multiplies.
tests_of_memory='DoesNotExhaustIt|DoNotExhaustIt'

names_of_server_tests() {
  local file
  for file in "${server_tests[@]}"; do
    sed -n 's/^func \(Test[A-Za-z0-9_]*\)(.*/\1/p' "tests/e2e/${file}_test.go"
  done | grep --invert-match --extended-regexp "$tests_of_memory" | paste -sd'|'
}

# g++ 12's runtime cannot start where the kernel randomises addresses by more than 28 bits, as Ubuntu's does. A
# container may forbid turning that off.
with_fixed_addresses() {
  if setarch --addr-no-randomize true 2>/dev/null; then
    setarch --addr-no-randomize "$@"
  else
    "$@"
  fi
}

# Reports go to files, since most tests kill their servers and never see a status.
suite_races() {
  local reports=$PWD/build/races/reports tests status=0
  need libgtest-dev:module:gtest git:program:git util-linux:program:prlimit bzip2:program:bzip2
  build_targets races ingle "${threaded_folders[@]/%/_test}"
  build_example
  rm -rf "$reports"
  mkdir "$reports"
  export TSAN_OPTIONS="log_path='$reports/report' second_deadlock_stack=1 atexit_sleep_ms=0"
  export INGLE_BINARY=$PWD/build/races/ingle
  with_fixed_addresses ctest --preset races --parallel "$(nproc)" --no-tests=error \
    --tests-regex "^($(IFS='|' && echo "${threaded_folders[*]}"))\$" || status=$?
  tests=$(names_of_server_tests)
  (cd tests/e2e && with_fixed_addresses go test -count=1 -parallel 3 -timeout 20m -run "^($tests)\$" .) || status=$?
  if compgen -G "$reports/*" >/dev/null; then
    cat "$reports"/* | head -n 300 >&2 || true
    die "ThreadSanitizer has made reports, which are in $reports"
  fi
  return $status
}
