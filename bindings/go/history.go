package delta

import (
	"math/big"

	"github.com/google/pprof/profile"
)

// The thresholds of src/delta/delta.h.
const (
	restartFallPercent = 1
	restartGonePercent = 5
	rememberedProfiles = 32
)

// A history is what the reference method remembers of its samples.
type history map[identity]*past

// A past is a sample's values so far, one for each cumulative column.
type past struct {
	last, peak []int64
	absences   int // Profiles in a row in which it was missing or zero.
}

func (h history) fellTooFar(current merged, columns []int) bool {
	totals, falls := make([]big.Int, len(columns)), make([]big.Int, len(columns))
	samples, gone := 0, 0
	for id, past := range h {
		if allZero(past.last) {
			continue
		}
		now := make([]int64, len(columns))
		for c, column := range columns {
			now[c] = atLeastZero(valueOf(current.byIdentity[id], column))
			totals[c].Add(&totals[c], big.NewInt(past.last[c]))
			falls[c].Add(&falls[c], big.NewInt(atLeastZero(past.last[c]-now[c])))
		}
		samples++
		if allZero(now) {
			gone++
		}
	}
	for c := range columns {
		if times(100, &falls[c]).Cmp(times(restartFallPercent, &totals[c])) > 0 {
			return true
		}
	}
	return 100*gone > restartGonePercent*samples
}

// subtract replaces cumulative values by their growth beyond the peak, and returns how many fell or were negative.
func (h history) subtract(current merged, columns []int) (clampedValues uint64) {
	for id := range current.byIdentity {
		if h[id] == nil {
			h[id] = &past{last: make([]int64, len(columns)), peak: make([]int64, len(columns))}
		}
	}
	for id, past := range h {
		clampedValues += past.advance(current.byIdentity[id], columns)
		if allZero(past.peak) || past.absences > rememberedProfiles {
			delete(h, id)
		}
	}
	return clampedValues
}

// advance takes nil for a sample that is missing.
func (p *past) advance(sample *profile.Sample, columns []int) (clampedValues uint64) {
	for c, column := range columns {
		value := valueOf(sample, column)
		if value < p.last[c] {
			clampedValues++
		}
		p.last[c] = atLeastZero(value)
		growth := atLeastZero(p.last[c] - p.peak[c])
		p.peak[c] += growth
		if sample != nil {
			sample.Value[column] = growth
		}
	}
	p.absences++
	if !allZero(p.last) {
		p.absences = 0
	}
	return clampedValues
}

func valueOf(sample *profile.Sample, column int) int64 {
	if sample == nil {
		return 0
	}
	return sample.Value[column]
}

func times(factor int64, n *big.Int) *big.Int { return new(big.Int).Mul(big.NewInt(factor), n) }

func atLeastZero(value int64) int64 {
	if value < 0 {
		return 0
	}
	return value
}

func allZero(values []int64) bool {
	for _, value := range values {
		if value != 0 {
			return false
		}
	}
	return true
}
