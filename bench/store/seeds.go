package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/pprof/profile"
)

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

// readSeeds parses the files of the first pattern that has any. Patterns start at the folder with the CPU seeds, which
// is the given one or its fleet/.
func readSeeds(folder string, patterns ...string) ([]*profile.Profile, error) {
	if _, err := os.Stat(filepath.Join(folder, "fleet")); err == nil {
		folder = filepath.Join(folder, "fleet")
	}
	for _, pattern := range patterns {
		if files, _ := filepath.Glob(filepath.Join(folder, pattern)); len(files) > 0 {
			return parseFiles(files)
		}
	}
	return nil, fmt.Errorf("no seed profile matches %s", filepath.Join(folder, patterns[0]))
}

func parseFiles(files []string) (profiles []*profile.Profile, err error) {
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		p, err := profile.ParseData(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		profiles = append(profiles, p)
	}
	return profiles, nil
}

// A program is what the CPU seeds tell of two builds of one service.
type program struct {
	*code
	recorded []sample // The distinct samples of both builds, with their counts as the first value.
	builds   [2]build
	tail     *tail // Of the first build.
}

type build struct {
	*heading
	draws     [][]int32 // By label set: indexes of recorded, each as often as it was sampled.
	locations []int32   // By location of the first build: the same lines in this one.
}

func loadProgram(c *code, folder string) (*program, error) {
	p := &program{code: c}
	var ends [2]int
	for i := range p.builds {
		seeds, err := readSeeds(folder, fmt.Sprintf("v%d-cpu-*", i+1))
		if err != nil {
			return nil, err
		}
		merged, err := profile.Merge(seeds)
		if err != nil {
			return nil, fmt.Errorf("the CPU seeds of v%d: %w", i+1, err)
		}
		samples := c.addSamples(merged)
		if len(samples) == 0 || len(merged.SampleType) != 2 || merged.SampleType[0].Unit != "count" {
			return nil, fmt.Errorf("the CPU seeds of v%d must have samples, each with a count and a time", i+1)
		}
		p.builds[i] = build{heading: c.addHeading(merged), draws: drawsOf(c, samples, len(p.recorded))}
		p.recorded = append(p.recorded, samples...)
		ends[i] = len(p.recorded)
	}
	first, second := p.recorded[:ends[0]], p.recorded[ends[0]:]
	p.tail = newTail(c, first)
	p.builds[0].locations = c.translation(first, first)
	p.builds[1].locations = c.translation(first, second)
	if mappings := p.builds[1].mappings; len(mappings) > 0 {
		mappings[0].limit += spareAddresses
	}
	return p, nil
}

func drawsOf(c *code, samples []sample, offset int) [][]int32 {
	draws := make([][]int32, len(c.labelSets))
	for i, s := range samples {
		for range s.values[0] {
			draws[s.labels] = append(draws[s.labels], int32(offset+i))
		}
	}
	return draws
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
