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
	lineLaw = law{share: 0.10, scale: 24000, growth: 0.57}
	pathLaw = law{share: 0.04, scale: 11000, growth: 0.46}
)

// rank takes a fraction up to the share. The smaller that is, the rarer the rank.
func (l law) rank(fraction float64) uint64 {
	return uint64(min(l.scale*(math.Exp(math.Log(l.share/fraction)*l.growth/(1-l.growth))-1), 1<<50))
}

// fraction is the inverse of rank.
func (l law) fraction(rank uint64) float64 {
	return l.share * math.Exp(math.Log(float64(rank)/l.scale+1)*(l.growth-1)/l.growth)
}

// A tail makes the stacks that the seeds were too short to meet. The commoner ones are recorded stacks on other lines,
// and the rarer ones take a new path of functions. As in recorded profiles, most differ from a commoner stack only near
// the leaf.
type tail struct {
	*code
	recorded []sample
	siblings [][]int32 // By location: those in the same functions, on different lines.
	joints   []joint   // One for each distinct path to a function.
	splices  []splice  // One for each new path, the shorter endings first.
}

// A joint is a place to cut a recorded stack, at a function.
type joint struct {
	origin  *sample
	depth   int
	path    uint64  // The key of the callers.
	endings []stack // How stacks went on from that function to their leaf, the shorter first.
}

type splice struct{ joint, ending int32 }

const (
	longestEnding = 14 // Locations.
	mostSplices   = 4_000_000
)

func newTail(c *code, recorded []sample) *tail {
	t := &tail{code: c, recorded: recorded}
	t.findSiblings()
	t.findJoints(t.findEndings())
	t.findSplices()
	return t
}

func (t *tail) findSiblings() {
	siblings, known := map[uint64][]int32{}, map[uint64]bool{}
	for _, s := range t.recorded {
		for _, id := range s.stack {
			if l := &t.locations[id]; isNew(known, l.lineKey) {
				siblings[l.functionKey] = append(siblings[l.functionKey], id)
			}
		}
	}
	for _, l := range t.locations {
		t.siblings = append(t.siblings, siblings[l.functionKey])
	}
}

// findEndings goes by the name of the function that they begin in.
func (t *tail) findEndings() map[int32][]stack {
	endings, known := map[int32][]stack{}, map[uint64]bool{}
	for depth := range longestEnding {
		for _, s := range t.recorded {
			if depth < len(s.stack) && isNew(known, t.pathKey(0, s.stack[:depth+1])) {
				name := t.outermost(s.stack[depth])
				endings[name] = append(endings[name], s.stack[:depth+1])
			}
		}
	}
	return endings
}

func (t *tail) findJoints(endings map[int32][]stack) {
	known := map[uint64]bool{}
	for i, s := range t.recorded {
		var path uint64
		for depth, id := range slices.Backward(s.stack) {
			if name := t.outermost(id); isNew(known, mix(path, uint64(name))) {
				t.joints = append(t.joints, joint{&t.recorded[i], depth, path, endings[name]})
			}
			path = mix(path, t.locations[id].functionKey)
		}
	}
}

func (t *tail) findSplices() {
	known := map[uint64]bool{}
	for _, s := range t.recorded {
		known[t.pathKey(0, s.stack)] = true
	}
	d, next := newDice(pathStream, 0), make([]int32, len(t.joints))
	for length := 1; length <= longestEnding && len(t.splices) < mostSplices; length++ {
		start := len(t.splices)
		for i, j := range t.joints {
			for ; int(next[i]) < len(j.endings) && len(j.endings[next[i]]) == length; next[i]++ {
				if isNew(known, t.pathKey(j.path, j.endings[next[i]])) {
					t.splices = append(t.splices, splice{int32(i), next[i]})
				}
			}
		}
		for i, added := 0, t.splices[start:]; i < len(added); i++ {
			j := d.below(i + 1)
			added[i], added[j] = added[j], added[i]
		}
	}
}

func isNew(known map[uint64]bool, key uint64) bool {
	before := len(known)
	known[key] = true
	return len(known) > before
}

// pathKey extends the key of some callers by the functions of a stack.
func (c *code) pathKey(key uint64, s stack) uint64 {
	for _, id := range slices.Backward(s) {
		key = mix(key, c.locations[id].functionKey)
	}
	return key
}

func (c *code) outermost(id int32) int32 {
	if frames := c.locations[id].frames; len(frames) > 0 {
		return frames[len(frames)-1].name
	}
	return 0
}

// appendStack adds the stack of a rank of lineLaw to room, and also gives the recorded sample that it began as.
func (t *tail) appendStack(room stack, rank uint64) (stack, *sample) {
	start, fraction := len(room), lineLaw.fraction(rank)
	if fraction >= pathLaw.share || len(t.splices) == 0 {
		d := newDice(lineStream, rank)
		origin := &t.recorded[d.below(len(t.recorded))]
		room = append(room, origin.stack...)
		t.moveLines(room[start:], 1+uint64(d.below(8)))
		return room, origin
	}
	path := pathLaw.rank(fraction)
	room, origin := t.appendPath(room, path)
	t.moveLines(room[start:], rank-min(rank, lineLaw.rank(pathLaw.fraction(path))))
	return room, origin
}

// appendPath cuts a recorded stack at a function, and goes on as that function did elsewhere. When all such paths are
// used up they come again, with one more call at the leaf.
func (t *tail) appendPath(room stack, rank uint64) (stack, *sample) {
	if rank >= uint64(len(t.splices)) {
		d := newDice(pathStream, rank)
		room = append(room, t.recorded[d.below(len(t.recorded))].stack[0])
	}
	s := t.splices[rank%uint64(len(t.splices))]
	j := &t.joints[s.joint]
	return append(append(room, j.endings[s.ending]...), j.origin.stack[j.depth+1:]...), j.origin
}

// moveLines keeps the functions of a stack, and picks lines by the digits of a number, whose lowest is for the leaf.
func (t *tail) moveLines(s stack, variant uint64) {
	for depth := 0; depth < len(s) && variant > 0; depth++ {
		siblings := t.siblings[s[depth]]
		choices := uint64(len(siblings))
		if digit := variant % choices; digit > 0 {
			s[depth] = siblings[digit]
		}
		variant /= choices
	}
}
