package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

func (b bench) top() ([]reading, error) {
	pattern := filepath.Join(b.data, "delta", "large", "heap-*")
	heaps, _ := filepath.Glob(pattern)
	if len(heaps) == 0 {
		return nil, fmt.Errorf("there is no %s", pattern)
	}
	heap := heaps[len(heaps)-1] // The last is the largest.
	ours := &contender{
		command: []string{b.ingle, "top", "--type", "alloc_space", "--limit", "0", "--format", "json", heap},
		output:  filepath.Join(b.scratch, "top.json"),
	}
	// Both list every function. That is pprof's quickest top, since it builds its graph again to leave some out.
	peer := &contender{
		command: []string{b.pprof, "-top", "-symbolize=none", "-sample_index=alloc_space", "-unit=B", "-nodecount=0",
			"-nodefraction=0", "-edgefraction=0", heap},
		output: filepath.Join(b.scratch, "top.txt"),
	}
	if err := race(7, ours, peer); err != nil {
		return nil, err
	}
	functions, err := sameAnswer(ours.readTopJSON, peer.readTopText)
	if err != nil {
		return nil, fmt.Errorf("top: %w", err)
	}
	printRow(fmt.Sprintf("top of %s, %d functions", filepath.Base(heap), functions), ours, peer)
	return compared("top", "at least 10", ours, peer), nil
}

type selfAndTotal [2]int64

func (c *contender) readTopJSON() (map[string]selfAndTotal, error) {
	text, err := os.ReadFile(c.output)
	if err != nil {
		return nil, err
	}
	var report struct {
		Functions []struct {
			Name        string
			Self, Total int64
		}
	}
	if err := json.Unmarshal(text, &report); err != nil {
		return nil, err
	}
	rows := map[string]selfAndTotal{}
	for _, function := range report.Functions {
		rows[function.Name] = selfAndTotal{function.Self, function.Total}
	}
	return rows, nil
}

var topRow = regexp.MustCompile(`(?m)^ *(\d+)B? +\S+% +\S+% +(\d+)B? +\S+% +(.+?)(?: \((?:partial-)?inline\))?$`)

func (c *contender) readTopText() (map[string]selfAndTotal, error) {
	text, err := os.ReadFile(c.output)
	rows := map[string]selfAndTotal{}
	for _, row := range topRow.FindAllStringSubmatch(string(text), -1) {
		self, _ := strconv.ParseInt(row[1], 10, 64)
		total, _ := strconv.ParseInt(row[2], 10, 64)
		rows[row[3]] = selfAndTotal{self, total}
	}
	return rows, err
}
