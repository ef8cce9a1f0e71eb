package service

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"runtime/pprof"
	"strconv"
	"sync"
	"time"

	"ingle.example/refserver/internal/repo"
)

// ErrNotFound makes the answer a 404. Any other error from a Handler makes it a 500.
var ErrNotFound = errors.New("no such reference")

// Handler writes the body of an answer to out.
type Handler func(out *bytes.Buffer, repository *repo.Repository, request *http.Request) error

// Bodies are buffered, so that a slow client never holds the repository's lock.
var bodies = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// endpoint runs a Handler under the profile label "endpoint", and times it.
type endpoint struct {
	path       string
	handler    Handler
	repository *repo.Repository
	latency    *histogram
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	start := time.Now()
	pprof.SetGoroutineLabels(pprof.WithLabels(request.Context(), pprof.Labels("endpoint", e.path)))
	defer pprof.SetGoroutineLabels(context.Background())

	body := bodies.Get().(*bytes.Buffer)
	defer bodies.Put(body)
	body.Reset()

	switch err := e.handler(body, e.repository, request); {
	case errors.Is(err, ErrNotFound):
		http.Error(w, err.Error(), http.StatusNotFound)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		sendBody(w, body.Bytes())
	}
	e.latency.observe(time.Since(start))
}

func sendBody(w http.ResponseWriter, body []byte) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(body)))
	_, _ = w.Write(body) // fails only when the client has gone
}
