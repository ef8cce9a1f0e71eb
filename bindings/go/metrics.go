package delta

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// Metrics adds up the counts of computers and handlers, under the names that Ingle's server and agent use.
// The zero value is ready, and safe for concurrent use.
type Metrics struct {
	fast, reference                     effort
	mismatches, restarts, clampedValues atomic.Uint64
}

type effort struct {
	profiles    atomic.Uint64
	nanoseconds atomic.Int64
}

// Mismatches is how often Compare has found the two methods to differ.
func (m *Metrics) Mismatches() uint64 { return m.mismatches.Load() }

// WriteTo writes Prometheus's text format, which can follow a program's other metrics.
func (m *Metrics) WriteTo(w io.Writer) (int64, error) {
	var text strings.Builder
	counter := func(name, help string, series ...string) {
		text.WriteString("# HELP " + name + " " + help + "\n# TYPE " + name + " counter\n")
		for _, labelsAndValue := range series {
			text.WriteString(name + labelsAndValue + "\n")
		}
	}
	const fast, reference = `{method="fast"}`, `{method="reference"}`
	counter("ingle_delta_profiles_total", "Profiles that each method has been given.",
		fast+count(&m.fast.profiles), reference+count(&m.reference.profiles))
	counter("ingle_delta_seconds_total", "Elapsed time that each method has taken.",
		fast+seconds(&m.fast.nanoseconds), reference+seconds(&m.reference.nanoseconds))
	counter("ingle_delta_mismatches_total", "Profiles on which the two methods differed.", count(&m.mismatches))
	counter("ingle_delta_restarts_total", "Cumulative profiles that began anew.", count(&m.restarts))
	counter("ingle_delta_clamped_values_total",
		"Cumulative values that fell without a restart, and were taken as unchanged.", count(&m.clampedValues))
	written, err := io.WriteString(w, text.String())
	return int64(written), err
}

func count(n *atomic.Uint64) string { return " " + strconv.FormatUint(n.Load(), 10) }

func seconds(nanoseconds *atomic.Int64) string {
	return " " + strconv.FormatFloat(time.Duration(nanoseconds.Load()).Seconds(), 'f', -1, 64)
}

// ServeHTTP serves the same, for a program that has no other metrics.
func (m *Metrics) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = m.WriteTo(w) // A client that has gone cannot be told.
}
