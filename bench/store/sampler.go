package main

import "math"

const samplesPerProfile = 1380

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
		m.weights[p.busiestEndpoint()] *= 3
	}
	return m
}

// busiestEndpoint gives a label set.
func (p *program) busiestEndpoint() (busiest int32) {
	most := 0
	for labels, draws := range p.builds[0].draws {
		if p.endpoint(int32(labels)) != "" && len(draws) > most {
			busiest, most = int32(labels), len(draws)
		}
	}
	return busiest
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
func (s *sampler) draw(number int, b *build, m machine, second int64) {
	s.samples, s.keys, s.room = s.samples[:0], s.keys[:0], s.room[:0]
	s.recordedAt.reset()
	clear(s.madeUpAt)

	d := newDice(profileStream, uint64(number))
	timeOfDay := 1 + 0.15*math.Sin(2*math.Pi*float64(second)/86400)
	wanted := samplesPerProfile * m.load * timeOfDay * d.around(0.1)
	seeded := 0
	for _, draws := range b.draws {
		seeded += len(draws)
	}
	for labels, draws := range b.draws {
		share := m.weights[labels] * float64(len(draws)) / float64(seeded)
		for range int(wanted*(1-lineLaw.share)*share*d.around(0.2) + 0.999*d.fraction()) {
			s.countRecorded(draws[d.below(len(draws))])
		}
	}
	for range int(wanted * lineLaw.share) {
		s.countMadeUp(b, lineLaw.rank(lineLaw.share*d.fraction()))
	}
	// The runtime lists stacks as it first met them, with the endpoints mixed.
	for i := range s.samples {
		s.samples[i].values[1] = s.samples[i].values[0] * b.period
		j := d.below(i + 1)
		s.samples[i], s.samples[j] = s.samples[j], s.samples[i]
		s.keys[i], s.keys[j] = s.keys[j], s.keys[i]
	}
}

func (s *sampler) countRecorded(index int32) {
	if s.recordedAt.ids[index] == 0 {
		s.recordedAt.assign(index)
		s.samples = append(s.samples, sample{stack: s.recorded[index].stack, labels: s.recorded[index].labels})
		s.keys = append(s.keys, uint64(index))
	}
	s.samples[s.recordedAt.ids[index]-1].values[0]++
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
