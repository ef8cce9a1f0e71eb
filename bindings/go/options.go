package delta

import (
	"fmt"
	"os"
	"path/filepath"
)

// A Method is a way to compute deltas. All of them follow the same rules.
type Method string

const (
	// Fast uses libingle-delta.
	Fast Method = "fast"
	// Reference parses and writes with the pprof library, and subtracts in Go.
	Reference Method = "reference"
	// Compare runs both, keeps the reference's result, and counts and saves the cases in which they differ.
	Compare Method = "compare"
)

// A SampleType names a column of a profile, such as {"alloc_space", "bytes"}.
type SampleType struct{ Type, Unit string }

// Options configure a Computer or a Handler. The zero value suits Go's own profiles.
type Options struct {
	// Cumulative lists the columns to subtract; all others keep their current value. If it is nil, they are those of
	// Go's heap, mutex and block profiles.
	Cumulative []SampleType
	// Method defaults to $INGLE_DELTA_METHOD, and then to Fast.
	Method Method
	// Gzip compresses the deltas. Input may be compressed or not in either case.
	Gzip bool
	// MaxProfileBytes caps the uncompressed size of a profile. The default is 256 MiB, and the most is 2 GiB.
	MaxProfileBytes int64
	// Metrics, if set, receives the counts. Any number of computers and handlers can share one.
	Metrics *Metrics
	// MismatchDir is where Compare saves the inputs of mismatches, until it holds ten. The default is
	// ingle-mismatches-UID in the temporary folder.
	MismatchDir string
}

var goCumulativeTypes = []SampleType{
	{"alloc_objects", "count"}, {"alloc_space", "bytes"}, {"contentions", "count"}, {"delay", "nanoseconds"},
}

// withDefaults returns a copy that shares no list with the caller's.
func (o Options) withDefaults() (Options, error) {
	if o.Cumulative == nil {
		o.Cumulative = goCumulativeTypes
	}
	o.Cumulative = append([]SampleType{}, o.Cumulative...)
	if o.Method == "" {
		o.Method = Method(os.Getenv("INGLE_DELTA_METHOD"))
	}
	if o.Method == "" {
		o.Method = Fast
	}
	if o.MaxProfileBytes == 0 {
		o.MaxProfileBytes = 256 << 20
	}
	if o.MaxProfileBytes < 0 || o.MaxProfileBytes > 2<<30 {
		return o, fmt.Errorf("delta: MaxProfileBytes is %d, and must be from 1 byte to 2 GiB", o.MaxProfileBytes)
	}
	if o.Metrics == nil {
		o.Metrics = new(Metrics)
	}
	if o.MismatchDir == "" {
		o.MismatchDir = filepath.Join(os.TempDir(), fmt.Sprint("ingle-mismatches-", os.Getuid()))
	}
	return o, nil
}
