package main

import (
	"fmt"
	"slices"
)

// A program is what the CPU seeds tell of two builds of one service.
type program struct {
	*code
	recorded        []sample // The distinct samples of both builds, with their counts as the first value.
	builds          [2]build
	tail            *tail // Of the first build.
	busiestEndpoint int32 // A label set.

	seedBytes, seedSamples int64
}

type build struct {
	*heading
	entries   []entry // The samples of its seeds, in their order.
	locations []int32 // By location of the first build: the same lines in this one.
}

type entry struct {
	stack            stack
	labels, recorded int32
	count            int64
	yields           float64 // The chance that one of its samples goes to the tail.
}

func loadProgram(c *code, folder string) (*program, error) {
	p := &program{code: c}
	var ends [2]int
	for i := range p.builds {
		seeds, err := readSeeds(folder, fmt.Sprintf("v%d-cpu-*", i+1))
		if err != nil {
			return nil, err
		}
		if p.builds[i], err = p.addBuild(seeds); err != nil {
			return nil, fmt.Errorf("the CPU seeds of v%d: %w", i+1, err)
		}
		ends[i] = len(p.recorded)
	}
	first, second := p.recorded[:ends[0]], p.recorded[ends[0]:]
	p.tail, p.busiestEndpoint = newTail(c, first), c.busiestEndpoint(first)
	p.builds[0].locations = c.translation(first, first)
	p.builds[1].locations = c.translation(first, second)
	if mappings := p.builds[1].mappings; len(mappings) > 0 {
		mappings[0].limit += spareAddresses
	}
	return p, nil
}

func (p *program) addBuild(seeds []seed) (b build, err error) {
	indexes := map[uint64]int32{}
	for _, seed := range seeds {
		if len(seed.SampleType) != 2 || seed.SampleType[0].Unit != "count" || seed.Period <= 0 {
			return b, fmt.Errorf("each must have a period, and a count and a time for each sample, as Go's have")
		}
		p.seedBytes += int64(seed.fileBytes)
		for _, s := range p.addSamples(seed.Profile) {
			key := s.key()
			index, known := indexes[key]
			if !known {
				index = int32(len(p.recorded))
				indexes[key] = index
				p.recorded = append(p.recorded, sample{stack: s.stack, labels: s.labels})
			}
			if s.values[0] > 0 {
				p.seedSamples += s.values[0]
				p.recorded[index].values[0] += s.values[0]
				b.entries = append(b.entries, entry{stack: s.stack, labels: s.labels, recorded: index, count: s.values[0]})
			}
		}
	}
	if len(b.entries) == 0 {
		return b, fmt.Errorf("they have no samples")
	}
	b.heading = p.addHeading(seeds[0].Profile)
	p.setYields(b.entries)
	return b, nil
}

// setYields shares out the tail's samples among the entries, in inverse proportion to how often a stack was recorded.
func (p *program) setYields(entries []entry) {
	var samples, weights float64
	for i := range entries {
		e := &entries[i]
		e.yields = 1 / float64(p.recorded[e.recorded].values[0])
		samples, weights = samples+float64(e.count), weights+e.yields
	}
	for i := range entries {
		entries[i].yields *= lineLaw.share * samples / weights
	}
}

func (c *code) busiestEndpoint(samples []sample) int32 {
	counts := make([]int64, len(c.labelSets))
	for _, s := range samples {
		if c.endpoint(s.labels) != "" {
			counts[s.labels] += s.values[0]
		}
	}
	return int32(slices.Index(counts, slices.Max(counts)))
}

// Lines that a build's seeds never met get an address this much higher than in the first build, so that an address
// means one thing within a build.
const spareAddresses = 1 << 23

func (c *code) translation(from, to []sample) []int32 {
	byLines := map[uint64]int32{}
	for _, s := range to {
		for _, id := range s.stack {
			byLines[c.locations[id].lineKey] = id
		}
	}
	translated := make([]int32, len(c.locations))
	for _, s := range from {
		for _, id := range s.stack {
			l := c.locations[id]
			if _, known := byLines[l.lineKey]; !known {
				l.address += spareAddresses
				l.mapping = min(l.mapping, 1)
				byLines[l.lineKey] = c.addLocation(l)
			}
			translated[id] = byLines[l.lineKey]
		}
	}
	return translated
}
