# shellcheck shell=bash
# The server against clients that are generated from published schemas. Each folder of tests/schemas is a Go module.

suite_schemas() {
  local module
  need_go
  build_ingle
  for module in tests/schemas/*/go.mod; do
    (
      need_go_version "$(awk '$1 == "go" { print $2 }' "$module")"
      cd "$(dirname "$module")" && go test -count=1 ./...
    )
  done
}
