package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A cost is what one process took, from its start to its end.
type cost struct {
	Wall, CPU float64 // Seconds.
	Peak      float64 // Resident megabytes.
}

// A contender is one command, and what its runs have cost.
type contender struct {
	command      []string
	output       string // The file that takes its standard output.
	oneProcessor bool
	costs        []cost
}

// race runs the contenders in turn, so that a change in the machine's load meets them all.
func race(rounds int, contenders ...*contender) error {
	for range rounds {
		for _, c := range contenders {
			if err := c.run(); err != nil {
				return err
			}
		}
	}
	return nil
}

// The kernel counts a parent's memory towards its child's peak. Each command is therefore started by a fresh, small
// copy of this program, which launchWord asks for.
const launchWord = "launch"

func (c *contender) run() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	launcher := exec.Command(self, append([]string{launchWord, strconv.FormatBool(c.oneProcessor), c.output}, c.command...)...)
	var log bytes.Buffer
	launcher.Stderr = &log
	answer, err := launcher.Output()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", c.command[0], err, &log)
	}
	c.costs = append(c.costs, cost{})
	return json.Unmarshal(answer, &c.costs[len(c.costs)-1])
}

// launch takes: whether to keep to one processor, the file for standard output, and the command. It prints a cost.
func launch(arguments []string) error {
	if arguments[0] == "true" {
		if err := keepToOneProcessor(); err != nil {
			return err
		}
	}
	output, err := os.Create(arguments[1])
	if err != nil {
		return err
	}
	command := exec.Command(arguments[2], arguments[3:]...)
	command.Stdout, command.Stderr = output, os.Stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		return err
	}
	wall, state := time.Since(start), command.ProcessState
	peakKiB := state.SysUsage().(*syscall.Rusage).Maxrss
	return json.NewEncoder(os.Stdout).Encode(
		cost{wall.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), float64(peakKiB) * 1024 / 1e6})
}

// keepToOneProcessor applies to the processes that this goroutine starts.
func keepToOneProcessor() error {
	runtime.LockOSThread()
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return err
	}
	for processor := 0; allowed.Count() > 1; processor++ {
		allowed.Clear(processor) // The last one stays: the first often serves interrupts.
	}
	return unix.SchedSetaffinity(0, &allowed)
}

// typical is the median of each measure.
func (c *contender) typical() cost {
	median := func(measure func(cost) float64) float64 {
		var values []float64
		for _, run := range c.costs {
			values = append(values, measure(run))
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	return cost{
		Wall: median(func(run cost) float64 { return run.Wall }),
		CPU:  median(func(run cost) float64 { return run.CPU }),
		Peak: median(func(run cost) float64 { return run.Peak }),
	}
}

// over tells how many times as much c took as other.
func (c *contender) over(other *contender) cost {
	a, b := c.typical(), other.typical()
	return cost{a.Wall / b.Wall, a.CPU / b.CPU, a.Peak / b.Peak}
}
