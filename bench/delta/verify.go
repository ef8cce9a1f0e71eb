package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/google/pprof/profile"
)

// verify checks that Ingle's deltas are the pprof library's, and that every way to get them gives the same bytes.
func verify(library, best, portable, goPackage, compressed [][]byte) error {
	for i := range library {
		if err := sameProfile(best[i], library[i]); err != nil {
			return fmt.Errorf("delta %d is not the pprof library's: %w", i+1, err)
		}
		expanded, err := expand(compressed[i])
		if err != nil {
			return fmt.Errorf("compressed delta %d: %w", i+1, err)
		}
		if !bytes.Equal(best[i], portable[i]) || !bytes.Equal(best[i], goPackage[i]) || !bytes.Equal(best[i], expanded) {
			return fmt.Errorf("delta %d depends on the path, the language or compression", i+1)
		}
	}
	return nil
}

// sameProfile leaves identity to the library: one profile less the other must have no samples.
func sameProfile(gotData, wantData []byte) error {
	got, gotErr := profile.ParseData(gotData)
	want, wantErr := profile.ParseData(wantData)
	if err := errors.Join(gotErr, wantErr); err != nil {
		return err
	}
	if describe(got) != describe(want) {
		return fmt.Errorf("it has %s, and not %s", describe(got), describe(want))
	}
	for _, sample := range want.Sample {
		for i := range sample.Value {
			sample.Value[i] = -sample.Value[i]
		}
	}
	difference, err := profile.Merge([]*profile.Profile{got, want})
	if err != nil {
		return err
	}
	if len(difference.Sample) != 0 {
		return fmt.Errorf("%d samples differ", len(difference.Sample))
	}
	return nil
}

func describe(p *profile.Profile) string {
	return fmt.Sprintf("%d samples, %d locations, %d functions, time %d, duration %d, period %d, comments %q",
		len(p.Sample), len(p.Location), len(p.Function), p.TimeNanos, p.DurationNanos, p.Period,
		slices.Sorted(slices.Values(p.Comments)))
}
