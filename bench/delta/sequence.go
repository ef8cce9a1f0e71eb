package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/pprof/profile"
)

// A sequence is successive profiles of one kind from one process.
type sequence struct {
	size, kind string
	files      []string
}

func (s sequence) name() string { return s.size + " " + s.kind }

func findSequences(folder string) ([]sequence, error) {
	var sequences []sequence
	for _, size := range []string{"small", "medium", "large"} {
		for _, kind := range []string{"heap", "mutex", "block"} {
			pattern := filepath.Join(folder, size, kind+"-*.pb.gz")
			files, _ := filepath.Glob(pattern) // A malformed pattern finds nothing, which is reported below.
			if len(files) < 2 {
				return nil, fmt.Errorf("fewer than two profiles match %s", pattern)
			}
			sequences = append(sequences, sequence{size, kind, files})
		}
	}
	return sequences, nil
}

func heapOfSize(sequences []sequence, size string) sequence {
	return sequences[slices.IndexFunc(sequences, func(s sequence) bool { return s.size == size && s.kind == "heap" })]
}

// An input is what a contender works through in one run.
type input struct {
	profiles [][]byte
	gzip     bool // The profiles are compressed, and the deltas must be too.
	untimed  int  // How many profiles at the start only warm the stream.
}

func (in input) timed() int { return len(in.profiles) - in.untimed }

func (s sequence) load() (plain, compressed input, err error) {
	plain, compressed = input{untimed: 1}, input{untimed: 1, gzip: true}
	for _, file := range s.files {
		packed, err := os.ReadFile(file)
		if err != nil {
			return plain, compressed, err
		}
		expanded, err := expand(packed)
		if err != nil {
			return plain, compressed, fmt.Errorf("%s: %w", file, err)
		}
		plain.profiles = append(plain.profiles, expanded)
		compressed.profiles = append(compressed.profiles, packed)
	}
	return plain, compressed, nil
}

func expand(packed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

// steadyAfter continues a sequence with no new stacks but growing counts, which a real process reaches only after
// hours. It is used to count allocations, never for speed.
func steadyAfter(real input) (input, error) {
	const steps = 4
	steady := input{profiles: append([][]byte{}, real.profiles...), gzip: true, untimed: len(real.profiles)}
	p, err := profile.ParseData(real.profiles[len(real.profiles)-1])
	if err != nil {
		return steady, err
	}
	for step := range steps {
		p.TimeNanos += int64(time.Minute)
		for i := step; i < len(p.Sample); i += 3 {
			for column, value := range p.Sample[i].Value {
				p.Sample[i].Value[column] += (value + 9) / 10
			}
		}
		var out bytes.Buffer
		if err := p.Write(&out); err != nil {
			return steady, err
		}
		steady.profiles = append(steady.profiles, out.Bytes())
	}
	return steady, nil
}
