package delta

import (
	"bytes"
	"reflect"
	"sort"
	"testing"

	"github.com/google/pprof/profile"
)

// totals are the values of a profile's only column, by the name of each sample's only function.
type totals map[string]int64

func (values totals) profile() *profile.Profile {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "delay", Unit: "nanoseconds"}}, Period: 1}
	var names []string
	for name := range values {
		names = append(names, name)
	}
	sort.Strings(names)
	for _, name := range names {
		addSample(p, name, values[name])
	}
	return p
}

func (values totals) bytes() []byte { return serialize(values.profile(), false) }

func addSample(p *profile.Profile, name string, values ...int64) *profile.Sample {
	id := uint64(len(p.Function) + 1)
	function := &profile.Function{ID: id, Name: name}
	location := &profile.Location{ID: id, Line: []profile.Line{{Function: function}}}
	sample := &profile.Sample{Location: []*profile.Location{location}, Value: values}
	p.Function, p.Location, p.Sample = append(p.Function, function), append(p.Location, location), append(p.Sample, sample)
	return sample
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func mustParse(t *testing.T, data []byte) *profile.Profile {
	t.Helper()
	p, err := profile.ParseData(data)
	check(t, err)
	return p
}

func totalsOf(t *testing.T, data []byte) totals {
	t.Helper()
	values := totals{}
	for _, sample := range mustParse(t, data).Sample {
		values[sample.Location[0].Line[0].Function.Name] += sample.Value[0]
	}
	return values
}

func newComputer(t *testing.T, options Options) *Computer {
	t.Helper()
	if options.MismatchDir == "" {
		options.MismatchDir = t.TempDir()
	}
	c, err := NewComputer(options)
	check(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

// next returns the delta, and fails the test unless the outcome is the one that is wanted.
func next(t *testing.T, c *Computer, data []byte, want Outcome) []byte {
	t.Helper()
	var out bytes.Buffer
	outcome, err := c.Next(data, &out)
	check(t, err)
	expect(t, "outcome", outcome, want)
	return out.Bytes()
}

// withEachMethod also fails the test if Compare finds a mismatch.
func withEachMethod(t *testing.T, options Options, test func(*testing.T, *Computer)) {
	for _, options.Method = range []Method{Fast, Reference, Compare} {
		t.Run(string(options.Method), func(t *testing.T) {
			c := newComputer(t, options)
			test(t, c)
			expect(t, "mismatches", c.metrics.Mismatches(), uint64(0))
		})
	}
}
