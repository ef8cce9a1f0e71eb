package delta

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"sort"

	"github.com/google/pprof/profile"
)

// An identity stands for a sample's stack and labels, whatever their ids. It is the digest of a full description.
type identity [sha256.Size]byte

// identities names the samples of one profile, and describes each location once.
type identities map[*profile.Location]identity

func (known identities) of(sample *profile.Sample) identity {
	description := make([]byte, 0, sha256.Size*(len(sample.Location)+1))
	for _, location := range sample.Location {
		id, ok := known[location]
		if !ok {
			id = locationIdentity(location)
			known[location] = id
		}
		description = append(description, id[:]...)
	}
	labels := labelsIdentity(sample)
	return sha256.Sum256(append(description, labels[:]...))
}

func locationIdentity(l *profile.Location) identity {
	description := fmt.Appendf(nil, "at %d", l.Address)
	if m := l.Mapping; m != nil {
		name := m.BuildID
		if name == "" {
			name = m.File
		}
		roundedSize := (m.Limit - m.Start + 0xFFF) &^ 0xFFF
		description = fmt.Appendf(nil, "in %q %d %d at %d", name, m.Offset, roundedSize, l.Address-m.Start)
	}
	description = fmt.Appendf(description, " folded %t", l.IsFolded)
	for _, line := range l.Line {
		f := line.Function
		description = fmt.Appendf(description, " line %q %q %q %d %d %d",
			f.Name, f.SystemName, f.Filename, f.StartLine, line.Line, line.Column)
	}
	return sha256.Sum256(description)
}

func labelsIdentity(sample *profile.Sample) identity {
	var labels []string
	for key, texts := range sample.Label {
		for _, text := range texts {
			if text != "" {
				labels = append(labels, fmt.Sprintf("%q text %q", key, text))
			}
		}
	}
	for key, numbers := range sample.NumLabel {
		units := make([]string, len(numbers))
		copy(units, sample.NumUnit[key])
		for i, number := range numbers {
			if number != 0 || units[i] != "" {
				labels = append(labels, fmt.Sprintf("%q number %d %q", key, number, units[i]))
			}
		}
	}
	sort.Strings(labels)
	return sha256.Sum256(fmt.Append(nil, labels))
}

// merged is the samples of a profile, with equal ones added up.
type merged struct {
	inOrder    []*profile.Sample
	byIdentity map[identity]*profile.Sample
}

// merge adds each sample's values to the first that is equal to it.
func merge(p *profile.Profile) (merged, error) {
	m := merged{byIdentity: make(map[identity]*profile.Sample, len(p.Sample))}
	known := identities{}
	for _, sample := range p.Sample {
		id := known.of(sample)
		first := m.byIdentity[id]
		if first == nil {
			m.byIdentity[id] = sample
			m.inOrder = append(m.inOrder, sample)
			continue
		}
		for i, value := range sample.Value {
			sum := first.Value[i] + value
			if (sum < first.Value[i]) != (value < 0) {
				return m, badProfile(errors.New("the samples with one stack and labels add up to over 64 bits"))
			}
			first.Value[i] = sum
		}
	}
	return m, nil
}
