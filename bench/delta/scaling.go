package main

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/google/pprof/profile"
)

const scalingRounds = 9

// The least number of samples of each heap. A heap is a whole number of copies of the large one.
var scalingSamples = []int{1, 125_000, 250_000, 500_000}

// A scale is Ingle on one size of heap.
type scale struct {
	entry
	copies, samples int
}

func (s *scale) nanosPerSample() float64 { return median(s.millis) * 1e6 / float64(s.samples) }

func (s *scale) bytesPerSample() float64 {
	return float64(s.last.stateBytes+s.last.scratchBytes) / float64(s.samples)
}

// measureScaling takes the delta of the last two profiles of a real heap, as they are multiplied.
func measureScaling(large sequence, workerProgram string) ([]*scale, error) {
	var pair []*profile.Profile
	plain, _, err := large.load()
	if err != nil {
		return nil, err
	}
	for _, data := range plain.profiles[len(plain.profiles)-2:] {
		p, err := profile.ParseData(data)
		if err != nil {
			return nil, err
		}
		pair = append(pair, p)
	}
	var scales []*scale
	for _, least := range scalingSamples {
		w, err := startWorker(workerProgram) // One for each size, so that its scratch is sized by that one alone.
		if err != nil {
			return nil, err
		}
		defer w.stop()
		copies := (least + len(pair[1].Sample) - 1) / len(pair[1].Sample)
		in := input{profiles: [][]byte{multiply(pair[0], copies), multiply(pair[1], copies)}, untimed: 1}
		scales = append(scales, &scale{entry{contender: ingle{w, "best"}, in: in}, copies, copies * len(pair[1].Sample)})
	}
	if err := runScales(scales); err != nil {
		return nil, err
	}
	return scales, verifyScales(scales)
}

// multiply repeats every sample, with another root frame in each copy.
func multiply(original *profile.Profile, copies int) []byte {
	p := original.Copy()
	samples := p.Sample
	p.Sample = nil
	for number := range copies {
		root := &profile.Location{ID: uint64(len(p.Location) + 1), Address: uint64(number + 1)} // Go's ids are dense.
		p.Location = append(p.Location, root)
		for _, sample := range samples {
			rooted := *sample
			rooted.Location = append(slices.Clip(sample.Location), root)
			p.Sample = append(p.Sample, &rooted)
		}
	}
	var out bytes.Buffer
	_ = p.WriteUncompressed(&out) // A buffer does not fail.
	return out.Bytes()
}

func runScales(scales []*scale) error {
	for round := range 1 + scalingRounds {
		for _, s := range scales {
			if err := s.runRound(); err != nil {
				return err
			}
			if round == 0 { // It sized the buffers.
				s.millis = nil
			}
		}
	}
	return nil
}

// verifyScales checks that each delta is as many times the first as its heap is.
func verifyScales(scales []*scale) error {
	var oneSamples, oneObjects int64
	for _, s := range scales {
		p, err := profile.ParseData(s.last.deltas[0])
		if err != nil {
			return err
		}
		samples, objects := int64(len(p.Sample)), allocatedObjects(p)
		if s.copies == 1 {
			oneSamples, oneObjects = samples, objects
		}
		if samples != oneSamples*int64(s.copies) || objects != oneObjects*int64(s.copies) {
			return fmt.Errorf("the delta of %d copies has %d samples and %d objects, and that of one has %d and %d",
				s.copies, samples, objects, oneSamples, oneObjects)
		}
	}
	return nil
}

// allocatedObjects is the total of a heap profile's first column.
func allocatedObjects(p *profile.Profile) (total int64) {
	for _, sample := range p.Sample {
		total += sample.Value[0]
	}
	return total
}

func reportScaling(scales []*scale) []reading {
	const format = "%9s %9s %9s %9s %11s %10s %13s\n"
	fmt.Printf("\nThe large heap, multiplied.\n\n"+format,
		"samples", "input MiB", "ms", "state MiB", "scratch MiB", "ns/sample", "bytes/sample")
	tenths := func(value float64) string { return fmt.Sprintf("%.1f", value) }
	mebibytes := func(bytes int64) string { return tenths(float64(bytes) / (1 << 20)) }
	first := scales[0]
	var timeRatio, memoryRatio float64
	for _, s := range scales {
		fmt.Printf(format, fmt.Sprint(s.samples), mebibytes(int64(len(s.in.profiles[1]))), tenths(median(s.millis)),
			mebibytes(s.last.stateBytes), mebibytes(s.last.scratchBytes), tenths(s.nanosPerSample()), tenths(s.bytesPerSample()))
		timeRatio = max(timeRatio, first.speedOver(&s.entry)*float64(first.samples)/float64(s.samples))
		memoryRatio = max(memoryRatio, s.bytesPerSample()/first.bytesPerSample())
	}
	return []reading{
		{"scaling_samples", "at least 500000", float64(scales[len(scales)-1].samples)},
		{"scaling_time_ratio", "none; 1 is linear", timeRatio},
		{"scaling_memory_ratio", "none; 1 is linear", memoryRatio},
	}
}
