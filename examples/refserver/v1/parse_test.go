package main

import (
	"io"
	"testing"

	"ingle.example/refserver/internal/parsertest"
)

func countRefs(input io.Reader) (int, error) {
	refs, err := parseRefs(input)
	return len(refs), err
}

func TestParseRefs(t *testing.T)      { parsertest.Test(t, countRefs) }
func BenchmarkParseRefs(b *testing.B) { parsertest.Benchmark(b, countRefs) }
