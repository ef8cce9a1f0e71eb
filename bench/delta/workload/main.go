// Command workload keeps itself busy and saves successive heap, mutex and block profiles of itself.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"sync"
)

// A size says how finely the process is sampled and how much it does, which set the number of distinct stacks.
type size struct {
	heapRate   int // Bytes allocated per heap sample.
	snapshots  int
	requests   int // Per client between snapshots; there are warmUp times as many before the first.
	nesting    int // Of the statements and expressions in a request.
	routeDepth int // The most middleware that a request passes through.
}

var sizes = map[string]size{
	"small":  {heapRate: 512 << 10, snapshots: 6, requests: 5, nesting: 2, routeDepth: 5},
	"medium": {heapRate: 32 << 10, snapshots: 6, requests: 10, nesting: 2, routeDepth: 7},
	"large":  {heapRate: 1 << 10, snapshots: 3, requests: 7, nesting: 3, routeDepth: 9},
}

const (
	clients = 8
	warmUp  = 4
)

func main() {
	name := flag.String("size", "small", "small, medium or large")
	out := flag.String("out", ".", "the folder for KIND-NN.pb.gz")
	flag.Parse()
	s, ok := sizes[*name]
	if !ok {
		log.Fatalf("there is no size %q", *name)
	}
	runtime.MemProfileRate = s.heapRate
	runtime.SetMutexProfileFraction(1)
	runtime.SetBlockProfileRate(1)
	if err := run(s, *out); err != nil {
		log.Fatal(err)
	}
}

func run(s size, out string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	service := &service{size: s, counts: map[string]int{}}
	requests := s.requests * warmUp
	for snapshot := 1; snapshot <= s.snapshots; snapshot++ {
		var group sync.WaitGroup
		for client := range clients {
			group.Go(func() { service.load(uint64(snapshot*clients+client), requests) })
		}
		group.Wait()
		if err := save(out, snapshot); err != nil {
			return err
		}
		requests = s.requests
	}
	return nil
}

func save(out string, snapshot int) error {
	runtime.GC() // The heap profile is as of the last collection.
	for _, kind := range []string{"heap", "mutex", "block"} {
		var data bytes.Buffer
		if err := pprof.Lookup(kind).WriteTo(&data, 0); err != nil {
			return err
		}
		file := filepath.Join(out, fmt.Sprintf("%s-%02d.pb.gz", kind, snapshot))
		if err := os.WriteFile(file, data.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return nil
}
