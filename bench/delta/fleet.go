package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
)

// A target listens on loopback. It answers with each profile in turn, and then keeps to the last.
type target struct {
	*httptest.Server
	requests atomic.Int64
}

type fleet []*target

func startFleet(size int, profiles [][]byte) (f fleet) {
	for range size {
		t := new(target)
		t.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write(profiles[min(int(t.requests.Add(1)), len(profiles))-1]) // A loss shows in the server's total.
		}))
		f = append(f, t)
	}
	return f
}

func (f fleet) stop() {
	for _, t := range f {
		t.Close()
	}
}

// rounds is how many requests every target has had.
func (f fleet) rounds() int {
	fewest := f[0].requests.Load()
	for _, t := range f {
		fewest = min(fewest, t.requests.Load())
	}
	return int(fewest)
}

// config scrapes the heap of each target, and nothing else.
func (f fleet) config() string {
	var addresses []string
	for _, t := range f {
		addresses = append(addresses, fmt.Sprintf("%q", t.URL))
	}
	return fmt.Sprintf(`scrape_configs:
  - job_name: fleet
    scrape_interval: %s
    profiling_config:
      pprof_config:
        process_cpu: {enabled: false}
        mutex: {enabled: false}
        block: {enabled: false}
        goroutine: {enabled: false}
    static_configs:
      - targets: [%s]
`, scrapeInterval, strings.Join(addresses, ", "))
}
