package main

import (
	"fmt"
	"slices"
)

// An amount is what a selection must add up to.
type amount struct {
	Total    int64 // Nanoseconds.
	Profiles int
}

// The sums are the right answers for the week, added up as it was generated.
type sums struct {
	All, Node, Zone amount
	EndpointTotal   int64
	Functions       map[string][2]int64 // Self and total.
}

// A tally adds up the profiles of one goroutine.
type tally struct {
	*program
	all, node, zone amount
	byLabels        []int64
	byRecorded      []int64    // Charged to the functions only at the end.
	byName          [][2]int64 // Self and total.
	lastStack       []int      // By name, so that a recursive function counts once.
	stacks          int
}

func newTally(p *program) *tally {
	names := len(p.strings.values)
	return &tally{
		program: p, byLabels: make([]int64, len(p.labelSets)), byRecorded: make([]int64, len(p.recorded)),
		byName: make([][2]int64, names), lastStack: make([]int, names),
	}
}

func (a *amount) add(other amount) {
	a.Total, a.Profiles = a.Total+other.Total, a.Profiles+other.Profiles
}

func (t *tally) add(from *sampler, node int) {
	one := amount{Profiles: 1}
	for i, key := range from.keys {
		s := &from.samples[i]
		one.Total += s.values[1]
		t.byLabels[s.labels] += s.values[1]
		if key < uint64(len(t.byRecorded)) {
			t.byRecorded[key] += s.values[1]
		} else {
			t.charge(s.stack, s.values[1])
		}
	}
	t.all.add(one)
	if node == askedNode {
		t.node.add(one)
	}
	if zoneOf(node) == zoneOf(askedNode) {
		t.zone.add(one)
	}
}

func (t *tally) charge(s stack, value int64) {
	t.stacks++
	if leaf := t.locations[s[0]].frames; len(leaf) > 0 {
		t.byName[leaf[0].name][0] += value
	}
	for _, id := range s {
		for _, f := range t.locations[id].frames {
			if t.lastStack[f.name] != t.stacks {
				t.lastStack[f.name] = t.stacks
				t.byName[f.name][1] += value
			}
		}
	}
}

// addUp uses up the tallies.
func addUp(tallies []*tally, endpoint string) sums {
	s := sums{Functions: map[string][2]int64{}}
	for _, t := range tallies {
		s.All.add(t.all)
		s.Node.add(t.node)
		s.Zone.add(t.zone)
		for labels, value := range t.byLabels {
			if t.endpoint(int32(labels)) == endpoint {
				s.EndpointTotal += value
			}
		}
		for index, value := range t.byRecorded {
			t.charge(t.recorded[index].stack, value)
		}
		for index, values := range t.byName {
			if name := t.strings.values[index]; values[1] != 0 {
				s.Functions[name] = [2]int64{s.Functions[name][0] + values[0], s.Functions[name][1] + values[1]}
			}
		}
	}
	return s
}

// hottest is the function with the largest self value.
func (s sums) hottest() string {
	return slices.MaxFunc(sortedKeys(s.Functions), func(a, b string) int {
		return int(s.Functions[a][0] - s.Functions[b][0])
	})
}

// check fails unless Ingle gives exactly these sums, both from roll-ups and from a raw scan.
func (s sums) check(api ingleAPI, w week) error {
	for _, plan := range []string{"true", "false"} {
		for _, c := range []struct {
			matcher string
			want    amount
		}{{"", s.All}, {nodeMatcher(), s.Node}, {zoneMatcher(), s.Zone}, {w.endpointMatcher(), amount{Total: s.EndpointTotal}}} {
			got, err := api.top(w.midHour(c.matcher).with("rollups", plan))
			if err != nil {
				return err
			}
			if got.Total != c.want.Total || c.want.Profiles != 0 && got.Profiles != c.want.Profiles {
				return fmt.Errorf("%s with rollups=%s: the server has %+v, and the plain sums are %+v",
					selector(c.matcher), plan, got.amount, c.want)
			}
			if c.matcher == "" {
				if err := s.checkFunctions(got); err != nil {
					return fmt.Errorf("with rollups=%s: %w", plan, err)
				}
			}
		}
	}
	return nil
}

func (s sums) checkFunctions(answer top) error {
	got := map[string][2]int64{}
	for _, f := range answer.Functions {
		got[f.Name] = [2]int64{f.Self, f.Total}
	}
	for _, name := range sortedKeys(s.Functions) {
		if got[name] != s.Functions[name] {
			return fmt.Errorf("self and total of %s are %v on the server, and %v in the plain sums", name, got[name], s.Functions[name])
		}
	}
	return nil
}
