package main

import "fmt"

// A kind is a type of profile other than CPU, as Pyroscope's Go client sends it.
type kind struct {
	name       string
	counters   int    // The first columns, which are cumulative in the seeds and are sent as deltas.
	sampleType string // Names the second column, or the only one, in a query.
	typeConfig string

	*heading
	templates [][]sample
	tail      *tail
}

func loadKinds(c *code, folder string) ([]*kind, error) {
	const contention = `{"contentions":{"units":"lock_samples","display-name":"%[1]s_count"},` +
		`"delay":{"units":"lock_nanoseconds","display-name":"%[1]s_duration"}}`
	kinds := []*kind{
		{name: "heap", counters: 2, sampleType: "alloc_space", typeConfig: `{"alloc_objects":{"units":"objects"},` +
			`"alloc_space":{"units":"bytes"},"inuse_objects":{"units":"objects","aggregation":"average"},` +
			`"inuse_space":{"units":"bytes","aggregation":"average"}}`},
		{name: "mutex", counters: 2, sampleType: "mutex:delay", typeConfig: fmt.Sprintf(contention, "mutex")},
		{name: "block", counters: 2, sampleType: "block:delay", typeConfig: fmt.Sprintf(contention, "block")},
		{name: "goroutine", sampleType: "goroutine",
			typeConfig: `{"goroutine":{"units":"goroutines","display-name":"goroutines","aggregation":"average"}}`},
	}
	for _, k := range kinds {
		seeds, err := readSeeds(folder, "v1-"+k.name+"-*", "../delta/small/"+k.name+"-*")
		if err != nil {
			return nil, err
		}
		if len(seeds) < 2 || len(seeds[0].SampleType) > len(sample{}.values) {
			return nil, fmt.Errorf("the %s seeds must be at least two successive profiles of a Go process", k.name)
		}
		k.heading = c.addHeading(seeds[0].Profile)
		var last []sample
		for i, seed := range seeds {
			samples := c.addSamples(seed.Profile)
			if i > 0 {
				k.templates = append(k.templates, subtract(samples, last, k.counters))
			}
			last = samples
		}
		k.tail = newTail(c, last)
	}
	return kinds, nil
}

// subtract leaves out the samples of which nothing remains.
func subtract(later, earlier []sample, counters int) (delta []sample) {
	unused := map[uint64][4]int64{} // A stack can be listed several times.
	for _, s := range earlier {
		sum := unused[s.key()]
		for column := range counters {
			sum[column] += s.values[column]
		}
		unused[s.key()] = sum
	}
	for _, s := range later {
		left := unused[s.key()]
		for column := range counters {
			taken := min(left[column], s.values[column])
			s.values[column], left[column] = s.values[column]-taken, left[column]-taken
		}
		if unused[s.key()] = left; s.values != [4]int64{} {
			delta = append(delta, s)
		}
	}
	return delta
}

// draw varies one template: a tenth of its stacks are missing, one in fifty is from the tail, and each value is up to
// half more or less. It reuses the memory of samples.
func (k *kind) draw(number int, samples []sample) []sample {
	d := newDice(profileStream, uint64(number))
	samples = samples[:0]
	for _, s := range k.templates[d.below(len(k.templates))] {
		switch chance := d.fraction(); {
		case chance < 0.1:
			continue
		case chance < 0.12 && len(k.tail.recorded) > 0:
			s.stack, _ = k.tail.appendStack(nil, lineLaw.rank(lineLaw.share*d.fraction()))
		}
		factor := d.around(0.5)
		for column, value := range s.values {
			s.values[column] = int64(float64(value)*factor + 0.5)
		}
		samples = append(samples, s)
	}
	return samples
}
