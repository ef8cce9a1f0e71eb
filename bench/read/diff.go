package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/google/pprof/profile"
)

const comparedFunctions = 10_000

// diff times the comparison of two releases against reading them. The whole command is timed, so that includes the
// reading, and the statistics.
func (b bench) diff() ([]reading, error) {
	var readings []reading
	worst := map[string]float64{}
	for _, language := range []string{"go", "py"} {
		small, reading, err := b.diffOf(language, comparedFunctions)
		if err != nil {
			return nil, err
		}
		large, _, err := b.diffOf(language, 10*comparedFunctions)
		if err != nil {
			return nil, err
		}
		worst["cost"] = max(worst["cost"], small/reading)
		worst["scaling"] = max(worst["scaling"], large/small)
	}
	return append(readings, reading{"diff_cost", "at most 5", worst["cost"]},
		reading{"diff_scaling", "near 10", worst["scaling"]}), nil
}

// diffOf returns the CPU seconds of comparing, and of reading both sides.
func (b bench) diffOf(language string, functions int) (comparing, reading float64, err error) {
	var files [2]string
	for side := range files {
		files[side] = filepath.Join(b.scratch, fmt.Sprintf("release-%d.pb.gz", side))
		if err := writeRelease(files[side], language, functions, side == 1); err != nil {
			return 0, 0, err
		}
	}
	output := filepath.Join(b.scratch, "diff.json")
	ours := &contender{command: []string{b.ingle, "diff", files[0], files[1], "--format", "json"}, output: output}
	reader := &contender{command: []string{b.ingle, "top", files[0], files[1], "--limit", "1"}, output: os.DevNull}
	if err := race(5, ours, reader); err != nil {
		return 0, 0, err
	}
	renames, err := rightRenames(output)
	printRow(fmt.Sprintf("diff of %d .%s functions, %d of %d renames", functions, language, renames,
		functions/renameEvery), ours, reader)
	return ours.typical().CPU, reader.typical().CPU, err
}

func rightRenames(report string) (int, error) {
	text, err := os.ReadFile(report)
	if err != nil {
		return 0, err
	}
	var answer struct {
		Matches []struct{ Base, Target string }
	}
	err = json.Unmarshal(text, &answer)
	right := map[int]bool{}
	for _, match := range answer.Matches {
		var before, after int
		_, _ = fmt.Sscanf(match.Base, "shop.load_%d", &before)
		_, _ = fmt.Sscanf(match.Target, "shop.fetch_%d", &after)
		if before == after && before != 0 {
			right[before] = true
		}
	}
	return len(right), err
}

const renameEvery = 20

// writeRelease makes a program in which function n is called by function n/4 or the one after it, and has about 40
// samples of its own. In the later release every line has moved, every closure has another number, a twentieth of the
// functions are renamed, and a wrapper is above them all.
func writeRelease(path, language string, count int, later bool) error {
	shift := map[bool]int{true: 1}[later]
	random := rand.New(rand.NewPCG(uint64(shift), 3))
	b := profileBuilder{locations: map[place]*profile.Location{}, functions: map[*function]*profile.Function{}}
	b.SampleType = []*profile.ValueType{{Type: "samples", Unit: "count"}}
	b.Mapping = []*profile.Mapping{{ID: 1, Limit: 1 << 40, File: modules[0].path, HasFunctions: true}}
	functions := make([]*function, count+1)
	for n := range functions {
		functions[n] = &function{name: fmt.Sprintf("shop.load_%d", n), module: modules[0], address: uint64(n+1) * functionBytes,
			file: fmt.Sprintf("/srv/shop/part_%d.%s", n/50, language), line: int64(10 + 20*(n%50) + 3*shift)}
		if n%10 >= 7 {
			functions[n].name = fmt.Sprintf("shop.load_%d.func%d", n/10*10+1, n%10+shift)
		} else if n%renameEvery == 2 && later {
			functions[n].name = fmt.Sprintf("shop.fetch_%d", n)
		}
	}
	for n := 1; n <= count; n++ {
		for line := range uint64(4) {
			stack := []place{{functions[n], 16 * (5 + line)}}
			for callee := n; callee >= 4; {
				caller := callee/4 + int(line)%2*map[bool]int{true: 1}[callee == n && n >= 8]
				stack, callee = append([]place{{functions[caller], 16 * uint64(1+callee%4)}}, stack...), caller
			}
			if later {
				stack = append([]place{{functions[0], 0}}, stack...)
			}
			b.newSample(stack).Value[0] = int64(2 + (n*7+int(line))%13 + random.IntN(5))
		}
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return b.Write(file)
}
