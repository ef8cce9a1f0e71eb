package delta

import (
	"bytes"
	"context"
	"net/http"
	"path"
	"runtime/pprof"
	"strconv"
)

// A Handler serves this process's own deltas, gzipped, at any path that ends in /heap, /mutex or /block.
//
// Each answer is the change since the last one of its kind that was delivered, so every scraper needs a Handler of its
// own. The first has gauges only: totals since the process began would look like one interval's. Requests for one kind
// take turns. If an answer cannot be written, the next one covers its interval too.
type Handler struct{ feeds map[string]*feed }

// NewHandler fails if an option, or $INGLE_DELTA_METHOD, is wrong. It takes no profile until it is asked for one.
func NewHandler(options Options) (*Handler, error) {
	options.Gzip = true
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	h := &Handler{map[string]*feed{}}
	for _, name := range []string{"heap", "mutex", "block"} {
		computer, err := NewComputer(options)
		if err != nil {
			return nil, err
		}
		h.feeds[name] = &feed{source: pprof.Lookup(name), options: options, turn: make(chan struct{}, 1), computer: computer}
	}
	return h, nil
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch f := h.feeds[path.Base(r.URL.Path)]; {
	case f == nil:
		http.Error(w, "the profiles here are heap, mutex and block", http.StatusNotFound)
	case r.Method != http.MethodGet: // HEAD would use up a delta.
		w.Header().Set("Allow", http.MethodGet)
		http.Error(w, "only GET is allowed", http.StatusMethodNotAllowed)
	case r.URL.Query().Has("seconds"):
		http.Error(w, "a delta covers the time since the last request, so it takes no seconds", http.StatusBadRequest)
	default:
		f.serve(r.Context(), w)
	}
}

// A feed is one kind of profile. Whoever has put a token in turn owns the fields after it.
type feed struct {
	source  *pprof.Profile
	options Options
	turn    chan struct{}

	computer           *Computer
	current, delivered bytes.Buffer // Cumulative profiles. The second is empty until an answer has been delivered.
	undelivered        bool         // The computer may have seen a later profile than that.
}

func (f *feed) serve(ctx context.Context, w http.ResponseWriter) {
	select {
	case f.turn <- struct{}{}:
		defer func() { <-f.turn }()
	case <-ctx.Done():
		http.Error(w, ctx.Err().Error(), http.StatusServiceUnavailable)
		return
	}
	delta, err := f.nextDelta()
	switch {
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	case ctx.Err() != nil: // Only before the write: afterwards, a client may have left because it has all it wants.
		http.Error(w, ctx.Err().Error(), http.StatusServiceUnavailable)
	case deliver(w, delta) == nil:
		f.current, f.delivered = f.delivered, f.current
		f.undelivered = false
	}
}

// nextDelta is valid until the next call.
func (f *feed) nextDelta() ([]byte, error) {
	if f.undelivered {
		if err := f.rewind(); err != nil {
			return nil, err
		}
	}
	f.undelivered = true
	f.current.Reset()
	if err := f.source.WriteTo(&f.current, 0); err != nil {
		return nil, err
	}
	s, err := f.computer.alwaysDelta(f.current.Bytes(), false)
	return s.delta, err
}

// rewind makes the last delivered profile the baseline again.
func (f *feed) rewind() error {
	computer, err := NewComputer(f.options)
	if err != nil {
		return err
	}
	f.computer.Close()
	f.computer = computer
	if f.delivered.Len() > 0 {
		_, err = computer.accept(f.delivered.Bytes())
	}
	return err
}

func deliver(w http.ResponseWriter, delta []byte) error {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.Itoa(len(delta)))
	w.Header().Set("Cache-Control", "no-store")
	if _, err := w.Write(delta); err != nil {
		return err
	}
	if flusher, ok := w.(interface{ FlushError() error }); ok { // From Go 1.20 on.
		return flusher.FlushError()
	}
	return nil
}
