package delta

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

func newHandler(t *testing.T) *Handler {
	metrics := new(Metrics)
	h, err := NewHandler(Options{Method: Compare, Metrics: metrics, MismatchDir: t.TempDir()})
	check(t, err)
	t.Cleanup(func() { expect(t, "mismatches", metrics.Mismatches(), uint64(0)) })
	return h
}

func ask(h *Handler, method, path string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	h.ServeHTTP(answer, httptest.NewRequest(method, "/debug/delta/"+path, nil))
	return answer
}

// sumUnder adds up one column over the samples whose stack has the function.
func sumUnder(t *testing.T, answer *httptest.ResponseRecorder, function string, column int) (sum int64) {
	t.Helper()
	expect(t, "status", answer.Code, http.StatusOK)
	for _, sample := range mustParse(t, answer.Body.Bytes()).Sample {
		for _, location := range sample.Location {
			if lines := location.Line; len(lines) > 0 && strings.HasSuffix(lines[len(lines)-1].Function.Name, function) {
				sum += sample.Value[column]
			}
		}
	}
	return sum
}

//go:noinline
func allocateObjects(count int) {
	for i := 0; i < count; i++ {
		kept[i] = make([]byte, 64)
	}
}

func allocateAndPublish(count int) {
	recordAllocations(func() { allocateObjects(count) })
	runtime.GC()
}

func allocatedObjects(t *testing.T, answer *httptest.ResponseRecorder) int64 {
	t.Helper()
	return sumUnder(t, answer, ".allocateObjects", 0)
}

// newHeapHandler has made its first answer already.
func newHeapHandler(t *testing.T) *Handler {
	const inUseObjects = 2
	allocateAndPublish(9)
	h := newHandler(t)
	first := ask(h, "GET", "heap")
	expect(t, "allocated in the first answer", allocatedObjects(t, first), int64(0))
	expect(t, "in use in the first answer", sumUnder(t, first, ".allocateObjects", inUseObjects) >= 9, true)
	return h
}

func TestConcurrentRequestsShareOutEachAllocationOnce(t *testing.T) {
	h := newHeapHandler(t)
	allocateAndPublish(50)
	answers := make([]*httptest.ResponseRecorder, 3)
	var group sync.WaitGroup
	for i := range answers {
		group.Add(1)
		go func(i int) {
			defer group.Done()
			answers[i] = ask(h, "GET", "heap")
		}(i)
	}
	group.Wait()
	var total int64
	for _, answer := range answers {
		total += allocatedObjects(t, answer)
	}
	expect(t, "allocated", total, int64(50))
}

type failingWrite struct{ http.ResponseWriter }

func (failingWrite) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

type failingFlush struct{ http.ResponseWriter }

func (failingFlush) FlushError() error { return io.ErrClosedPipe }

func TestTheNextAnswerCoversOneThatWasNotDelivered(t *testing.T) {
	h := newHeapHandler(t)
	request := httptest.NewRequest("GET", "/heap", nil)
	cancelled, cancel := context.WithCancel(context.Background())
	cancel()
	allocateAndPublish(1)
	h.ServeHTTP(failingWrite{httptest.NewRecorder()}, request)
	allocateAndPublish(2)
	h.ServeHTTP(failingFlush{httptest.NewRecorder()}, request)
	allocateAndPublish(4)
	h.ServeHTTP(httptest.NewRecorder(), request.WithContext(cancelled))
	expect(t, "allocated", allocatedObjects(t, ask(h, "GET", "heap")), int64(7))
	expect(t, "allocated afterwards", allocatedObjects(t, ask(h, "GET", "heap")), int64(0))
}

// contend makes another goroutine wait for a lock.
//
//go:noinline
func contend() {
	var mutex sync.Mutex
	done := make(chan struct{})
	mutex.Lock()
	go func() {
		mutex.Lock()
		close(done)
	}()
	time.Sleep(5 * time.Millisecond)
	mutex.Unlock()
	<-done
}

func TestMutexAndBlockHaveTheirOwnDeltas(t *testing.T) {
	runtime.SetMutexProfileFraction(1)
	runtime.SetBlockProfileRate(1)
	defer runtime.SetMutexProfileFraction(0)
	defer runtime.SetBlockProfileRate(0)
	h := newHandler(t)
	contentions := func(name string) int64 { return sumUnder(t, ask(h, "GET", name), ".contend", 0) }
	for _, name := range []string{"mutex", "block"} {
		expect(t, name+" at first", contentions(name), int64(0))
	}
	for _, name := range []string{"mutex", "block"} {
		for tries := 0; contentions(name) == 0; tries++ {
			expect(t, name+" shows contention within 500 tries", tries < 500, true)
			contend()
		}
		expect(t, name+" afterwards", contentions(name), int64(0))
	}
}

func TestWrongRequestsAreRefused(t *testing.T) {
	h := newHandler(t)
	expect(t, "unknown profile", ask(h, "GET", "goroutine").Code, http.StatusNotFound)
	expect(t, "HEAD", ask(h, "HEAD", "heap").Code, http.StatusMethodNotAllowed)
	expect(t, "seconds", ask(h, "GET", "heap?seconds=5").Code, http.StatusBadRequest)
}
