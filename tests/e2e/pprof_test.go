package e2e

import (
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var (
	pprofTotal = regexp.MustCompile(`of (\d+)\w* total`)
	pprofRow   = regexp.MustCompile(`(?m)^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+%  (.+?)( \((partial-)?inline\))?$`)
)

func goToolPprof(t *testing.T, arguments ...string) string {
	t.Helper()
	// The first use may compile the tool, which no deadline should cut short.
	output, err := exec.Command("go", append([]string{"tool", "pprof", "-symbolize=none"}, arguments...)...).Output()
	if err != nil {
		t.Fatalf("go tool pprof %v: %v", arguments, err)
	}
	return string(output)
}

// expectPprofAgrees compares a report of ours with pprof's own top of the files: the total, and every function.
func expectPprofAgrees(t *testing.T, ours topReport, sampleType string, files ...string) {
	t.Helper()
	unit := "-unit=ns"
	if strings.HasSuffix(sampleType, "_space") {
		unit = "-unit=B"
	}
	text := goToolPprof(t, append([]string{"-top", "-nodefraction=0", "-nodecount=0", unit, "-sample_index=" + sampleType}, files...)...)
	number := func(digits string) float64 { return must(strconv.ParseFloat(digits, 64)) }

	if total := pprofTotal.FindStringSubmatch(text); total == nil || number(total[1]) != ours.Total || ours.Total == 0 {
		t.Fatalf("our %s total is %.0f, and pprof says:\n%.400s", sampleType, ours.Total, text)
	}
	rows, costs := pprofRow.FindAllStringSubmatch(text, -1), ours.costs()
	if len(rows) != len(costs) {
		t.Errorf("%s: we list %d functions, and pprof %d", sampleType, len(costs), len(rows))
	}
	for _, row := range rows {
		if theirs := (cost{number(row[1]), number(row[2])}); costs[row[3]] != theirs {
			t.Errorf("%s of %s: we say %v, and pprof %v", sampleType, row[3], costs[row[3]], theirs)
		}
	}
}
