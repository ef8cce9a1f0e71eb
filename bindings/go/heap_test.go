package delta

import (
	"bytes"
	"runtime"
	"runtime/pprof"
	"testing"

	"github.com/google/pprof/profile"
)

// recordAllocations has the heap profile record every allocation of an action, and none afterwards: recording those of
// the tests themselves would take most of their time.
func recordAllocations(action func()) {
	runtime.MemProfileRate = 1
	action()
	runtime.MemProfileRate = 0
}

var kept [512][]byte

// descend and its two helpers spell the bits of a path as a call stack, and allocate at its end.
func descend(path, depth int) {
	switch {
	case depth == 0:
		kept[path%len(kept)] = make([]byte, 16<<(path%3))
	case path>>(depth-1)&1 == 0:
		goLeft(path, depth)
	default:
		goRight(path, depth)
	}
}

//go:noinline
func goLeft(path, depth int) { descend(path, depth-1) }

//go:noinline
func goRight(path, depth int) { descend(path, depth-1) }

func heapProfile(t *testing.T) []byte {
	runtime.GC() // The profile is as of the last collection.
	var data bytes.Buffer
	check(t, pprof.Lookup("heap").WriteTo(&data, 0))
	return data.Bytes()
}

// scaleAndMerge is the pprof library's own delta of two heap profiles.
func scaleAndMerge(t *testing.T, previousData, currentData []byte) *profile.Profile {
	previous := mustParse(t, previousData)
	check(t, previous.ScaleN([]float64{-1, -1, 0, 0}))
	delta, err := profile.Merge([]*profile.Profile{mustParse(t, currentData), previous})
	check(t, err)
	return delta
}

// expectSameSamples leaves identity to the pprof library: one profile less the other must have no samples.
func expectSameSamples(t *testing.T, got, want *profile.Profile) {
	t.Helper()
	expect(t, "samples", len(got.Sample), len(want.Sample))
	got.Scale(-1)
	difference, err := profile.Merge([]*profile.Profile{want, got})
	check(t, err)
	expect(t, "samples that differ", len(difference.Sample), 0)
}

func TestEachDeltaOfAGrowingHeapIsThePprofLibrarys(t *testing.T) {
	const rounds, newStacks = 40, 50
	const depth = 12 // Two frames each, within the 32 that Go records.
	var profiles [][]byte
	for round := 0; round <= rounds; round++ {
		recordAllocations(func() {
			for path := 0; path < (round+1)*newStacks; path++ {
				if path >= round*newStacks || path%7 == round%7 {
					descend(path, depth)
				}
			}
		})
		profiles = append(profiles, heapProfile(t))
	}
	if samples := len(mustParse(t, profiles[rounds]).Sample); samples < rounds*newStacks {
		t.Fatalf("the heap has only %d samples", samples)
	}

	fast, reference := newComputer(t, Options{Method: Fast}), newComputer(t, Options{Method: Reference})
	next(t, fast, profiles[0], Baseline)
	next(t, reference, profiles[0], Baseline)
	for round := 1; round <= rounds; round++ {
		want := scaleAndMerge(t, profiles[round-1], profiles[round])
		expectSameSamples(t, mustParse(t, next(t, fast, profiles[round], Change)), want)
		expectSameSamples(t, mustParse(t, next(t, reference, profiles[round], Change)), want)
	}
}
