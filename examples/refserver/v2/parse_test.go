package main

import (
	"io"
	"testing"

	"ingle.example/refserver/internal/parsertest"
	"ingle.example/refserver/internal/repo"
)

func countRefs(input io.Reader) (count int, err error) {
	err = parseRefs(input, func(repo.Ref) { count++ })
	return count, err
}

func TestParseRefs(t *testing.T)      { parsertest.Test(t, countRefs) }
func BenchmarkParseRefs(b *testing.B) { parsertest.Benchmark(b, countRefs) }
