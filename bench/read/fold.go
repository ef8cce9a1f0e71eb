package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const perfTextBytes = 500e6

func (b bench) fold() ([]reading, error) {
	tenth, whole := filepath.Join(b.scratch, "perf-tenth.txt"), filepath.Join(b.scratch, "perf.txt")
	program := newProgram()
	if err := program.writePerfText(tenth, perfTextBytes/10); err != nil {
		return nil, err
	}
	if err := program.writePerfText(whole, perfTextBytes); err != nil {
		return nil, err
	}
	oursTenth, peerTenth := b.folders(tenth, true)
	ours, peer := b.folders(whole, true)
	oursFree, peerFree := b.folders(whole, false)
	if err := race(5, oursTenth, peerTenth, ours, peer, oursFree, peerFree); err != nil {
		return nil, err
	}
	for _, row := range []struct {
		work       string
		ours, peer *contender
	}{
		{"fold 50 MB on one processor", oursTenth, peerTenth},
		{"fold 500 MB on one processor", ours, peer},
		{"fold 500 MB on all processors", oursFree, peerFree},
	} {
		stacks, err := sameAnswer(row.ours.readFolded, row.peer.readFolded)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", row.work, err)
		}
		printRow(fmt.Sprintf("%s, %d stacks", row.work, stacks), row.ours, row.peer)
	}
	return append(compared("fold", "at least 1.5", ours, peer),
		reading{"fold_all_processors_ratio", "none", peerFree.over(oursFree).Wall},
		reading{"fold_scaling", "about 10", ours.over(oursTenth).Wall},
		reading{"fold_memory_scaling", "none", ours.over(oursTenth).Peak}), nil
}

// On one processor both have one thread's worth, whatever they would choose.
func (b bench) folders(text string, oneProcessor bool) (ours, peer *contender) {
	output := fmt.Sprintf("%s.%t", text, oneProcessor)
	ours = &contender{command: []string{b.ingle, "convert", "--format", "folded", text}, output: output + ".ingle"}
	peer = &contender{command: []string{b.inferno, text}, output: output + ".inferno"}
	if oneProcessor {
		ours.oneProcessor, peer.oneProcessor = true, true
		peer.command = append(peer.command, "--nthreads", "1")
	}
	return ours, peer
}

// readFolded gives the value of each stack. Only inferno starts a stack with the thread's name, so that is left out.
func (c *contender) readFolded() (map[string]int64, error) {
	file, err := os.Open(c.output)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	stacks := map[string]int64{}
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		line := lines.Text()
		space := strings.LastIndexByte(line, ' ')
		value, err := strconv.ParseInt(line[space+1:], 10, 64)
		if err != nil || space < 0 {
			return nil, fmt.Errorf("%s has a line with no count: %q", c.output, line)
		}
		stack := line[:space]
		for _, thread := range threadNames {
			stack = strings.TrimPrefix(stack, thread+";")
		}
		stacks[stack] += value
	}
	return stacks, lines.Err()
}
