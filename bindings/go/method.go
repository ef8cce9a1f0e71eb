package delta

import (
	"fmt"
	"time"
)

// A step is what a method makes of one profile.
type step struct {
	outcome       Outcome
	delta         []byte // Nil for a baseline. Valid until the method is next used.
	clampedValues uint64
}

type method interface {
	// next leaves the method as it was if it refuses the profile.
	next(profile []byte, restarted bool) (step, error)
	stateBytes() uint64
	close()
}

func newMethod(o Options) (method, error) {
	reference := timed{&reference{options: o}, &o.Metrics.reference}
	switch o.Method {
	case Reference:
		return reference, nil
	case Fast, Compare:
		library, err := newLibraryStream(o)
		if err != nil {
			return nil, err
		}
		fast := timed{library, &o.Metrics.fast}
		if o.Method == Fast {
			return fast, nil
		}
		return &comparison{fast: fast, reference: reference, options: o}, nil
	}
	return nil, fmt.Errorf("delta: there is no method %q; the methods are fast, reference and compare", o.Method)
}

// timed counts the profiles that a method is given, and the time that it takes over them.
type timed struct {
	method
	effort *effort
}

func (t timed) next(profile []byte, restarted bool) (step, error) {
	start := time.Now()
	s, err := t.method.next(profile, restarted)
	t.effort.nanoseconds.Add(int64(time.Since(start)))
	t.effort.profiles.Add(1)
	return s, err
}
