package main

import (
	"bytes"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/DataDog/dd-trace-go/v2/profiler/internal/fastdelta"
	"github.com/DataDog/dd-trace-go/v2/profiler/internal/pprofutils"
	"github.com/google/pprof/profile"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/sys/unix"
	"ingle/delta"
)

var cumulativeTypes = map[string][]pprofutils.ValueType{
	"heap":  {{Type: "alloc_objects", Unit: "count"}, {Type: "alloc_space", Unit: "bytes"}},
	"mutex": {{Type: "contentions", Unit: "count"}, {Type: "delay", Unit: "nanoseconds"}},
	"block": {{Type: "contentions", Unit: "count"}, {Type: "delay", Unit: "nanoseconds"}},
}

// A stream takes uncompressed profiles in turn, and writes the delta of each.
type stream interface {
	Delta(profile []byte, out io.Writer) error
}

// libraryStream subtracts with the pprof library: scale the previous profile by -1, and merge.
type libraryStream struct {
	cumulative []pprofutils.ValueType
	previous   *profile.Profile
}

func (s *libraryStream) Delta(data []byte, out io.Writer) error {
	current, err := profile.ParseUncompressed(data)
	if err != nil {
		return err
	}
	previous := s.previous
	s.previous = current
	if previous == nil {
		return nil
	}
	factors := make([]float64, len(previous.SampleType))
	for i, t := range previous.SampleType {
		if slices.Contains(s.cumulative, pprofutils.ValueType{Type: t.Type, Unit: t.Unit}) {
			factors[i] = -1
		}
	}
	if err := previous.ScaleN(factors); err != nil {
		return err
	}
	delta, err := profile.Merge([]*profile.Profile{current, previous})
	if err != nil {
		return err
	}
	delta.TimeNanos, delta.DurationNanos = current.TimeNanos, current.TimeNanos-previous.TimeNanos
	return delta.WriteUncompressed(out)
}

// A peer runs one of the Go implementations. Its buffers and codecs last from run to run.
type peer struct {
	newStream     func() stream
	source        bytes.Reader
	expanded, out bytes.Buffer
	reader        gzip.Reader
	writer        *gzip.Writer
}

func newPeer(newStream func() stream) *peer {
	writer, _ := gzip.NewWriterLevel(nil, 6) // The level that dd-trace-go uses for deltas; a valid one cannot fail.
	return &peer{newStream: newStream, writer: writer}
}

func fastdeltaPeer(kind string) *peer {
	return newPeer(func() stream { return fastdelta.NewDeltaComputer(cumulativeTypes[kind]...) })
}

func libraryPeer(kind string) *peer {
	return newPeer(func() stream { return &libraryStream{cumulative: cumulativeTypes[kind]} })
}

// goPackagePeer runs Ingle's Go package in this process, through the same loop and the same call as fastdelta.
func goPackagePeer() *peer {
	return newPeer(func() stream {
		computer, err := delta.NewComputer(delta.Options{Method: delta.Fast})
		if err != nil {
			panic(err) // These options are valid.
		}
		return computer
	})
}

func (p *peer) run(in input) (outcome, error) {
	runtime.GC() // Nobody pays for another's garbage.
	var o outcome
	s := p.newStream()
	if closer, ok := s.(io.Closer); ok {
		defer closer.Close()
	}
	for i, data := range in.profiles {
		start := cpuTime()
		if err := p.step(s, data, in.gzip); err != nil {
			return o, err
		}
		if i >= in.untimed {
			o.cpu += cpuTime() - start
			o.deltas = append(o.deltas, bytes.Clone(p.out.Bytes()))
		}
	}
	return o, nil
}

func (p *peer) step(s stream, data []byte, compressed bool) error {
	p.out.Reset()
	if !compressed {
		return s.Delta(data, &p.out)
	}
	p.source.Reset(data)
	if err := p.reader.Reset(&p.source); err != nil {
		return err
	}
	p.expanded.Reset()
	if _, err := p.expanded.ReadFrom(&p.reader); err != nil {
		return err
	}
	p.writer.Reset(&p.out)
	if err := s.Delta(p.expanded.Bytes(), p.writer); err != nil {
		return err
	}
	return p.writer.Close()
}

// stateBytes is the live heap that a stream holds after the whole of an uncompressed input, without any buffer for
// input or output.
func (p *peer) stateBytes(in input) (int64, error) {
	before := liveHeap()
	s := p.newStream()
	for _, data := range in.profiles {
		if err := s.Delta(data, io.Discard); err != nil {
			return 0, err
		}
	}
	after := liveHeap()
	runtime.KeepAlive(s)
	runtime.KeepAlive(in)
	return after - before, nil
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func cpuTime() time.Duration {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now); err != nil {
		panic(err)
	}
	return time.Duration(now.Nano())
}
