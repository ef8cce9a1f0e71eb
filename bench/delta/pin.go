package main

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// pinToOneProcessor applies to every thread, and so to the threads and workers that are started later. Contenders never
// run at the same time, and processors can differ in speed and load.
func pinToOneProcessor() error {
	var allowed, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return err
	}
	for processor, left := 0, allowed.Count(); left > 0; processor++ {
		if allowed.IsSet(processor) {
			left--
			one.Zero()
			one.Set(processor) // The last one wins: the first often serves interrupts.
		}
	}
	threads, err := os.ReadDir("/proc/self/task")
	if err != nil {
		return err
	}
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		if err := unix.SchedSetaffinity(id, &one); err != nil && !errors.Is(err, unix.ESRCH) {
			return err
		}
	}
	return nil
}
