package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
)

const rowFormat = "%-13s %7s |%9s %9s %7s %6s %8s %6s |%9s %7s %6s %8s %5s |%9s %6s %5s %7s\n"

func printHeading(pathName string) {
	fmt.Printf("Median CPU milliseconds per profile; x is against fastdelta. Ingle's best path here: %s.\n\n", pathName)
	fmt.Printf("%21s |%-50s |%-39s |%s\n", "", " uncompressed", " gzip in and out", " KB per stream")
	fmt.Printf(rowFormat, "sequence", "samples", "pprof", "fastdelta", "Ingle", "x", "portable", "Go",
		"fastdelta", "Ingle", "x", "portable", "size", "fastdelta", "Ingle", "x", "scratch")
}

func printResult(r result) {
	millis := func(e *entry) string { return fmt.Sprintf("%.3f", median(e.millis)) }
	times := func(ratio float64) string { return fmt.Sprintf("%.1fx", ratio) }
	kilobytes := func(bytes int64) string { return fmt.Sprint((bytes + 512) / 1024) }
	ours := r.plain.best.last
	fmt.Printf(rowFormat, r.name(), fmt.Sprint(r.samples),
		millis(r.library), millis(r.plain.fastdelta), millis(r.plain.best), times(plainRatio(r)), times(portableRatio(r)),
		times(goRatio(r)),
		millis(r.gzip.fastdelta), millis(r.gzip.best), times(gzipRatio(r)), times(portableGzipRatio(r)),
		fmt.Sprintf("%+.0f%%", 100*(gzipSizeRatio(r)-1)),
		kilobytes(r.fastdeltaStateBytes), kilobytes(ours.stateBytes), times(stateRatio(r)), kilobytes(ours.scratchBytes))
}

func plainRatio(r result) float64        { return r.plain.best.speedOver(r.plain.fastdelta) }
func portableRatio(r result) float64     { return r.plain.portable.speedOver(r.plain.fastdelta) }
func goRatio(r result) float64           { return r.goPackage.speedOver(r.plain.fastdelta) }
func gzipRatio(r result) float64         { return r.gzip.best.speedOver(r.gzip.fastdelta) }
func portableGzipRatio(r result) float64 { return r.gzip.portable.speedOver(r.gzip.fastdelta) }
func gzipSizeRatio(r result) float64 {
	return r.gzip.best.outputBytes() / r.gzip.fastdelta.outputBytes()
}
func allocations(r result) float64  { return r.steadyAllocations }
func scratchBytes(r result) float64 { return float64(r.plain.best.last.scratchBytes) }
func stateRatio(r result) float64 {
	return float64(r.fastdeltaStateBytes) / float64(r.plain.best.last.stateBytes)
}

func anySequence(result) bool    { return true }
func heap(r result) bool         { return r.kind == "heap" }
func sizeableHeap(r result) bool { return heap(r) && r.size != "small" }

// A figure is the worst value of one measure over some sequences.
type figure struct {
	key     string
	target  string
	measure func(result) float64
	among   func(result) bool
	worst   func([]float64) float64
}

var lowest, highest = slices.Min[[]float64], slices.Max[[]float64]

var figures = []figure{
	{"worst_ratio", "at least 10", plainRatio, anySequence, lowest},
	{"heap_ratio", "at least 20", plainRatio, sizeableHeap, lowest},
	{"gzip_ratio", "at least 5", gzipRatio, heap, lowest},
	{"gzip_size_ratio", "at most 1.1", gzipSizeRatio, heap, highest},
	{"state_ratio", "at least 2.5", stateRatio, anySequence, lowest},
	{"steady_allocations", "0", allocations, anySequence, highest},
	{"go_ratio", "at least 10", goRatio, heap, lowest},
	{"portable_worst_ratio", "none", portableRatio, anySequence, lowest},
	{"portable_heap_ratio", "none", portableRatio, sizeableHeap, lowest},
	{"portable_gzip_ratio", "none", portableGzipRatio, heap, lowest},
	{"scratch_bytes", "none", scratchBytes, anySequence, highest},
}

func (f figure) of(results []result) float64 {
	var values []float64
	for _, r := range results {
		if f.among(r) {
			values = append(values, f.measure(r))
		}
	}
	return f.worst(values)
}

// A reading is one line of the summary.
type reading struct {
	key, target string
	value       float64
}

func worstCases(results []result) (readings []reading) {
	for _, f := range figures {
		readings = append(readings, reading{f.key, f.target, f.of(results)})
	}
	return readings
}

func printSummary(readings []reading, pathName string, asJSON bool) error {
	fmt.Print("\nEvery delta equals the pprof library's, and all of the agent's reached the server.\n\n")
	fmt.Printf("%-22s %12s   %s\n", "worst case", "measured", "target")
	summary := map[string]any{"path": pathName}
	for _, r := range readings {
		value := math.Round(r.value*1000) / 1000
		summary[r.key] = value
		fmt.Printf("%-22s %12.10g   %s\n", r.key, value, r.target)
	}
	if !asJSON {
		return nil
	}
	return json.NewEncoder(os.Stdout).Encode(summary)
}
