package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzip"
)

const (
	connections = 8
	patience    = 2 * time.Minute // With a server that asks for a retry.
)

// The client goes through no proxy, and keeps its connections.
var client = &http.Client{
	Timeout:   15 * time.Minute,
	Transport: &http.Transport{MaxIdleConnsPerHost: 2 * connections, WriteBufferSize: 256 << 10},
}

type upload struct {
	name       string
	start      int64  // Unix seconds.
	body       []byte // pprof, not compressed.
	typeConfig string // The sample_type_config part, if any.
}

// A source makes the upload with a number.
type source func(number int) upload

// A flow is what was sent.
type flow struct {
	uploads, retries      int
	plainBytes, sentBytes int64
	waits                 []time.Duration // For each acknowledgement.
}

func (f *flow) add(other flow) {
	f.uploads += other.uploads
	f.retries += other.retries
	f.plainBytes += other.plainBytes
	f.sentBytes += other.sentBytes
	f.waits = append(f.waits, other.waits...)
}

// sendAll sends the numbers from first up to end in order, as fast as they are taken, with a connection for each source.
// It stops early, and without an error, when the context ends.
func sendAll(ctx context.Context, address string, sources []source, first, end int, compress bool) (flow, error) {
	var (
		next     atomic.Int64
		group    sync.WaitGroup
		senders  = make([]sender, len(sources))
		failures = make(chan error, len(sources))
		began    = time.Now()
	)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	next.Store(int64(first))
	for i, makeUpload := range sources {
		senders[i] = sender{address: address, compress: compress}
		group.Go(func() {
			for number := int(next.Add(1) - 1); number < end && ctx.Err() == nil; number = int(next.Add(1) - 1) {
				if err := senders[i].send(makeUpload(number)); err != nil {
					failures <- fmt.Errorf("upload %d: %w", number, err)
					stop()
				}
				if done := number - first; done > 0 && done%20000 == 0 {
					fmt.Fprintf(os.Stderr, "%d of %d uploads in %.0f s\n", done, end-first, time.Since(began).Seconds())
				}
			}
		})
	}
	group.Wait()
	close(failures)
	var all flow
	for _, s := range senders {
		all.add(s.flow)
	}
	return all, <-failures
}

type sender struct {
	flow
	address  string
	compress bool
	gzip     *gzip.Writer
}

// send posts the form that Pyroscope's Go client does.
func (s *sender) send(u upload) error {
	body, contentType := s.form(u)
	address := s.address + "/ingest?" + url.Values{
		"name": {u.name}, "spyName": {"gospy"}, "sampleRate": {"100"},
		"from": {strconv.FormatInt(u.start, 10)}, "until": {strconv.FormatInt(u.start+10, 10)},
	}.Encode()
	for began := time.Now(); ; s.retries++ {
		status, _, err := answerOf(client.Post(address, contentType, bytes.NewReader(body)))
		if err == nil {
			s.uploads++
			s.waits = append(s.waits, time.Since(began))
			return nil
		}
		if status != http.StatusTooManyRequests && status != http.StatusServiceUnavailable || time.Since(began) > patience {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// form ignores the errors of writers, since they write to memory.
func (s *sender) form(u upload) (body []byte, contentType string) {
	out := bytes.NewBuffer(make([]byte, 0, len(u.body)+1024))
	form := multipart.NewWriter(out)
	part, _ := form.CreateFormFile("profile", "profile.pprof")
	before := out.Len()
	if s.compress {
		if s.gzip == nil {
			s.gzip, _ = gzip.NewWriterLevel(part, gzip.BestSpeed)
		}
		s.gzip.Reset(part)
		s.gzip.Write(u.body)
		s.gzip.Close()
	} else {
		part.Write(u.body)
	}
	s.plainBytes += int64(len(u.body))
	s.sentBytes += int64(out.Len() - before)
	if u.typeConfig != "" {
		part, _ = form.CreateFormFile("sample_type_config", "sample_type_config.json")
		io.WriteString(part, u.typeConfig)
	}
	form.Close()
	return out.Bytes(), form.FormDataContentType()
}

// answerOf reads a whole response. Any status but 200 is also an error.
func answerOf(response *http.Response, err error) (status int, body []byte, _ error) {
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answers %s: %.300s", response.Request.URL.Path, response.Status, bytes.TrimSpace(body))
	}
	return response.StatusCode, body, err
}
