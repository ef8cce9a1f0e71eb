package delta

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/google/pprof/profile"
)

// parse is stricter than profile.ParseData: it has a limit, and takes none of the old text formats.
func parse(data []byte, maxBytes int64) (*profile.Profile, error) {
	data, err := expand(data, maxBytes+1)
	if err != nil {
		return nil, badProfile(err)
	}
	if int64(len(data)) > maxBytes {
		return nil, fmt.Errorf("%w: the profile is over the limit of %d bytes", ErrTooLarge, maxBytes)
	}
	p, err := profile.ParseUncompressed(data)
	if err != nil {
		return nil, badProfile(err)
	}
	if err := p.CheckValid(); err != nil {
		return nil, badProfile(err)
	}
	if len(p.SampleType) == 0 {
		return nil, badProfile(errors.New("the profile has no sample type"))
	}
	return p, nil
}

func badProfile(cause error) error { return fmt.Errorf("%w: %v", ErrBadProfile, cause) }

// expand returns the first maxBytes of gzipped data, or data itself if it is not gzipped.
func expand(data []byte, maxBytes int64) ([]byte, error) {
	if !bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		return data, nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(reader, maxBytes))
}

func serialize(p *profile.Profile, compress bool) []byte {
	write := p.WriteUncompressed
	if compress {
		write = p.Write
	}
	var out bytes.Buffer
	_ = write(&out) // Only the writer can fail, and a buffer does not.
	return out.Bytes()
}

// replaceSamples also drops the locations and functions that are then unused. Unlike Compact, it keeps every mapping.
func replaceSamples(p *profile.Profile, samples []*profile.Sample) {
	p.Sample, p.Location, p.Function = samples, nil, nil
	locations, functions := map[*profile.Location]bool{}, map[*profile.Function]bool{}
	for _, sample := range samples {
		for _, location := range sample.Location {
			if !locations[location] {
				locations[location] = true
				p.Location = append(p.Location, location)
			}
		}
	}
	for _, location := range p.Location {
		for _, line := range location.Line {
			if !functions[line.Function] {
				functions[line.Function] = true
				p.Function = append(p.Function, line.Function)
			}
		}
	}
}
