// Command deltabench measures Ingle's streaming delta beside fastdelta and the pprof library.
// docs/delta.md describes the method. The run script beside this file builds and starts it.
package main

import (
	"flag"
	"fmt"
	"os"
	"runtime"
)

func main() {
	worker := flag.String("worker", "", "the delta_bench_worker program")
	data := flag.String("data", "", "a folder of SIZE/KIND-NN.pb.gz")
	asJSON := flag.Bool("json", false, "end with the summary as one line of JSON")
	flag.Parse()
	// With one thread, the peers' garbage collection runs inside the time that is measured.
	runtime.GOMAXPROCS(1)
	if err := run(*worker, *data, *asJSON); err != nil {
		fmt.Fprintln(os.Stderr, "bench delta:", err)
		os.Exit(1)
	}
}

func run(worker, data string, asJSON bool) error {
	sequences, err := findSequences(data)
	if err != nil {
		return err
	}
	var results []result
	for _, s := range sequences {
		r, err := measure(s, worker)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name(), err)
		}
		if len(results) == 0 {
			printHeading(r.pathName)
		}
		printResult(r)
		results = append(results, r)
	}
	return printSummary(results, asJSON)
}
