package main

import "math"

const (
	samplesPerProfile = 1380
	longestRun        = 400 // Entries of a seed.
)

// A machine has its own load, and its own mix of endpoints.
type machine struct {
	load    float64
	weights []float64 // By label set.
}

// newMachine makes every fiftieth one unusual: one of its endpoints costs three times as much.
func (p *program) newMachine(number int) machine {
	d := newDice(nodeStream, uint64(number))
	m := machine{load: d.around(0.1)}
	for range p.labelSets {
		m.weights = append(m.weights, d.around(0.15))
	}
	if number%50 == 17 {
		m.weights[p.busiestEndpoint] *= 3
	}
	return m
}

// A sampler draws CPU profiles. Each goroutine needs its own.
type sampler struct {
	*program
	samples []sample
	keys    []uint64 // By sample: an index of recorded, or its length plus a rank of the tail.

	recordedAt numbering // Places in samples, from 1.
	madeUpAt   map[uint64]int
	room       stack // Holds the made-up stacks.
}

func newSampler(p *program) *sampler {
	return &sampler{program: p, recordedAt: numbering{ids: make([]uint32, len(p.recorded))}, madeUpAt: map[uint64]int{}}
}

// draw replaces samples and keys. The same arguments give the same profile.
//
// It replays runs of the seeds from random places, which keeps their bursts and their order, and so their size and how
// well they compress. The rarest recorded stacks are the likeliest to give way to one from the tail.
func (s *sampler) draw(number int, b *build, m machine, second int64) {
	s.samples, s.keys, s.room = s.samples[:0], s.keys[:0], s.room[:0]
	s.recordedAt.reset()
	clear(s.madeUpAt)

	d := newDice(profileStream, uint64(number))
	timeOfDay := 1 + 0.15*math.Sin(2*math.Pi*float64(second)/86400)
	for wanted := samplesPerProfile * m.load * timeOfDay * d.around(0.1); wanted > 0; {
		at := d.below(len(b.entries))
		for end := at + 1 + d.below(longestRun); at < end && wanted > 0; at++ {
			e := &b.entries[at%len(b.entries)]
			wanted -= float64(e.count)
			count := int64(float64(e.count)*m.weights[e.labels] + 1 - d.fraction())
			if count > 0 && d.fraction() < e.yields {
				count--
				s.countMadeUp(b, lineLaw.rank(lineLaw.share*d.fraction()))
			}
			if count > 0 {
				s.countRecorded(e, count)
			}
		}
	}
	for i := range s.samples {
		s.samples[i].values[1] = s.samples[i].values[0] * b.period
	}
}

func (s *sampler) countRecorded(e *entry, count int64) {
	if at := s.recordedAt.ids[e.recorded]; at != 0 {
		s.samples[at-1].values[0] += count
		return
	}
	s.samples = append(s.samples, sample{stack: e.stack, labels: e.labels, values: [4]int64{count}})
	s.keys = append(s.keys, uint64(e.recorded))
	s.recordedAt.assign(e.recorded)
	s.recordedAt.ids[e.recorded] = uint32(len(s.samples))
}

func (s *sampler) countMadeUp(b *build, rank uint64) {
	at, known := s.madeUpAt[rank]
	if !known {
		start := len(s.room)
		room, origin := s.tail.appendStack(s.room, rank)
		for i, id := range room[start:] {
			room[start+i] = b.locations[id]
		}
		at, s.room = len(s.samples), room
		s.madeUpAt[rank] = at
		s.samples = append(s.samples, sample{stack: room[start:], labels: origin.labels})
		s.keys = append(s.keys, uint64(len(s.recorded))+rank)
	}
	s.samples[at].values[0]++
}
