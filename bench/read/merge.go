package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/pprof/profile"
)

const mergedFiles = 1000

// merge takes the recorded fleet if there is one. That has fewer files than are wanted, and a repeated file brings no
// new stacks, so generated profiles that all differ are always measured too.
func (b bench) merge() ([]reading, error) {
	generated, err := newProgram().writeCPUProfiles(b.scratch, mergedFiles)
	if err != nil {
		return nil, err
	}
	ours, peer, err := b.mergeFiles("generated", generated)
	if err != nil {
		return nil, err
	}
	distinct := []reading{
		{"merge_generated_ratio", "none", peer.over(ours).Wall},
		{"merge_generated_memory_ratio", "none", ours.over(peer).Peak},
	}

	recorded, _ := filepath.Glob(filepath.Join(b.data, "fleet", "*cpu*"))
	different := mergedFiles
	if len(recorded) > 0 {
		different = min(len(recorded), mergedFiles)
		var files []string
		for i := range mergedFiles {
			files = append(files, recorded[i%len(recorded)])
		}
		if ours, peer, err = b.mergeFiles(fmt.Sprintf("from %d recorded", different), files); err != nil {
			return nil, err
		}
	}
	return append(append(compared("merge", "at least 10", ours, peer),
		reading{"merge_memory_ratio", "at most 0.25", ours.over(peer).Peak},
		reading{"merge_different_files", "none", float64(different)}), distinct...), nil
}

func (b bench) mergeFiles(origin string, files []string) (ours, peer *contender, err error) {
	ours = &contender{
		command: append([]string{b.ingle, "convert", "--format", "pprof"}, files...),
		output:  filepath.Join(b.scratch, "ingle.pb.gz"),
	}
	peer = &contender{
		command: append([]string{b.pprof, "-proto", "-symbolize=none", "-output=/dev/stdout"}, files...),
		output:  filepath.Join(b.scratch, "pprof.pb.gz"),
	}
	if err := race(3, ours, peer); err != nil {
		return nil, nil, err
	}
	stacks, err := sameAnswer(ours.readProfile, peer.readProfile)
	if err != nil {
		return nil, nil, fmt.Errorf("merge: %w", err)
	}
	printRow(fmt.Sprintf("merge %d %s, %d stacks", len(files), origin, stacks), ours, peer)
	return ours, peer, nil
}

// readProfile gives the count and time of each stack, by its addresses, functions, lines and labels.
func (c *contender) readProfile() (map[string][2]int64, error) {
	data, err := os.ReadFile(c.output)
	if err != nil {
		return nil, err
	}
	merged, err := profile.ParseData(data)
	if err != nil {
		return nil, err
	}
	if len(merged.SampleType) != 2 {
		return nil, fmt.Errorf("%s has %d sample types, and a CPU profile has 2", c.output, len(merged.SampleType))
	}
	names := map[*profile.Location]string{}
	for _, location := range merged.Location {
		names[location] = describe(location)
	}
	stacks := map[string][2]int64{}
	for _, sample := range merged.Sample {
		var key strings.Builder
		for _, location := range sample.Location {
			key.WriteString(names[location])
		}
		fmt.Fprint(&key, sample.Label, sample.NumLabel)
		sum := stacks[key.String()]
		stacks[key.String()] = [2]int64{sum[0] + sample.Value[0], sum[1] + sample.Value[1]}
	}
	return stacks, nil
}

func describe(location *profile.Location) string {
	text := fmt.Sprintf("%x", location.Address)
	for _, line := range location.Line {
		text += fmt.Sprintf(" %s:%d", line.Function.Name, line.Line)
	}
	return text + ";"
}
