// Package leaky is what the switch -leak turns on: a leak of memory and a leak of goroutines, beside a cache that
// grows faster at first and is no leak.
package leaky

import (
	"net/http"
	"runtime"
	"sync"
)

const (
	cacheEntries   = 128
	cacheEntrySize = 32 << 10
	recordSize     = 1 << 10
	watchEvery     = 8 // requests

	// At Go's usual 512 KiB, a leak that is safe to leave running would take minutes to show.
	heapSampleRate = 64 << 10
)

// Auditor keeps notes on the requests that pass through it.
type Auditor struct {
	mutex    sync.Mutex
	requests int
	last     *record
	recent   [cacheEntries][]byte
}

type record struct {
	previous *record
	text     [recordSize - 8]byte
}

// NewAuditor should be called once, early in the program.
func NewAuditor() *Auditor {
	runtime.MemProfileRate = heapSampleRate
	return new(Auditor)
}

// Wrap audits each request before next handles it.
func (a *Auditor) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		a.audit(request)
		next.ServeHTTP(w, request)
	})
}

func (a *Auditor) audit(request *http.Request) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.requests++
	a.cacheRecent(request)
	a.remember(request)
	if a.requests%watchEvery == 0 {
		go awaitReview(make(chan struct{}))
	}
}

// cacheRecent fills its entries once, and then reuses them.
func (a *Auditor) cacheRecent(request *http.Request) {
	entry := &a.recent[a.requests%cacheEntries]
	if *entry == nil {
		*entry = make([]byte, cacheEntrySize)
	}
	copy(*entry, request.URL.Path)
}

// remember adds to a list that nothing ever shortens.
func (a *Auditor) remember(request *http.Request) {
	a.last = &record{previous: a.last} // This line leaks memory.
	copy(a.last.text[:], request.URL.Path)
}

// awaitReview waits on a channel that nobody else has.
func awaitReview(reviewed <-chan struct{}) {
	<-reviewed // This line leaks goroutines.
}
