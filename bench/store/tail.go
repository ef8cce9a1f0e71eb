package main

import (
	"math"
	"slices"
)

// A law makes distinct stacks grow as a power of the number of samples. It gives a share of all samples a rank, from a
// distribution with no end, and each rank stands for one made-up stack.
type law struct {
	share  float64
	scale  float64 // About as many ranks as this are equally likely.
	growth float64 // The power.
}

// The growth is that of recorded profiles. The rest is fitted to the counts in census.go.
var (
	lineLaw = law{share: 0.10, scale: 30000, growth: 0.57}
	pathLaw = law{share: 0.04, scale: 14000, growth: 0.46}
)

// rank takes a fraction below the share. The smaller that is, the rarer the rank.
func (l law) rank(fraction float64) uint64 {
	return uint64(min(l.scale*(math.Pow(l.share/fraction, l.growth/(1-l.growth))-1), 1<<62))
}

// fraction is the inverse of rank.
func (l law) fraction(rank uint64) float64 {
	return l.share * math.Pow(float64(rank)/l.scale+1, (l.growth-1)/l.growth)
}

// A tail makes the stacks that the seeds were too short to meet. All end on other lines than a recorded stack, and the
// rarer ones also take another path of functions.
type tail struct {
	*code
	recorded []sample
	paths    map[uint64]bool // The function keys of the recorded stacks.

	// By location:
	siblings [][]int32 // The locations in the same functions.
	endings  [][]stack // How stacks went on from a call of its outermost function to their leaf.

	joints  []joint // One for each distinct path to a function.
	splices []int   // By joint: how many endings it and those before it have.
}

// A joint is a place to cut a recorded stack.
type joint struct {
	origin *sample
	depth  int
}

const (
	longestEnding  = 8 // Locations.
	spliceAttempts = 4
)

func newTail(c *code, recorded []sample) *tail {
	t := &tail{code: c, recorded: recorded, paths: map[uint64]bool{}}
	siblings, endings := map[uint64][]int32{}, map[int32][]stack{}
	knownLines, knownEndings := map[uint64]bool{}, map[uint64]bool{}
	for _, s := range recorded {
		t.paths[c.functionKey(s.stack)] = true
		for depth, id := range s.stack {
			if l := c.locations[id]; !knownLines[l.lineKey] {
				knownLines[l.lineKey] = true
				siblings[l.functionKey] = append(siblings[l.functionKey], id)
			}
			if ending := s.stack[:depth+1]; depth < longestEnding && !knownEndings[c.functionKey(ending)] {
				knownEndings[c.functionKey(ending)] = true
				endings[c.outermost(id)] = append(endings[c.outermost(id)], ending)
			}
		}
	}
	for id, l := range c.locations {
		t.siblings = append(t.siblings, siblings[l.functionKey])
		t.endings = append(t.endings, endings[c.outermost(int32(id))])
	}
	t.findJoints()
	return t
}

func (t *tail) findJoints() {
	known, splices := map[uint64]bool{}, 0
	for i, s := range t.recorded {
		var path uint64
		for depth, id := range slices.Backward(s.stack) {
			if key := mix(mix(path, 0), uint64(t.outermost(id))); !known[key] {
				known[key] = true
				splices += len(t.endings[id])
				t.joints, t.splices = append(t.joints, joint{&t.recorded[i], depth}), append(t.splices, splices)
			}
			path = mix(path, t.locations[id].functionKey)
		}
	}
}

func (c *code) outermost(id int32) int32 {
	if frames := c.locations[id].frames; len(frames) > 0 {
		return frames[len(frames)-1].name
	}
	return 0
}

// appendStack adds the stack of a rank of lineLaw to room, and also gives the recorded sample that it began as.
func (t *tail) appendStack(room stack, rank uint64) (stack, *sample) {
	d, start := newDice(lineStream, rank), len(room)
	var origin *sample
	if fraction := lineLaw.fraction(rank); fraction < pathLaw.share {
		room, origin = t.appendPath(room, pathLaw.rank(fraction))
	} else {
		origin = &t.recorded[d.below(len(t.recorded))]
		room = append(room, origin.stack...)
	}
	t.moveLines(room[start:], &d)
	return room, origin
}

// appendPath cuts a recorded stack at a function, and goes on as that function did elsewhere.
func (t *tail) appendPath(room stack, rank uint64) (stack, *sample) {
	d := newDice(pathStream, rank)
	for attempt := 1; ; attempt++ {
		at, _ := slices.BinarySearch(t.splices, 1+d.below(t.splices[len(t.splices)-1]))
		j := t.joints[at]
		endings := t.endings[j.origin.stack[j.depth]]
		longer := append(append(room, endings[d.below(len(endings))]...), j.origin.stack[j.depth+1:]...)
		if attempt == spliceAttempts || !t.paths[t.functionKey(longer[len(room):])] {
			return longer, j.origin
		}
	}
}

// moveLines picks other lines in the same functions, from the leaf up, until there were enough to choose from.
func (t *tail) moveLines(s stack, d *dice) {
	wanted := 4 << d.below(4)
	for depth, choices := 0, 1; depth < len(s) && choices < wanted; depth++ {
		siblings := t.siblings[s[depth]]
		s[depth] = siblings[d.below(len(siblings))]
		choices *= len(siblings)
	}
}
