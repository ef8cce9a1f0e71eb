package main

import (
	"fmt"
	"slices"

	"github.com/google/pprof/profile"
)

// A code holds the strings, functions and locations of all seeds, each once. Everything else refers to them by index.
type code struct {
	strings   table[string]
	functions table[function]
	labelSets [][]label
	locations []location

	labelSetIndex map[string]int32
	locationIndex map[uint64]int32
}

type function struct {
	name, systemName, file int32
	startLine              int64
}

type frame struct {
	function, name int32
	line           int64
}

type location struct {
	mapping uint64
	address uint64
	frames  []frame // The innermost first.

	// Equal for locations that differ only in their address, or only in their address and lines.
	lineKey, functionKey uint64
}

type label struct {
	key, text int32
	number    int64
}

// A stack lists locations, the leaf first.
type stack []int32

type sample struct {
	stack  stack
	labels int32
	values [4]int64
}

// A table numbers distinct values.
type table[T comparable] struct {
	values []T
	index  map[T]int32
}

func (t *table[T]) add(value T) int32 {
	id, known := t.index[value]
	if !known {
		if t.index == nil {
			t.index = map[T]int32{}
		}
		id = int32(len(t.values))
		t.index[value] = id
		t.values = append(t.values, value)
	}
	return id
}

func newCode() *code {
	c := &code{labelSetIndex: map[string]int32{}, locationIndex: map[uint64]int32{}}
	c.strings.add("")
	return c
}

// addSamples takes in the samples of a profile that have a stack.
func (c *code) addSamples(p *profile.Profile) []sample {
	ids := map[*profile.Location]int32{}
	for _, l := range p.Location {
		ids[l] = c.addLocation(c.convert(l))
	}
	var samples []sample
	for _, s := range p.Sample {
		if len(s.Location) == 0 {
			continue
		}
		converted := sample{labels: c.addLabels(s)}
		copy(converted.values[:], s.Value)
		for _, l := range s.Location {
			converted.stack = append(converted.stack, ids[l])
		}
		samples = append(samples, converted)
	}
	return samples
}

func (c *code) convert(from *profile.Location) location {
	l := location{address: from.Address}
	if from.Mapping != nil {
		l.mapping = from.Mapping.ID
	}
	for _, line := range from.Line {
		f := line.Function
		name := c.strings.add(f.Name)
		id := c.functions.add(function{name, c.strings.add(f.SystemName), c.strings.add(f.Filename), f.StartLine})
		l.frames = append(l.frames, frame{id, name, line.Line})
		l.functionKey = mix(l.functionKey, uint64(name))
		l.lineKey = mix(mix(l.lineKey, uint64(name)), uint64(line.Line))
	}
	return l
}

func (c *code) addLocation(l location) int32 {
	key := mix(l.lineKey, l.address)
	id, known := c.locationIndex[key]
	if !known {
		id = int32(len(c.locations))
		c.locationIndex[key] = id
		c.locations = append(c.locations, l)
	}
	return id
}

func (c *code) addLabels(s *profile.Sample) int32 {
	key := fmt.Sprint(s.Label, s.NumLabel)
	if id, known := c.labelSetIndex[key]; known {
		return id
	}
	var labels []label
	for _, name := range sortedKeys(s.Label) {
		labels = append(labels, label{key: c.strings.add(name), text: c.strings.add(s.Label[name][0])})
	}
	for _, name := range sortedKeys(s.NumLabel) {
		labels = append(labels, label{key: c.strings.add(name), number: s.NumLabel[name][0]})
	}
	c.labelSetIndex[key] = int32(len(c.labelSets))
	c.labelSets = append(c.labelSets, labels)
	return c.labelSetIndex[key]
}

// endpoint is empty for a label set that has none.
func (c *code) endpoint(labels int32) string {
	set := c.labelSets[labels]
	if i := slices.IndexFunc(set, func(l label) bool { return c.strings.values[l.key] == "endpoint" }); i >= 0 {
		return c.strings.values[set[i].text]
	}
	return ""
}

// key is equal for samples with the same locations and labels.
func (s *sample) key() uint64 {
	key := mix(0, uint64(s.labels))
	for _, id := range s.stack {
		key = mix(key, uint64(id))
	}
	return key
}

func mix(hash, value uint64) uint64 {
	hash = (hash ^ value + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	return hash ^ hash>>29
}

// dice is a SplitMix64 generator. Seeding one costs nothing, so every profile and every made-up stack has its own.
type dice uint64

func newDice(stream, number uint64) dice { return dice(mix(mix(1, stream), number)) }

func (d *dice) next() uint64 {
	*d += 0x9e3779b97f4a7c15
	z := uint64(*d)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (d *dice) below(n int) int { return int((d.next() >> 32) * uint64(n) >> 32) }

// fraction is above 0 and at most 1.
func (d *dice) fraction() float64 { return float64(d.next()>>11+1) / (1 << 53) }

// around is within the given share of 1.
func (d *dice) around(share float64) float64 { return 1 + share*(2*d.fraction()-1) }

// The streams of newDice.
const (
	pathStream = iota
	lineStream
	nodeStream
	profileStream
)
