// Package parsertest holds the parsers of both versions to the same tests and the same benchmark.
package parsertest

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"ingle.example/refserver/internal/repo"
)

// Parser reads a listing and returns how many references it holds.
type Parser func(input io.Reader) (int, error)

// Test checks that parse counts good lines and refuses bad ones.
func Test(t *testing.T, parse Parser) {
	const good = "1a commit refs/heads/main\n2b tag refs/tags/v1\n"
	if count, err := parse(strings.NewReader(good)); count != 2 || err != nil {
		t.Errorf("got %d references and error %v, want 2 and none", count, err)
	}
	for problem, line := range map[string]string{
		"one field":   "3c",
		"two fields":  "3c commit",
		"unsafe name": "3c commit refs/heads/../config",
		"huge line":   "3c commit refs/heads/" + strings.Repeat("x", 1<<20),
	} {
		if _, err := parse(strings.NewReader(good + line)); err == nil {
			t.Errorf("%s: got no error", problem)
		}
	}
}

// Benchmark parses the branches of the made-up repository once an iteration.
func Benchmark(b *testing.B, parse Parser) {
	stream := repo.New(0).ForEachRef(repo.Branches)
	defer stream.Close()
	input, err := io.ReadAll(stream)
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(input)))
	b.ReportAllocs()
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		if _, err := parse(bytes.NewReader(input)); err != nil {
			b.Fatal(err)
		}
	}
}
