package main

import (
	"slices"
	"time"

	"github.com/google/pprof/profile"
)

const (
	timePerSequence = 4 * time.Second
	fewestRounds    = 15
	libraryRounds   = 3 // The library is slow, and no target is set against it.
)

// An outcome is one run over one input. Only Ingle fills in the fields after deltas.
type outcome struct {
	cpu    time.Duration
	deltas [][]byte

	allocations, stateBytes, scratchBytes int64
	pathName                              string
}

type contender interface {
	run(input) (outcome, error)
}

// An entry is a contender with its input, and what it has done so far.
type entry struct {
	contender
	in     input
	millis []float64 // For each round, per profile.
	last   outcome
}

func (e *entry) runRound() (err error) {
	e.last, err = e.run(e.in)
	e.millis = append(e.millis, e.last.cpu.Seconds()*1000/float64(e.in.timed()))
	return err
}

func (e *entry) outputBytes() (total float64) {
	for _, delta := range e.last.deltas {
		total += float64(len(delta))
	}
	return total
}

// speedOver compares round by round, so that both sides of each ratio ran on the machine as it was at one moment.
func (e *entry) speedOver(other *entry) float64 {
	ratios := make([]float64, len(e.millis))
	for i := range ratios {
		ratios[i] = other.millis[i] / e.millis[i]
	}
	return median(ratios)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// A heat is Ingle's two paths and fastdelta on one input.
type heat struct{ best, fastdelta, portable *entry }

func newHeat(w *worker, fastdelta *peer, in input) heat {
	return heat{
		best:      &entry{contender: ingle{w, "best"}, in: in},
		fastdelta: &entry{contender: fastdelta, in: in},
		portable:  &entry{contender: ingle{w, "portable"}, in: in},
	}
}

func (h heat) entries() []*entry { return []*entry{h.best, h.fastdelta, h.portable} }

type result struct {
	sequence
	samples             int // In the last profile.
	plain, gzip         heat
	library, goPackage  *entry
	fastdeltaStateBytes int64
	steadyAllocations   float64 // Per profile.
	pathName            string
}

func measure(s sequence, workerProgram string) (r result, err error) {
	plain, compressed, err := s.load()
	if err != nil {
		return r, err
	}
	w, err := startWorker(workerProgram) // One for each sequence, so that its scratch is sized by that one alone.
	if err != nil {
		return r, err
	}
	defer w.stop()
	fastdelta := fastdeltaPeer(s.kind)
	r = result{
		sequence:  s,
		plain:     newHeat(w, fastdelta, plain),
		gzip:      newHeat(w, fastdelta, compressed),
		library:   &entry{contender: libraryPeer(s.kind), in: plain},
		goPackage: &entry{contender: goPackagePeer(), in: plain},
	}
	if err := r.runRounds(); err != nil {
		return r, err
	}
	r.pathName = r.plain.best.last.pathName
	if r.fastdeltaStateBytes, err = fastdelta.stateBytes(plain); err != nil {
		return r, err
	}
	if r.steadyAllocations, err = steadyAllocations(w, compressed); err != nil {
		return r, err
	}
	last, err := profile.ParseData(plain.profiles[len(plain.profiles)-1])
	if err != nil {
		return r, err
	}
	r.samples = len(last.Sample)
	return r, verify(r.library.last.deltas, r.plain.best.last.deltas, r.plain.portable.last.deltas,
		r.goPackage.last.deltas, r.gzip.best.last.deltas)
}

func (r *result) runRounds() error {
	entries := slices.Concat(r.plain.entries(), []*entry{r.goPackage}, r.gzip.entries())
	for _, e := range entries { // Sizes everybody's buffers.
		if _, err := e.run(e.in); err != nil {
			return err
		}
	}
	start := time.Now()
	for round := 0; round < fewestRounds || time.Since(start) < timePerSequence; round++ {
		turns := entries
		if round < libraryRounds {
			turns = append(slices.Clone(entries), r.library)
		}
		for _, e := range turns {
			if err := e.runRound(); err != nil {
				return err
			}
		}
	}
	return nil
}

// steadyAllocations is the count per profile on the worse path, compression included.
func steadyAllocations(w *worker, compressed input) (most float64, err error) {
	steady, err := steadyAfter(compressed)
	if err != nil {
		return 0, err
	}
	for _, path := range []string{"best", "portable"} {
		o, err := ingle{w, path}.run(steady)
		if err != nil {
			return 0, err
		}
		most = max(most, float64(o.allocations)/float64(steady.timed()))
	}
	return most, nil
}
