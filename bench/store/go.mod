module ingle/bench/store

go 1.26.0

require (
	github.com/google/pprof v0.0.0-20261207092506-5fc685c84086
	golang.org/x/sys v0.48.0
)
