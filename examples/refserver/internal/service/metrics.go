package service

import (
	"fmt"
	"io"
	"net/http"
	"sort"
	"sync"
	"time"
)

// Upper bounds of the latency buckets, in seconds.
var bucketBounds = [...]float64{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1}

type latencies struct {
	atMost  [len(bucketBounds)]uint64 // cumulative, as Prometheus has them
	count   uint64
	seconds float64
}

type histogram struct {
	path string
	lock sync.Mutex
	seen latencies
}

func (h *histogram) observe(latency time.Duration) {
	h.lock.Lock()
	defer h.lock.Unlock()
	h.seen.count++
	h.seen.seconds += latency.Seconds()
	for i, bound := range bucketBounds {
		if latency.Seconds() <= bound {
			h.seen.atMost[i]++
		}
	}
}

func (h *histogram) snapshot() latencies {
	h.lock.Lock()
	defer h.lock.Unlock()
	return h.seen
}

// metrics serves the request count and latency of each endpoint in Prometheus's text format.
type metrics struct {
	histograms []*histogram // sorted by path
}

// add registers an endpoint. All calls must come before the first request.
func (m *metrics) add(path string) *histogram {
	h := &histogram{path: path}
	m.histograms = append(m.histograms, h)
	sort.Slice(m.histograms, func(i, j int) bool { return m.histograms[i].path < m.histograms[j].path })
	return h
}

func (m *metrics) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	fmt.Fprintln(w, "# HELP refserver_requests_total Requests answered.")
	fmt.Fprintln(w, "# TYPE refserver_requests_total counter")
	for _, h := range m.histograms {
		fmt.Fprintf(w, "refserver_requests_total{endpoint=%q} %d\n", h.path, h.snapshot().count)
	}
	fmt.Fprintln(w, "# HELP refserver_request_duration_seconds Time taken to answer a request.")
	fmt.Fprintln(w, "# TYPE refserver_request_duration_seconds histogram")
	for _, h := range m.histograms {
		writeLatencies(w, h.path, h.snapshot())
	}
}

func writeLatencies(w io.Writer, path string, seen latencies) {
	const name = "refserver_request_duration_seconds"
	for i, bound := range bucketBounds {
		fmt.Fprintf(w, "%s_bucket{endpoint=%q,le=\"%g\"} %d\n", name, path, bound, seen.atMost[i])
	}
	fmt.Fprintf(w, "%s_bucket{endpoint=%q,le=\"+Inf\"} %d\n", name, path, seen.count)
	fmt.Fprintf(w, "%s_sum{endpoint=%q} %g\n", name, path, seen.seconds)
	fmt.Fprintf(w, "%s_count{endpoint=%q} %d\n", name, path, seen.count)
}
