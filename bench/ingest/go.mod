module ingle/bench/ingest

go 1.26.0

require (
	github.com/google/pprof v0.0.0-20261207092506-5fc685c84086
	github.com/klauspost/compress v1.18.7
	golang.org/x/sys v0.48.0
)

require github.com/pierrec/lz4/v4 v4.2.0
