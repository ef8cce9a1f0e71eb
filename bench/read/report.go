package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
)

// A reading is one line of the summary.
type reading struct {
	key, target string
	value       float64
}

const rowFormat = "%-50s |%8s %7s %6s |%8s %7s %6s |%6s %6s\n"

func printHeading() {
	fmt.Print("Medians of whole processes: seconds, and peak resident MB. x is the peer's time over Ingle's.\n\n")
	fmt.Printf("%-50s |%-23s |%-23s |%s\n", "", " Ingle", " peer", " x")
	fmt.Printf(rowFormat, "work", "wall", "CPU", "MB", "wall", "CPU", "MB", "wall", "CPU")
}

func printRow(work string, ours, peer *contender) {
	seconds := func(value float64) string { return fmt.Sprintf("%.3f", value) }
	tenths := func(value float64) string { return fmt.Sprintf("%.1f", value) }
	a, b, ratio := ours.typical(), peer.typical(), peer.over(ours)
	fmt.Printf(rowFormat, work, seconds(a.Wall), seconds(a.CPU), tenths(a.Peak), seconds(b.Wall), seconds(b.CPU),
		tenths(b.Peak), tenths(ratio.Wall), tenths(ratio.CPU))
}

// compared gives the readings that every kind of work has.
func compared(name, target string, ours, peer *contender) []reading {
	return []reading{
		{name + "_ratio", target, peer.over(ours).Wall},
		{name + "_cpu_ratio", "none", peer.over(ours).CPU},
		{name + "_peak_mb", "none", ours.typical().Peak},
		{name + "_peer_peak_mb", "none", peer.typical().Peak},
	}
}

func printSummary(readings []reading, asJSON bool) error {
	fmt.Print("\nEvery answer equals the peer's.\n\n")
	fmt.Printf("%-28s %12s   %s\n", "figure", "measured", "target")
	summary := map[string]float64{}
	for _, r := range readings {
		summary[r.key] = math.Round(r.value*1000) / 1000
		fmt.Printf("%-28s %12.10g   %s\n", r.key, summary[r.key], r.target)
	}
	if !asJSON {
		return nil
	}
	return json.NewEncoder(os.Stdout).Encode(summary)
}

// sameAnswer reads the answers of both, and names a difference if there is one.
func sameAnswer[V comparable](ours, peer func() (map[string]V, error)) (entries int, err error) {
	a, err := ours()
	if err != nil {
		return 0, err
	}
	b, err := peer()
	if err != nil {
		return 0, err
	}
	if len(b) == 0 {
		return 0, fmt.Errorf("the peer's answer is empty")
	}
	for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)) {
		if a[key] != b[key] {
			return 0, fmt.Errorf("the answers differ: Ingle has %v and the peer %v for %s", a[key], b[key], key)
		}
	}
	return len(a), nil
}
