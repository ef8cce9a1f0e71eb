package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A task is what /proc tells of a process or a thread.
type task struct {
	id, parent, niceness int
	cpu, reapedCPU       time.Duration // The second is that of the children that it has waited for.
}

// readTasks passes over those that end meanwhile. proc(5) numbers the fields, and counts time in hundredths of a second.
func readTasks(pattern string) (tasks []task) {
	files, _ := filepath.Glob(pattern)
	for _, file := range files {
		line, err := os.ReadFile(file)
		if err != nil {
			continue
		}
		afterName := strings.Fields(string(line[strings.LastIndexByte(string(line), ')')+1:]))
		field := func(number int) int {
			value, _ := strconv.Atoi(afterName[number-3])
			return value
		}
		id, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
		const tick = 10 * time.Millisecond
		tasks = append(tasks, task{id, field(4), field(19), time.Duration(field(14)+field(15)) * tick, time.Duration(field(16)+field(17)) * tick})
	}
	return tasks
}

// familyCPU is the time of a process and of its children, running or ended.
func familyCPU(pid int) time.Duration {
	reaped := func() (sum time.Duration) {
		for _, t := range readTasks(fmt.Sprintf("/proc/%d/stat", pid)) {
			sum += t.reapedCPU
		}
		return sum
	}
	for {
		before, running := reaped(), processCPU(pid)
		for _, t := range readTasks("/proc/[0-9]*/stat") {
			if t.parent == pid {
				running += processCPU(t.id)
			}
		}
		if reaped() == before { // Otherwise a child has ended, and may be counted twice or not at all.
			return before + running
		}
	}
}

// backgroundCPU is the time of a server's threads that have lowered their priority: the upkeep's, and the queries'.
func backgroundCPU(pid int) (sum time.Duration) {
	for _, process := range readTasks(fmt.Sprintf("/proc/%d/stat", pid)) {
		for _, thread := range readTasks(fmt.Sprintf("/proc/%d/task/*/stat", pid)) {
			if thread.niceness > process.niceness {
				sum += thread.cpu
			}
		}
	}
	return sum
}
