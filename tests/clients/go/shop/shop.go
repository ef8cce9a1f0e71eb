// Package shop is the workload that both Go clients profile. See ../../README.md for what a workload does.
package shop

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

var (
	sum    uint64
	buffer []byte
	// Made before any profiler starts, and kept.
	catalog []byte
)

func init() { loadCatalog() }

//go:noinline
func loadCatalog() {
	catalog = make([]byte, 64<<20)
	runtime.GC()
}

// Serve calls handle for each line of standard input.
func Serve(handle func()) {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		handle()
	}
}

// Checkout gives each kind of profile something to show.
func Checkout() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	fillBuffers()
	holdLock()
	waitForReply()
	// The runtime publishes allocations only after a collection.
	runtime.GC()
	cpu, wall := threadTime(), time.Now()
	checksum(cpu + time.Second)
	fmt.Println((threadTime() - cpu).Seconds(), time.Since(wall).Seconds())
}

func threadTime() time.Duration {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now); err != nil {
		panic(err)
	}
	return time.Duration(now.Nano())
}

//go:noinline
func checksum(until time.Duration) {
	for threadTime() < until {
		for i := range uint64(1_000_000) {
			sum = sum*31 + i
		}
	}
}

// fillBuffers allocates 64 MiB, in pieces so large that each is sampled.
//
//go:noinline
func fillBuffers() {
	for range 8 {
		buffer = make([]byte, 8<<20)
	}
}

// holdLock keeps others waiting, so a mutex profile blames it, and a block profile them.
//
//go:noinline
func holdLock() {
	var lock sync.Mutex
	var waiters sync.WaitGroup
	lock.Lock()
	for range 200 {
		waiters.Go(func() {
			lock.Lock()
			defer lock.Unlock()
			time.Sleep(time.Microsecond)
		})
	}
	time.Sleep(50 * time.Millisecond)
	lock.Unlock()
	waiters.Wait()
}

// waitForReply shows in a block profile, and never in a mutex profile.
//
//go:noinline
func waitForReply() {
	<-time.After(200 * time.Millisecond)
}
