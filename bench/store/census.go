package main

import (
	"fmt"
	"math"
	"slices"
	"sync"
)

// A census counts the distinct stacks that were generated, to show that they grow as recorded ones do.
type census struct {
	*program
	mutex            sync.Mutex
	samples          int64
	metRecorded      []bool
	metMadeUp        map[uint64]struct{}
	lines, functions tree
	counts           []count // At each of censusPoints so far.
}

var censusPoints = []int64{21_000, 804_000}

type count struct {
	Samples                    int64
	LineStacks, FunctionStacks int
	LineNodes, FunctionNodes   int
}

// A tree holds the hashes of all prefixes, and whether a stack ended there.
type tree struct {
	prefixes map[uint64]bool
	stacks   int
}

func newCensus(p *program) *census {
	return &census{
		program: p, metRecorded: make([]bool, len(p.recorded)), metMadeUp: map[uint64]struct{}{},
		lines: tree{prefixes: map[uint64]bool{}}, functions: tree{prefixes: map[uint64]bool{}},
	}
}

func (c *census) add(from *sampler) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for i, key := range from.keys {
		c.samples += from.samples[i].values[0]
		if c.isFirst(key) {
			c.addStack(from.samples[i].stack)
		}
	}
	if len(c.counts) < len(censusPoints) && c.samples >= censusPoints[len(c.counts)] {
		c.counts = append(c.counts, c.now())
	}
}

func (c *census) isFirst(key uint64) bool {
	if key < uint64(len(c.metRecorded)) {
		met := c.metRecorded[key]
		c.metRecorded[key] = true
		return !met
	}
	before := len(c.metMadeUp)
	c.metMadeUp[key] = struct{}{}
	return len(c.metMadeUp) > before
}

func (c *census) addStack(s stack) {
	lines, functions := make([]uint64, 1, 64), make([]uint64, 1, 64)
	for _, id := range slices.Backward(s) {
		for _, f := range slices.Backward(c.locations[id].frames) {
			lines = append(lines, mix(mix(lines[len(lines)-1], uint64(f.name)), uint64(f.line)))
			functions = append(functions, mix(functions[len(functions)-1], uint64(f.name)))
		}
	}
	c.lines.add(lines)
	c.functions.add(functions)
}

// add takes the prefixes of one stack, the shortest first.
func (t *tree) add(prefixes []uint64) {
	last := len(prefixes) - 1
	if t.prefixes[prefixes[last]] {
		return
	}
	t.prefixes[prefixes[last]] = true
	t.stacks++
	for _, prefix := range slices.Backward(prefixes[:last]) {
		if _, known := t.prefixes[prefix]; known {
			return
		}
		t.prefixes[prefix] = false
	}
}

func (c *census) now() count {
	return count{c.samples, c.lines.stacks, c.functions.stacks, len(c.lines.prefixes), len(c.functions.prefixes)}
}

// printCounts sets each count beside the curve of 583 recorded profiles, which ends at 804,000 samples and is
// extrapolated from there.
func printCounts(counts []count) {
	const format = "%12v |%10v %10v %10v |%10v %10v %10v\n"
	fmt.Printf("%12s |%-32s |%s\n", "", " by function and line", " by function")
	fmt.Printf(format, "samples", "stacks", "expected", "tree nodes", "stacks", "expected", "tree nodes")
	for _, c := range counts {
		expected := func(at21k, at804k, growth float64) int {
			if c.Samples < 804_000 {
				growth = math.Log(at804k/at21k) / math.Log(804.0/21)
			}
			return int(at804k * math.Pow(float64(c.Samples)/804_000, growth))
		}
		fmt.Printf(format, c.Samples, c.LineStacks, expected(8724, 81747, lineLaw.growth), c.LineNodes,
			c.FunctionStacks, expected(5610, 33300, pathLaw.growth), c.FunctionNodes)
	}
	fmt.Println()
}
