package delta

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
)

const mostSavedMismatches = 10

// A comparison is the compare method. Whatever the fast method does, the caller gets the reference's result.
type comparison struct {
	fast, reference method
	options         Options
	previous        []byte // The last input that the reference accepted.
}

func (c *comparison) next(profile []byte, restarted bool) (step, error) {
	got, gotErr := c.fast.next(profile, restarted)
	want, wantErr := c.reference.next(profile, restarted)
	if difference := differenceOf(got, gotErr, want, wantErr); difference != "" {
		c.options.Metrics.mismatches.Add(1)
		c.record(profile, fmt.Sprintf("%s (restart signalled: %t)", difference, restarted))
	}
	if wantErr == nil {
		c.previous = append(c.previous[:0], profile...)
	}
	return want, wantErr
}

func (c *comparison) stateBytes() uint64 { return c.fast.stateBytes() }
func (c *comparison) close()             { c.fast.close() }

// differenceOf is "" if the methods agree. Two refusals agree, whatever their words.
func differenceOf(got step, gotErr error, want step, wantErr error) string {
	switch {
	case gotErr != nil && wantErr != nil:
		return ""
	case gotErr != nil:
		return "only the fast method failed: " + gotErr.Error()
	case wantErr != nil:
		return "only the reference failed: " + wantErr.Error()
	case got.outcome != want.outcome:
		return fmt.Sprintf("the fast method saw a %v, and the reference a %v", got.outcome, want.outcome)
	case got.clampedValues != want.clampedValues:
		return fmt.Sprintf("the fast method clamped %d values, and the reference %d", got.clampedValues, want.clampedValues)
	case want.outcome == Baseline:
		return ""
	}
	return contentDifference(got.delta, want.delta)
}

func contentDifference(gotData, wantData []byte) string {
	got, gotErr := contentOf(gotData)
	want, wantErr := contentOf(wantData)
	switch {
	case gotErr != nil || wantErr != nil:
		return fmt.Sprintf("a delta cannot be read back: fast: %v; reference: %v", gotErr, wantErr)
	case !bytes.Equal(got.header, want.header):
		return "the deltas differ in their times, types, mappings or comments"
	case !reflect.DeepEqual(got.values, want.values):
		return fmt.Sprintf("the fast method's %d samples are not the reference's %d", len(got.values), len(want.values))
	}
	return ""
}

// content is a profile without its ids, order and encoding.
type content struct {
	values map[identity][]int64 // Those of equal samples follow each other, so a delta that did not merge them differs.
	header []byte               // Everything else.
}

func contentOf(data []byte) (content, error) {
	p, err := parse(data, math.MaxUint32)
	if err != nil {
		return content{}, err
	}
	values, known := map[identity][]int64{}, identities{}
	for _, sample := range p.Sample {
		id := known.of(sample)
		values[id] = append(values[id], sample.Value...)
	}
	replaceSamples(p, nil)
	return content{values, serialize(p, false)}, nil
}

// record saves a mismatch and logs it. Once the folder is full it does neither.
func (c *comparison) record(current []byte, difference string) {
	files := map[string][]byte{
		"previous.pprof": c.previous, "current.pprof": current, "difference.txt": []byte(difference + "\n"),
	}
	switch folder, err := saveMismatch(c.options.MismatchDir, files); {
	case err != nil:
		log.Printf("delta: mismatch: %s; its inputs could not be saved: %v", difference, err)
	case folder != "":
		log.Printf("delta: mismatch: %s; its inputs are in %s", difference, folder)
	}
}

// saveMismatch takes the first free number under parent, so the bound holds across computers and runs.
// It returns "" if there is none.
func saveMismatch(parent string, files map[string][]byte) (string, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	for number := 1; number <= mostSavedMismatches; number++ {
		folder := filepath.Join(parent, strconv.Itoa(number))
		err := os.Mkdir(folder, 0o700)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		for name, data := range files {
			if err == nil && data != nil {
				err = os.WriteFile(filepath.Join(folder, name), data, 0o600)
			}
		}
		return folder, err
	}
	return "", nil
}
