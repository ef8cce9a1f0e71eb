package main

import (
	"encoding/binary"
	"time"

	"github.com/google/pprof/profile"
)

// A message is protobuf being written. Field numbers are below 16, and zeros are left out.
type message []byte

func (m message) varint(value uint64) message {
	if value < 1<<7 {
		return append(m, byte(value))
	}
	if value < 1<<14 {
		return append(m, byte(value)|0x80, byte(value>>7))
	}
	return binary.AppendUvarint(m, value)
}

func (m message) number(field byte, value uint64) message {
	if value == 0 {
		return m
	}
	return append(m, field<<3).varint(value)
}

func (m message) bytes(field byte, value []byte) message {
	return append(append(m, field<<3|2).varint(uint64(len(value))), value...)
}

func (m message) text(field byte, value string) message {
	return append(append(m, field<<3|2).varint(uint64(len(value))), value...)
}

// repeated packs more than two numbers, and gives fewer a field each, as Go's runtime does.
func (m message) repeated(field byte, count int, packed message) message {
	if count > 2 {
		return m.bytes(field, packed)
	}
	for len(packed) > 0 {
		_, size := binary.Uvarint(packed)
		m, packed = append(append(m, field<<3), packed[:size]...), packed[size:]
	}
	return m
}

// A heading is all of a profile but its samples and its time.
type heading struct {
	types      [][2]int32 // Name and unit.
	periodType [2]int32
	period     int64
	mappings   []mapping
}

type mapping struct {
	start, limit, offset uint64
	file, buildID        int32
	hasFunctions         bool
}

func (c *code) addHeading(p *profile.Profile) *heading {
	pair := func(t *profile.ValueType) [2]int32 { return [2]int32{c.strings.add(t.Type), c.strings.add(t.Unit)} }
	h := &heading{periodType: pair(p.PeriodType), period: p.Period}
	for _, t := range p.SampleType {
		h.types = append(h.types, pair(t))
	}
	for _, m := range p.Mapping {
		h.mappings = append(h.mappings,
			mapping{m.Start, m.Limit, m.Offset, c.strings.add(m.File), c.strings.add(m.BuildID), m.HasFunctions})
	}
	return h
}

// A numbering gives indexes of the code the ids that they have in one profile: from 1, in the order of first use.
type numbering struct {
	ids  []uint32
	used []int32
}

func (n *numbering) assign(index int32) uint64 {
	n.used = append(n.used, index)
	n.ids[index] = uint32(len(n.used))
	return uint64(len(n.used))
}

func (n *numbering) reset() {
	for _, index := range n.used {
		n.ids[index] = 0
	}
	n.used = n.used[:0]
}

// An encoder writes pprof in the order of Go's runtime, so that it compresses and parses like an agent's: a location
// and its functions come just before the first sample that uses them, and the strings come last.
type encoder struct {
	*code
	stringIDs, functionIDs, locationIDs numbering
	out, outer, inner, stack            message
}

func newEncoder(c *code) *encoder {
	return &encoder{
		code:        c,
		stringIDs:   numbering{ids: make([]uint32, len(c.strings.values))},
		functionIDs: numbering{ids: make([]uint32, len(c.functions.values))},
		locationIDs: numbering{ids: make([]uint32, len(c.locations))},
	}
}

// encode returns bytes that last until the next call.
func (e *encoder) encode(h *heading, stamp time.Time, duration time.Duration, samples []sample) []byte {
	e.stringIDs.reset()
	e.functionIDs.reset()
	e.locationIDs.reset()
	e.out = e.out[:0].number(9, uint64(stamp.UnixNano()))
	for _, t := range h.types {
		e.valueType(1, t)
	}
	e.out = e.out.number(10, uint64(duration))
	e.valueType(11, h.periodType)
	e.out = e.out.number(12, uint64(h.period))
	for i := range samples {
		e.sample(&samples[i], len(h.types))
	}
	for i, m := range h.mappings {
		e.mapping(uint64(i+1), m)
	}
	e.out = e.out.text(6, "")
	for _, index := range e.stringIDs.used {
		e.out = e.out.text(6, e.strings.values[index])
	}
	return e.out
}

func (e *encoder) stringID(index int32) uint64 {
	if id := e.stringIDs.ids[index]; id != 0 || index == 0 {
		return uint64(id)
	}
	return e.stringIDs.assign(index)
}

func (e *encoder) valueType(field byte, t [2]int32) {
	e.inner = e.inner[:0].number(1, e.stringID(t[0])).number(2, e.stringID(t[1]))
	e.out = e.out.bytes(field, e.inner)
}

func (e *encoder) sample(s *sample, columns int) {
	ids := e.stack[:0]
	for _, index := range s.stack {
		id := uint64(e.locationIDs.ids[index])
		if id == 0 {
			id = e.location(index)
		}
		ids = ids.varint(id)
	}
	e.stack, e.inner = ids, e.inner[:0]
	for _, value := range s.values[:columns] {
		e.inner = e.inner.varint(uint64(value))
	}
	e.outer = e.outer[:0].repeated(2, columns, e.inner).repeated(1, len(s.stack), ids)
	for _, l := range e.labelSets[s.labels] {
		e.inner = e.inner[:0].number(1, e.stringID(l.key)).number(2, e.stringID(l.text)).number(3, uint64(l.number))
		e.outer = e.outer.bytes(3, e.inner)
	}
	e.out = e.out.bytes(2, e.outer)
}

func (e *encoder) location(index int32) uint64 {
	l, id, known := &e.locations[index], e.locationIDs.assign(index), len(e.functionIDs.used)
	e.outer = e.outer[:0].number(1, id).number(3, l.address)
	for _, f := range l.frames {
		function := uint64(e.functionIDs.ids[f.function])
		if function == 0 {
			function = e.functionIDs.assign(f.function)
		}
		e.inner = e.inner[:0].number(1, function).number(2, uint64(f.line))
		e.outer = e.outer.bytes(4, e.inner)
	}
	e.outer = e.outer.number(2, l.mapping)
	e.out = e.out.bytes(4, e.outer)
	for _, index := range e.functionIDs.used[known:] {
		f := &e.functions.values[index]
		e.outer = e.outer[:0].number(1, uint64(e.functionIDs.ids[index])).number(2, e.stringID(f.name)).
			number(3, e.stringID(f.systemName)).number(4, e.stringID(f.file)).number(5, uint64(f.startLine))
		e.out = e.out.bytes(5, e.outer)
	}
	return id
}

func (e *encoder) mapping(id uint64, m mapping) {
	e.outer = e.outer[:0].number(1, id).number(2, m.start).number(3, m.limit).number(4, m.offset).
		number(5, e.stringID(m.file)).number(6, e.stringID(m.buildID))
	if m.hasFunctions {
		e.outer = e.outer.number(7, 1)
	}
	e.out = e.out.bytes(3, e.outer)
}

// field reads the first number or nested message with a field number. It gives zero and nil if there is none.
func (m message) field(wanted uint64) (uint64, message) {
	for len(m) > 0 {
		tag, tagSize := binary.Uvarint(m)
		value, valueSize := binary.Uvarint(m[max(tagSize, 0):])
		if tagSize <= 0 || valueSize <= 0 {
			break
		}
		var nested message
		if m = m[tagSize+valueSize:]; tag&7 == 2 && value <= uint64(len(m)) {
			nested, m = m[:value], m[value:]
		}
		if tag>>3 == wanted {
			return value, nested
		}
	}
	return 0, nil
}
