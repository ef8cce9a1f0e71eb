package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/pprof/profile"
)

// writePerfText writes what `perf script` prints of `perf record -g`, with the varying periods of a set frequency.
func (p *program) writePerfText(path string, size int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	out := bufio.NewWriterSize(file, 1<<20)
	lines := map[place]string{}
	var stack []place
	var text []byte
	for thread, written, micros := 0, 0, 86_400_000_000; written < size; written += len(text) {
		thread, stack = p.sample(stack)
		micros += 1 + p.random.IntN(500)
		text = fmt.Appendf(text[:0], "%s %5d [%03d] %d.%06d: %10d cycles: \n", threadNames[thread],
			4100+16*thread+p.random.IntN(16), p.random.IntN(32), micros/1e6, micros%1e6, 200_000+p.random.IntN(700_000))
		for _, at := range slices.Backward(stack) {
			if lines[at] == "" {
				lines[at] = fmt.Sprintf("\t%16x %s+%#x (%s)\n", at.address+at.offset, at.name, at.offset, at.module.path)
			}
			text = append(text, lines[at]...)
		}
		text = append(text, '\n')
		if _, err := out.Write(text); err != nil {
			return err
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return file.Sync() // So that no contender competes with the writing.
}

func (p *program) writeCPUProfiles(folder string, count int) (paths []string, err error) {
	packer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // As Go's runtime does.
	for i := range count {
		var data bytes.Buffer
		packer.Reset(&data)
		if err := errors.Join(p.cpuProfile(int64(i)).WriteUncompressed(packer), packer.Close()); err != nil {
			return nil, err
		}
		paths = append(paths, filepath.Join(folder, fmt.Sprintf("cpu-%04d.pb.gz", i)))
		if err := os.WriteFile(paths[i], data.Bytes(), 0o644); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// cpuProfile is ten seconds of one busy processor at 100 Hz.
func (p *program) cpuProfile(number int64) *profile.Profile {
	const samples, period = 1000, 10_000_000
	cpu := &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	b := profileBuilder{locations: map[place]*profile.Location{}, functions: map[*function]*profile.Function{}}
	b.SampleType = []*profile.ValueType{{Type: "samples", Unit: "count"}, cpu}
	b.PeriodType, b.Period = cpu, period
	b.TimeNanos, b.DurationNanos = 1.7e18+number*samples*period, samples*period
	for i, m := range modules {
		b.Mapping = append(b.Mapping,
			&profile.Mapping{ID: uint64(i + 1), Start: m.start, Limit: m.start + 1<<24, File: m.path, HasFunctions: true})
	}
	var stack []place
	known := map[string]*profile.Sample{}
	for range samples {
		_, stack = p.sample(stack)
		var key []byte
		for _, at := range stack {
			key = binary.AppendUvarint(key, at.address+at.offset)
		}
		sample := known[string(key)]
		if sample == nil {
			sample = b.newSample(stack)
			known[string(key)] = sample
		}
		sample.Value[0]++
		sample.Value[1] += period
	}
	return &b.Profile
}

type profileBuilder struct {
	profile.Profile
	locations map[place]*profile.Location
	functions map[*function]*profile.Function
}

func (b *profileBuilder) newSample(stack []place) *profile.Sample {
	sample := &profile.Sample{Value: make([]int64, len(b.SampleType))}
	for _, at := range slices.Backward(stack) {
		sample.Location = append(sample.Location, b.location(at))
	}
	b.Sample = append(b.Sample, sample)
	return sample
}

func (b *profileBuilder) location(at place) *profile.Location {
	if b.functions[at.function] == nil {
		b.functions[at.function] = &profile.Function{ID: uint64(len(b.Function) + 1), Name: at.name, SystemName: at.name,
			Filename: at.file, StartLine: at.line}
		b.Function = append(b.Function, b.functions[at.function])
	}
	if b.locations[at] == nil {
		b.locations[at] = &profile.Location{ID: uint64(len(b.Location) + 1), Address: at.address + at.offset,
			Mapping: b.Mapping[slices.Index(modules, at.module)],
			Line:    []profile.Line{{Function: b.functions[at.function], Line: at.line + int64(at.offset/16)}}}
		b.Location = append(b.Location, b.locations[at])
	}
	return b.locations[at]
}
