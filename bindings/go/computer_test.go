package delta

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
)

func TestNextGivesBaselinesChangesAndRestarts(t *testing.T) {
	withEachMethod(t, Options{}, func(t *testing.T, c *Computer) {
		expect(t, "bytes of a baseline", len(next(t, c, totals{"a": 5}.bytes(), Baseline)), 0)
		expect(t, "change", totalsOf(t, next(t, c, totals{"a": 8, "b": 2}.bytes(), Change)), totals{"a": 3, "b": 2})
		expect(t, "noticed restart", totalsOf(t, next(t, c, totals{"a": 1}.bytes(), Restart)), totals{"a": 1})
		c.Restart()
		expect(t, "signalled restart", totalsOf(t, next(t, c, totals{"a": 4}.bytes(), Restart)), totals{"a": 4})
		expect(t, "no change", totalsOf(t, next(t, c, totals{"a": 4}.bytes(), Change)), totals{})
		expect(t, "profiles", c.Counters().Profiles, uint64(5))
		expect(t, "restarts", c.Counters().Restarts, uint64(2))
	})
}

func TestASmallFallIsClampedAndOnlyGrowthBeyondThePeakCounts(t *testing.T) {
	withEachMethod(t, Options{}, func(t *testing.T, c *Computer) {
		next(t, c, totals{"a": 100, "big": 1 << 60}.bytes(), Baseline)
		expect(t, "fall", totalsOf(t, next(t, c, totals{"a": 90, "big": 1<<60 + 1}.bytes(), Change)), totals{"big": 1})
		expect(t, "recovery", totalsOf(t, next(t, c, totals{"a": 103, "big": 1<<60 + 1}.bytes(), Change)), totals{"a": 3})
		expect(t, "clamped values", c.Counters().ClampedValues, uint64(1))
	})
}

func TestDeltaAlwaysWritesAProfile(t *testing.T) {
	withEachMethod(t, Options{}, func(t *testing.T, c *Computer) {
		delta := func(values totals, period int64) totals {
			p := values.profile()
			p.Period = period
			var out bytes.Buffer
			check(t, c.Delta(serialize(p, false), &out))
			return totalsOf(t, out.Bytes())
		}
		expect(t, "first", delta(totals{"a": 5}, 1), totals{"a": 5})
		expect(t, "second", delta(totals{"a": 7}, 1), totals{"a": 2})
		expect(t, "new period", delta(totals{"a": 8}, 2), totals{})
		expect(t, "after it", delta(totals{"a": 12}, 2), totals{"a": 4})
		expect(t, "restarts", c.Counters().Restarts, uint64(0))
	})
}

func TestOnlyTheChosenTypesAreSubtracted(t *testing.T) {
	for want, types := range map[int64][]SampleType{3: {{"rows", "count"}, {"delay", "nanoseconds"}}, 8: {}} {
		withEachMethod(t, Options{Cumulative: types}, func(t *testing.T, c *Computer) {
			next(t, c, totals{"a": 5}.bytes(), Baseline)
			expect(t, "delta", totalsOf(t, next(t, c, totals{"a": 8}.bytes(), Change)), totals{"a": want})
		})
	}
}

func TestGzipInAndOut(t *testing.T) {
	withEachMethod(t, Options{Gzip: true}, func(t *testing.T, c *Computer) {
		next(t, c, serialize(totals{"a": 5}.profile(), true), Baseline)
		delta := next(t, c, totals{"a": 8}.bytes(), Change)
		expect(t, "magic", delta[:2], []byte{0x1f, 0x8b})
		expect(t, "delta", totalsOf(t, delta), totals{"a": 3})
	})
}

func TestARefusedProfileCostsOnlyItself(t *testing.T) {
	overflowing := totals{"a": math.MaxInt64}.profile()
	addSample(overflowing, "a", 1)
	large := totals{strings.Repeat("a", 1000): 1}.profile()
	refusals := map[error][][]byte{
		ErrBadProfile: {nil, []byte("text"), totals{"a": 6}.bytes()[:9], {0x1f, 0x8b, 8}, serialize(overflowing, false)},
		ErrTooLarge:   {serialize(large, false), serialize(large, true)},
	}
	withEachMethod(t, Options{MaxProfileBytes: 1000}, func(t *testing.T, c *Computer) {
		next(t, c, totals{"a": 5}.bytes(), Baseline)
		for want, inputs := range refusals {
			for i, input := range inputs {
				if err := c.Delta(input, io.Discard); !errors.Is(err, want) {
					t.Errorf("input %d: got %v, want %v", i, err, want)
				}
			}
		}
		expect(t, "delta", totalsOf(t, next(t, c, totals{"a": 8}.bytes(), Change)), totals{"a": 3})
	})
}

func TestAFailedWriteAndAClosedComputerAreErrors(t *testing.T) {
	withEachMethod(t, Options{}, func(t *testing.T, c *Computer) {
		_, closedPipe := io.Pipe()
		closedPipe.Close()
		expect(t, "failed write", c.Delta(totals{"a": 1}.bytes(), closedPipe), io.ErrClosedPipe)
		check(t, c.Close())
		expect(t, "after Close", c.Delta(totals{"a": 1}.bytes(), io.Discard), ErrClosed)
		expect(t, "counters", c.Counters(), Counters{Profiles: 1})
	})
}

func TestTheOptionAndThenTheEnvironmentChooseTheMethod(t *testing.T) {
	for _, it := range []struct {
		environment     string
		option          Method
		fast, reference uint64
	}{{"", "", 1, 0}, {"reference", "", 0, 1}, {"compare", "", 1, 1}, {"unknown", Fast, 1, 0}} {
		t.Setenv("INGLE_DELTA_METHOD", it.environment)
		c := newComputer(t, Options{Method: it.option})
		next(t, c, totals{"a": 1}.bytes(), Baseline)
		expect(t, "fast profiles", c.metrics.fast.profiles.Load(), it.fast)
		expect(t, "reference profiles", c.metrics.reference.profiles.Load(), it.reference)
		expect(t, "has state in the library", c.Counters().StateBytes > 0, it.fast > 0)
	}
}

func TestWrongOptionsAreErrors(t *testing.T) {
	t.Setenv("INGLE_DELTA_METHOD", "quick")
	for want, options := range map[string]Options{
		`no method "quick"`: {}, `no method "slow"`: {Method: "slow"}, "MaxProfileBytes": {MaxProfileBytes: -1},
	} {
		_, computerErr := NewComputer(options)
		_, handlerErr := NewHandler(options)
		for _, err := range []error{computerErr, handlerErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	}
}

func TestTheFastMethodAllocatesNothing(t *testing.T) {
	const runs = 20
	for _, compressed := range []bool{false, true} {
		var inputs [][]byte
		for round := int64(1); round <= 2*runs+3; round++ {
			inputs = append(inputs, serialize(totals{"a": round, fmt.Sprint(round): 0}.profile(), compressed))
		}
		c := newComputer(t, Options{Method: Fast, Gzip: compressed})
		var out bytes.Buffer
		out.Grow(1000)
		take := func() (input []byte) {
			out.Reset()
			input, inputs = inputs[0], inputs[1:]
			return input
		}
		allocations := testing.AllocsPerRun(runs, func() {
			check(t, c.Delta(take(), &out))
			_, err := c.Next(take(), &out)
			check(t, err)
		})
		expect(t, "allocations", allocations, 0.0)
		expect(t, "last delta", totalsOf(t, out.Bytes()), totals{"a": 1})
	}
}
