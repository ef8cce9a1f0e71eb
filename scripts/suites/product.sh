# shellcheck shell=bash
# The suites that test the binary, its page and the example.

run_unit_tests() {
  need libgtest-dev:module:gtest git:program:git
  build_targets "$1" unit_tests
  ctest --preset "$1" --parallel "$(nproc)"
}

suite_unit() { run_unit_tests release; }

suite_sanitize() { run_unit_tests sanitize; }

suite_example() {
  need_go
  (cd examples/refserver && go test -count=1 ./...)
}

suite_web() {
  need_web_tools
  (cd web && npm test --silent)
}

suite_e2e() {
  try_need_perf || echo "dev: the tests of ingle record will NOT run: they need perf on PATH" >&2
  need git:program:git util-linux:program:prlimit bzip2:program:bzip2 curl:program:curl jq:program:jq iproute2:program:ip
  build_ingle
  build_example
  (cd tests/e2e && go test -count=1 -parallel 4 -timeout 30m ./...)
}

# The test of kills that e2e has too, with as many as a release should survive.
suite_kills() {
  need_go
  build_ingle
  (cd tests/e2e && INGLE_KILLS=${INGLE_KILLS:-${INGLE_SOAK_KILLS:-200}} go test -count=1 -timeout 0 -v -run TestKillsAtRandomPoints)
}

# Its earlier name.
suite_soak() {
  echo "dev: this suite is now called kills. The long run under load is ./dev soak" >&2
  suite_kills
}

suite_browser() {
  if ! try_need_chromium; then
    [[ -z ${CI:-} ]] || die "the browser tests need chromium on PATH"
    echo "dev: the browser tests were NOT run: they need chromium on PATH" >&2
    return
  fi
  need_web_tools
  build_ingle
  build_example
  (cd web && npm run --silent test:browser)
}
