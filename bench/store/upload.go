package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const patience = 2 * time.Minute // With a server that asks for a retry.

// How many uploads are under way at once. A flag sets it.
var connections = 8

// The client goes through no proxy, and keeps its connections.
var client = &http.Client{
	Timeout:   15 * time.Minute,
	Transport: &http.Transport{MaxIdleConnsPerHost: 1024, WriteBufferSize: 256 << 10},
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

// A post is an upload as it goes over the wire.
type post struct {
	parameters, contentType string
	body                    []byte
	plainBytes, sentBytes   int // Of the profile alone.
}

// A poster makes the post with a number.
type poster func(number int) post

// postersOf gives a poster for each source. Like its source, each is for one goroutine.
func postersOf(sources []source, compress bool) (posters []poster) {
	for _, makeUpload := range sources {
		var squeezer *gzip.Writer
		if compress {
			squeezer, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed)
		}
		posters = append(posters, func(number int) post { return form(makeUpload(number), squeezer) })
	}
	return posters
}

// prepare makes the posts from first up to end now, and gives posters that only hand them out.
func prepare(posters []poster, first, end int) []poster {
	posts := make([]post, end-first)
	var next atomic.Int64
	var group sync.WaitGroup
	for _, makePost := range posters {
		group.Go(func() {
			for i := int(next.Add(1) - 1); i < len(posts); i = int(next.Add(1) - 1) {
				posts[i] = makePost(first + i)
			}
		})
	}
	group.Wait()
	return slices.Repeat([]poster{func(number int) post { return posts[number-first] }}, len(posters))
}

// sendAll sends the numbers from first up to end in order, as fast as they are taken, with a connection for each poster.
// The connections are dealt out to the addresses. It stops early, and without an error, when the context ends.
func sendAll(ctx context.Context, addresses []string, posters []poster, first, end int) (flow, error) {
	var (
		next     atomic.Int64
		group    sync.WaitGroup
		flows    = make([]flow, len(posters))
		failures = make(chan error, len(posters))
	)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	next.Store(int64(first))
	for i, makePost := range posters {
		group.Go(func() {
			for number := int(next.Add(1) - 1); number < end && ctx.Err() == nil; number = int(next.Add(1) - 1) {
				if err := flows[i].send(addresses[i%len(addresses)], makePost(number)); err != nil {
					failures <- fmt.Errorf("upload %d: %w", number, err)
					stop()
				}
			}
		})
	}
	group.Wait()
	close(failures)
	var all flow
	for _, part := range flows {
		all.add(part)
	}
	return all, <-failures
}

func (f *flow) send(address string, p post) error {
	for began := time.Now(); ; f.retries++ {
		status, _, err := answerOf(client.Post(address+"/ingest?"+p.parameters, p.contentType, bytes.NewReader(p.body)))
		if err == nil {
			f.add(flow{1, 0, int64(p.plainBytes), int64(p.sentBytes), []time.Duration{time.Since(began)}})
			return nil
		}
		if status != http.StatusTooManyRequests && status != http.StatusServiceUnavailable || time.Since(began) > patience {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// form writes what Pyroscope's Go client does, gzipped if there is a squeezer. It ignores the errors of writers, since
// they write to memory.
func form(u upload, squeezer *gzip.Writer) post {
	var out bytes.Buffer
	parts := multipart.NewWriter(&out)
	part, _ := parts.CreateFormFile("profile", "profile.pprof")
	before := out.Len()
	if squeezer != nil {
		out.Grow(len(u.body) / 2)
		squeezer.Reset(part)
		squeezer.Write(u.body)
		squeezer.Close()
	} else {
		out.Grow(len(u.body) + 1024)
		part.Write(u.body)
	}
	sent := out.Len() - before
	if u.typeConfig != "" {
		part, _ = parts.CreateFormFile("sample_type_config", "sample_type_config.json")
		io.WriteString(part, u.typeConfig)
	}
	parts.Close()
	parameters := url.Values{
		"name": {u.name}, "spyName": {"gospy"}, "sampleRate": {"100"},
		"from": {strconv.FormatInt(u.start, 10)}, "until": {strconv.FormatInt(u.start+10, 10)},
	}
	return post{parameters.Encode(), parts.FormDataContentType(), out.Bytes(), len(u.body), sent}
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
