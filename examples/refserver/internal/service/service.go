// Package service is all that the two versions share: flags, HTTP, profiling, metrics and the self-load.
package service

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"ingle.example/refserver/internal/leaky"
	"ingle.example/refserver/internal/repo"
)

const (
	maxRate       = 100000
	shutdownGrace = time.Second
)

type options struct {
	listen string
	tags   int
	rate   int
	leak   bool
}

// Main serves the handlers, keyed by path, until SIGINT or SIGTERM. It exits the process on failure.
func Main(handlers map[string]Handler) {
	var opts options
	flag.StringVar(&opts.listen, "listen", "127.0.0.1:6060", "`HOST:PORT` to serve on; port 0 picks a free one")
	flag.IntVar(&opts.tags, "tags", 2000, "number of tags in the repository")
	flag.IntVar(&opts.rate, "rate", 32, "requests a second that the service sends to itself; 0 is none")
	flag.BoolVar(&opts.leak, "leak", false, "leak memory and goroutines with the requests, beside a bounded cache")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, opts, handlers)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "refserver:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, opts options, handlers map[string]Handler) error {
	if opts.tags < 0 {
		return errors.New("-tags must not be negative")
	}
	if opts.rate < 0 || opts.rate > maxRate {
		return fmt.Errorf("-rate must be from 0 to %d", maxRate)
	}
	runtime.SetMutexProfileFraction(1)
	runtime.SetBlockProfileRate(int(100 * time.Microsecond))

	wrap := func(next http.Handler) http.Handler { return next }
	if opts.leak {
		wrap = leaky.NewAuditor().Wrap
	}

	server := &http.Server{Handler: newMux(repo.New(opts.tags), handlers, wrap), ReadHeaderTimeout: 10 * time.Second}
	listener, err := net.Listen("tcp", opts.listen)
	if err != nil {
		return err
	}
	baseURL := "http://" + listener.Addr().String()
	fmt.Println("listening on", baseURL)

	if opts.rate > 0 {
		go generateLoad(ctx, baseURL, opts.rate)
	}
	return serve(ctx, server, listener)
}

func newMux(repository *repo.Repository, handlers map[string]Handler, wrap func(http.Handler) http.Handler) *http.ServeMux {
	mux := http.NewServeMux()
	stats := new(metrics)
	for path, handler := range handlers {
		mux.Handle(path, wrap(&endpoint{path: path, handler: handler, repository: repository, latency: stats.add(path)}))
	}
	mux.Handle("/metrics", stats)
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	return mux
}

func serve(ctx context.Context, server *http.Server, listener net.Listener) error {
	// Requests inherit ctx, so a CPU profile under way ends with the signal instead of holding up the exit.
	server.BaseContext = func(net.Listener) context.Context { return ctx }
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}
