//go:build ignore

// Writes each of Go's profiles as text, and some as protobuf for comparison.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

var kept [][]byte

//go:noinline
func keep() {
	for i := 0; i < 200; i++ {
		kept = append(kept, make([]byte, 50000))
	}
}

type till struct{ sync.Mutex }

//go:noinline
func (t *till) serve(done *sync.WaitGroup) {
	t.Lock()
	time.Sleep(5 * time.Millisecond)
	t.Unlock()
	done.Done()
}

//go:noinline
func wait[T any](never chan T) { <-never }

func save(name, file string, debug int) {
	out, _ := os.Create(file)
	pprof.Lookup(name).WriteTo(out, debug)
	out.Close()
}

func main() {
	runtime.SetMutexProfileFraction(1)
	runtime.SetBlockProfileRate(1)
	keep()
	kept = kept[:100:100]
	kept = append(kept, nil)
	var t till
	var done sync.WaitGroup
	for i := 0; i < 4; i++ {
		done.Add(1)
		go t.serve(&done)
	}
	done.Wait()
	never := make(chan int)
	pprof.Do(context.Background(), pprof.Labels("route", "/cart", "user", "Zoë \"Z\"\t"), func(context.Context) {
		for i := 0; i < 3; i++ {
			go wait(never)
		}
	})
	time.Sleep(10 * time.Millisecond)
	runtime.GC()
	runtime.GC()
	for _, name := range []string{"heap", "mutex", "block"} {
		save(name, "go-"+name+".txt", 1)
		save(name, "go-"+name+".pb.gz", 0)
	}
	save("goroutine", "go-goroutine.txt", 1)
	save("threadcreate", "go-threadcreate.txt", 1)
	save("goroutine", "go-dump.txt", 2)
	runtime.KeepAlive(kept)
}
