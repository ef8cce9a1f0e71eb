package main

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/google/pprof/profile"
)

// A message is protobuf that is being written.
type message []byte

func (m message) number(field int, value uint64) message {
	if value == 0 {
		return m
	}
	return binary.AppendUvarint(append(m, byte(field<<3)), value)
}

func (m message) bytes(field int, content []byte) message {
	return append(binary.AppendUvarint(append(m, byte(field<<3|2)), uint64(len(content))), content...)
}

func (m message) text(field int, text string) message { return m.bytes(field, []byte(text)) }

func (m message) packed(field int, values ...uint64) message {
	if len(values) == 0 {
		return m
	}
	var content []byte
	for _, value := range values {
		content = binary.AppendUvarint(content, value)
	}
	return m.bytes(field, content)
}

// The tables of the dictionary, by their field numbers.
const (
	mappingTable = iota + 1
	locationTable
	functionTable
	linkTable
	stringTable
	attributeTable
	stackTable
)

type table struct {
	indexes map[string]uint64
	fields  message
}

type dictionary [stackTable + 1]table

func (d *dictionary) index(field int, entry []byte) uint64 {
	t := &d[field]
	if _, known := t.indexes[string(entry)]; !known {
		t.indexes[string(entry)] = uint64(len(t.indexes))
		t.fields = t.fields.bytes(field, entry)
	}
	return t.indexes[string(entry)]
}

func (d *dictionary) text(text string) uint64 { return d.index(stringTable, []byte(text)) }

func (d *dictionary) valueType(t *profile.ValueType) message {
	if t == nil {
		return nil
	}
	return message{}.number(1, d.text(t.Type)).number(2, d.text(t.Unit))
}

func (d *dictionary) attribute(key string, value message) uint64 {
	return d.index(attributeTable, message{}.number(1, d.text(key)).bytes(2, value))
}

func (d *dictionary) mapping(m *profile.Mapping) uint64 {
	if m == nil {
		return 0
	}
	entry := message{}.number(1, m.Start).number(2, m.Limit).number(3, m.Offset).number(4, d.text(m.File))
	if m.BuildID != "" {
		entry = entry.packed(5, d.attribute("process.executable.build_id.gnu", message{}.text(1, m.BuildID)))
	}
	return d.index(mappingTable, entry)
}

func (d *dictionary) location(l *profile.Location) uint64 {
	entry := message{}.number(1, d.mapping(l.Mapping)).number(2, l.Address)
	for _, line := range l.Line {
		f := line.Function
		function := message{}.number(1, d.text(f.Name)).number(2, d.text(f.SystemName)).number(3, d.text(f.Filename)).
			number(4, uint64(f.StartLine))
		entry = entry.bytes(3, message{}.number(1, d.index(functionTable, function)).number(2, uint64(line.Line)))
	}
	return d.index(locationTable, entry)
}

// sample is all of it but its value.
func (d *dictionary) sample(s *profile.Sample, locations map[*profile.Location]uint64) message {
	var stack, attributes []uint64
	for _, location := range s.Location {
		stack = append(stack, locations[location])
	}
	for _, key := range slices.Sorted(maps.Keys(s.Label)) {
		attributes = append(attributes, d.attribute(key, message{}.text(1, s.Label[key][0])))
	}
	for _, key := range slices.Sorted(maps.Keys(s.NumLabel)) {
		attributes = append(attributes, d.attribute(key, message{}.number(3, uint64(s.NumLabel[key][0]))))
	}
	return message{}.number(1, d.index(stackTable, message{}.packed(1, stack...))).packed(2, attributes...)
}

// An otlpProfile is a whole pprof in the layout of OTLP 1.10 and 1.11, which has one Profile for each sample type.
type otlpProfile struct{ scopeProfiles, dictionary message }

func toOTLP(p *profile.Profile) (out otlpProfile) {
	var d dictionary
	for field := mappingTable; field <= stackTable; field++ {
		d[field].indexes = map[string]uint64{}
		d.index(field, nil)
	}
	locations := map[*profile.Location]uint64{}
	for _, location := range p.Location {
		locations[location] = d.location(location)
	}
	for column, sampleType := range p.SampleType {
		entry := message{}.bytes(1, d.valueType(sampleType))
		for _, sample := range p.Sample {
			entry = entry.bytes(2, d.sample(sample, locations).packed(4, uint64(sample.Value[column])))
		}
		entry = binary.LittleEndian.AppendUint64(append(entry, 3<<3|1), uint64(p.TimeNanos))
		entry = entry.number(4, uint64(p.DurationNanos)).bytes(5, d.valueType(p.PeriodType)).number(6, uint64(p.Period))
		out.scopeProfiles = out.scopeProfiles.bytes(2, entry)
	}
	for _, t := range d {
		out.dictionary = append(out.dictionary, t.fields...)
	}
	return out
}

func (p otlpProfile) request(service, node string) message {
	attribute := func(key, value string) message { return message{}.text(1, key).bytes(2, message{}.text(1, value)) }
	resource := message{}.bytes(1, attribute("service.name", service)).bytes(1, attribute("node", node))
	return message{}.bytes(1, message{}.bytes(1, resource).bytes(2, p.scopeProfiles)).bytes(2, p.dictionary)
}
